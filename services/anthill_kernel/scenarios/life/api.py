"""The lifecycle routes, whose paths and fields call an ant a cell. All but one are at the root; see docs/life.md."""

from typing import Annotated

from fastapi import APIRouter, Query

from anthill.clients.proxy import ProxyClient
from anthill.contracts.kernel.colonies import ColonySummary
from anthill.contracts.scenarios import life as api
from anthill.events.life import NotePosted
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.scenarios.life import views
from anthill_kernel.scenarios.life.lifecycle import Lifecycle
from anthill_kernel.scenarios.life.state import MAX_CHRONICLE
from anthill_kernel.views.summary import summary


def summary_routes(life: Lifecycle, colonies: Colonies, proxy: ProxyClient) -> APIRouter:
    """Read-only summaries, which contain no code or prompts."""
    router = APIRouter(tags=["life"])

    @router.get("/state")
    async def state() -> api.State:
        return await views.state(life.colony, proxy)

    @router.get("/cells")
    async def cells() -> dict[str, api.Cell]:
        return {ant.id: views.ant_view(ant) for ant in life.work.ants.values()}

    @router.get("/cells/{cell_id}")
    async def cell(cell_id: str) -> api.Cell:
        return views.ant_view(life.ant(cell_id))

    @router.get("/events")
    async def events(limit: Annotated[int, Query(ge=1)] = 50) -> list[api.LifeEvent]:
        """The latest events, oldest first; 500 at most. The whole log is at /api/v1/colonies/{id}/events."""
        return life.work.chronicle[-min(limit, MAX_CHRONICLE) :]

    @router.get("/runtime/cells")
    async def runtime_cells() -> dict[str, api.RuntimeCell]:
        """What each ant is doing. The cell runtime's /cells returns the same."""
        colony, ants = life.colony, list(life.work.ants.values())
        return {ant.id: await views.ant_activity(ant, colony, colonies) for ant in ants} if colony else {}

    @router.get("/runtime/cells/{cell_id}")
    async def runtime_cell(cell_id: str) -> api.RuntimeCell:
        ant = life.ant(cell_id)
        assert life.colony
        return await views.ant_activity(ant, life.colony, colonies)

    return router


def population_routes(life: Lifecycle) -> APIRouter:
    router = APIRouter(tags=["life"])

    @router.post("/api/v1/life")
    async def start_life(body: api.InitRequest | None = None) -> ColonySummary:
        """Start a colony with no goal. One runs at a time, until its budget is spent or it is stopped."""
        return summary(await life.start(body or api.InitRequest()))

    @router.post("/init")
    async def init(body: api.InitRequest | None = None) -> api.Initialized:
        """Start a colony with no goal, unless one is alive. It spends tokens until its budget ends or it is stopped."""
        return await life.init(body or api.InitRequest())

    @router.post("/cells/spawn")
    async def spawn(body: api.SpawnRequest | None = None) -> api.Cell:
        return views.ant_view(await life.spawn(body or api.SpawnRequest()))

    @router.post("/cells/replicate")
    async def replicate(body: api.ReplicateRequest) -> api.Cell:
        return views.ant_view(
            await life.give_birth(lambda population: population.replicate(body.parent_id, body.traits))
        )

    @router.post("/cells/{cell_id}/kill")
    async def kill(cell_id: str, reason: Annotated[str, Query(max_length=200)] = "manual") -> dict[str, str]:
        await life.change(lambda population: population.kill(cell_id, reason))
        return {"status": "terminated", "cell_id": cell_id}

    @router.post("/cells/{cell_id}/health")
    async def health(cell_id: str, body: api.HealthRequest) -> dict[str, str | int]:
        """Change an ant's health by `delta`. Health stays between 0 and 100, and at 0 the ant dies."""
        await life.change(lambda population: population.assess(cell_id, body.delta))
        return {"cell_id": cell_id, "health": life.ant(cell_id).health}

    @router.post("/cells/{cell_id}/repair")
    async def repair(cell_id: str, body: api.RepairRequest | None = None) -> api.Cell:
        """Repair an ant: cancel its current work, clear its memory and restore its health."""
        asked = body or api.RepairRequest()
        await life.change(lambda population: population.repair(cell_id, asked.reason, asked.health))
        return views.ant_view(life.ant(cell_id))

    @router.post("/cells/{cell_id}/cleanup")
    async def cleanup(cell_id: str) -> dict[str, str]:
        """Remove a dead ant from the listings. Its projects stay."""
        await life.change(lambda population: population.clear(cell_id))
        return {"status": "cleaned_up", "cell_id": cell_id}

    @router.post("/runtime/cells/start")
    async def start(body: api.StartRequest) -> dict[str, str]:
        started = await life.change(lambda population: population.start(body.cell_id, body.traits))
        return {"status": "started" if started else "already_running", "cell_id": body.cell_id}

    @router.post("/runtime/cells/{cell_id}/stop")
    async def stop(cell_id: str) -> dict[str, str]:
        await life.change(lambda population: population.stop(cell_id))
        return {"status": "stopped", "cell_id": cell_id}

    return router


def board_routes(life: Lifecycle) -> APIRouter:
    router = APIRouter(tags=["life"])

    @router.get("/board")
    async def board() -> api.Board:
        return api.Board(notes=life.work.notes)

    @router.post("/board")
    async def post(body: api.NoteRequest) -> api.Board:
        """Post a note on the board. Ants see it when they next propose a project."""
        await life.change(lambda _: [NotePosted(author="operator", text=body.message)])
        return api.Board(notes=life.work.notes)

    return router
