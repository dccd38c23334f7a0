"""What a city adds to its colony and to the API."""

from fastapi import APIRouter, Response

from anthill.access import Calling, allows
from anthill.city import CityRequest
from anthill.colonies import ColonySummary
from anthill_kernel.city import founding
from anthill_kernel.city.debates import CityCharter
from anthill_kernel.city.voices import Casting
from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.fleet.receipts import IdempotencyKey, Receipts
from anthill_kernel.fleet.wiring import queue_of
from anthill_kernel.governance.council.chamber import Chamber
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services
from anthill_kernel.views import summary


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    return [Casting(colony), Chamber(colony, CityCharter(colony.work))]


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    router, queue = APIRouter(prefix="/api/v1"), queue_of(colonies, services)
    receipts = Receipts(colonies, services.redis)

    @router.post("/cities", responses={202: {"model": ColonySummary, "description": "It is queued."}})
    @allows("operate")
    async def create_city(
        body: CityRequest,
        caller: Calling,
        response: Response,
        paused: bool = False,
        idempotency_key: IdempotencyKey = None,
    ) -> ColonySummary:
        """Found a city and start its clock. With `paused`, it is held before its first tick."""
        request, first = founding.colony_for(body, services.settings.anthill_city)
        colony = await receipts.create(request, caller.owner, idempotency_key, first, body)
        if await queue.start(colony, paused=paused, may_repeat=idempotency_key is not None):
            response.status_code = 202
        return summary(colony)

    return [router]
