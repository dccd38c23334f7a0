"""What steering adds to a colony and to the API."""

from functools import partial

from fastapi import APIRouter

from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services
from anthill_kernel.steering.api import steering_routes
from anthill_kernel.steering.guidance import Guidance
from anthill_kernel.steering.terms import watch, with_terms


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    return [Guidance(colony.state)]


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    colonies.before_found.append(partial(with_terms, colonies, services.settings))
    return [steering_routes(colonies)]


async def work(colonies: Colonies, services: Services) -> None:
    """Runs for as long as the kernel does."""
    await watch(colonies)
