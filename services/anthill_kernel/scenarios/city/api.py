"""The public API of the `city` scenario: creating a city, reading its state and injecting crises. See docs/city.md."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Query, Response

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.base.wire import Page
from anthill.contracts.kernel.colonies import ColonySummary
from anthill.contracts.scenarios import city_views as api
from anthill.contracts.scenarios.city import CityRequest, CrisisRequest, SpeedRequest
from anthill.contracts.scenarios.world_file import load_world
from anthill.contracts.scenarios.worlds import World
from anthill.events.city import CityPaced, CrisisBegan, CrisisResolved
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.operations.colonies.idempotency import IdempotencyKey, IdempotentCreator
from anthill_kernel.operations.colonies.queue import Queue
from anthill_kernel.scenarios.city import creation, crises, views
from anthill_kernel.scenarios.city.history import CityHistory
from anthill_kernel.scenarios.city.state import CityColony, CityState
from anthill_kernel.views.lazy_fold import LazyFold
from anthill_kernel.views.summary import summary
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.media import saved_as
from anthill_kernel.web.paging import Paging

Change = TypeVar("Change", CityPaced, CrisisBegan, CrisisResolved)
_Edges = Annotated[int, Query(ge=1, le=10_000, description="The most edges to give.")]


async def _city(colony: ColonyDep) -> CityColony:
    if not (isinstance(colony.work, CityState) and colony.work.founded):
        raise AnthillError(f"Colony {colony.state.id} is no city.", "NOT_A_CITY", 409)
    return colony


City = Annotated[CityColony, Depends(_city)]


def town_routes(colonies: Colonies, settings: Settings) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/city/world")
    @allows("view")
    async def configured_world() -> World:
        """The default world, for a city that is created without one."""
        return await asyncio.to_thread(load_world, settings.anthill_city)

    for part in (_state, _history(LazyFold(colonies.log, CityHistory))):
        router.include_router(part, prefix="/colonies/{colony_id}")
    return router


_state = APIRouter(prefix="/city")


@_state.get("")
async def snapshot(city: City) -> api.CityView:
    """The city's clock, fear, tension and treasury, and its active crises and policies."""
    return views.city(city)


@_state.get("/world")
async def world(city: City) -> World:
    """The world that the city was created with, including every citizen."""
    return city.work.world


@_state.put("/speed")
async def set_speed(body: SpeedRequest, city: City) -> api.CityView:
    """Set the seconds from one tick to the next."""
    if city.work.settings.lockstep:
        raise AnthillError("A city in lockstep has no speed: it waits only for replies.", "INVALID_TRANSITION", 409)
    await _change(city, lambda: [CityPaced(tick_seconds=body.tick_seconds)])
    return views.city(city)


@_state.get("/citizens")
async def citizens(city: City, page: Paging) -> Page[api.CitizenSummary]:
    """List the citizens, in the order of the world's definition."""
    keys = list(city.work.world.citizens)
    return page.page([views.citizen_summary(city.work, key) for key in page.cut(keys)], len(keys))


@_state.get("/graph")
async def graph(city: City, edges: _Edges = 2000) -> api.CityGraph:
    """Every citizen, and the strongest of their likes and dislikes."""
    return views.graph(city.work, edges)


@_state.get("/presets")
async def presets(city: City, page: Paging) -> Page[api.CrisisPresetView]:
    """List the preset crises that the city's world defines."""
    return page.of([api.CrisisPresetView(key=key, **dict(preset)) for key, preset in city.work.world.crises.items()])


@_state.get("/crises")
async def list_crises(city: City, page: Paging) -> Page[api.CrisisView]:
    """List the crises, newest first, including those that are over."""
    return page.of([views.crisis(city.work, crisis_id) for crisis_id in reversed(city.work.crises)])


@_state.post("/crises")
async def inject(body: CrisisRequest, city: City) -> api.CrisisView:
    """Begin a crisis. The councils of its institutions then debate it."""
    (began,) = await _change(city, lambda: [crises.inject(city.work, body)])
    return views.crisis(city.work, began.crisis_id)


@_state.post("/crises/{crisis}/resolve")
async def resolve(crisis: str, city: City) -> api.CrisesResolved:
    """End the active crisis with this id, or all those of the preset with this key."""
    ended = await _change(city, lambda: crises.resolve(city.work, crisis))
    return api.CrisesResolved(resolved=[views.crisis(city.work, one.crisis_id) for one in ended])


@_state.get("/debates")
async def debates(city: City, page: Paging) -> Page[api.DebateSummary]:
    """List the debates, newest first."""
    return page.of([views.debate_summary(held) for held in reversed(city.work.debates.values())])


@_state.get("/debates/{council_id}")
async def debate(council_id: str, city: City) -> api.DebateView:
    """A debate's transcript so far, and fear with and without its verdict."""
    return views.debate(city, city.work.debates[_known(council_id, city.work.debates, "debate")])


@_state.get("/track-record")
async def track_record(city: City, page: Paging) -> Page[api.Scorecard]:
    """For each institution, how its verdicts compare with forks of the city that never had them."""
    return page.of([views.scorecard(city.work, key) for key in city.work.world.institutions])


def _history(history: LazyFold[CityHistory]) -> APIRouter:
    router = APIRouter(prefix="/city")

    @router.get("/citizens/{citizen_id}")
    async def citizen(citizen_id: str, city: City) -> api.CitizenView:
        """A citizen's backstory, memories, relationships and recent fear."""
        key = _known(citizen_id, city.work.world.citizens, "citizen")
        return views.citizen(city.work, await history.of(city), key)

    @router.get("/timeline")
    async def timeline(city: City, page: Paging) -> Page[api.CityMoment]:
        """Crises, debates, verdicts, scores and factions, newest first, each with the moment that led to it."""
        return page.of((await history.of(city)).moments[::-1])

    @router.get("/stats")
    async def stats(city: City) -> api.CityStats:
        """Fear over time and across citizens, and counts of what has happened."""
        return views.stats(city.work, await history.of(city))

    @router.get("/export")
    async def export(city: City, response: Response) -> api.CityExport:
        """The city's data as one file, for other tools. To get a file to import, use the colony's own `/export`."""
        response.headers.update(saved_as(f"{city.state.id}.city.json"))
        return views.export(city, await history.of(city))

    return router


async def _change(city: CityColony, decision: Callable[[], Sequence[Change]]) -> Sequence[Change]:
    made: list[Change] = []

    def if_running() -> Sequence[Change]:
        if city.state.ending or city.state.halt or city.work.is_over:
            raise AnthillError(f"City {city.state.id} has ended, or is about to.", "INVALID_TRANSITION", 409)
        made.extend(decision())
        return made

    await city.decide(if_running, cause=None)
    return made


def _known(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        raise AnthillError(f"This city has no {what} {name[:80]!r}.", f"{what.upper()}_NOT_FOUND", 404)
    return name


def creation_routes(creator: IdempotentCreator, queue: Queue, settings: Settings) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.post("/cities", responses={202: {"model": ColonySummary, "description": "It is queued."}})
    @allows("operate")
    async def create_city(
        body: CityRequest,
        caller: Calling,
        response: Response,
        paused: bool = False,
        idempotency_key: IdempotencyKey = None,
    ) -> ColonySummary:
        """Create a city and start its clock. With `paused`, it is held before its first tick."""
        request, first = creation.colony_for(body, settings.anthill_city)
        colony = await creator.create(request, caller.owner, idempotency_key, first, body)
        if await queue.start(colony, paused=paused, may_repeat=idempotency_key is not None):
            response.status_code = 202
        return summary(colony)

    return router
