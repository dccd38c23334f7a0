"""What documents add to a colony and to the API."""

from fastapi import APIRouter

from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.documents.api import document_routes
from anthill_kernel.documents.intake import Intake
from anthill_kernel.documents.reading import Reading
from anthill_kernel.documents.retrieval import namespace_of
from anthill_kernel.fleet.form_api import form_routes
from anthill_kernel.fleet.receipts import Receipts
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.memory.wiring import index_in
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    return [Reading(colony, services, index_in(services))]


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    index = index_in(services)
    intake = Intake(index)
    colonies.after_create.append(intake.inject)
    colonies.on_destroy.append(lambda colony_id: index.discard(namespace_of(colony_id)))
    return [document_routes(services, index, intake), form_routes(colonies, Receipts(colonies, services.redis), intake)]
