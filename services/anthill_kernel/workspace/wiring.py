"""What workspace adds to a colony and to the API."""

from fastapi import APIRouter

from anthill.clients.guardians import AppsClient
from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services
from anthill_kernel.workspace import api, selection_api
from anthill_kernel.workspace.apps_api import app_routes


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    return []


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    settings = services.settings
    guardians = AppsClient(services.http, settings.url("guardians"), {"X-Life-Secret": settings.secret})
    return [api.router, selection_api.router, app_routes(guardians)]
