"""What castes add to a colony and to the API."""

from fastapi import APIRouter

from anthill.castes import load_castes
from anthill_kernel.build.scenario import Build
from anthill_kernel.castes.advice import Advice
from anthill_kernel.castes.api import caste_routes
from anthill_kernel.castes.roles import Roles
from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    hosts = services.settings.nurse_allowlist
    roles = Roles(colony, load_castes(services.settings.anthill_castes), services.prompts, hosts)
    if colony.state.has("advice") and isinstance(scenario, Build):
        return [Advice(colony, scenario, hosts), roles]
    return [roles]


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    return [caste_routes(load_castes(services.settings.anthill_castes), services.prompts, services.proxy)]
