"""The public API: a colony's decisions, councils and conflicts. See docs/society.md."""

from fastapi import APIRouter

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.events import Payload
from anthill.events.governance import ConflictInjected
from anthill_kernel.mechanisms.governance import views
from anthill_kernel.web.deps import ColoniesDep, ColonyDep
from anthill_kernel.web.paging import Paging

MAX_CONFLICTS = 8

router = APIRouter(prefix="/api/v1/colonies/{colony_id}")


@router.get("/decisions")
async def decisions(colony: ColonyDep, colonies: ColoniesDep, page: Paging) -> Page[views.Decision]:
    """Every order, oldest first, with the finding or council behind it."""
    return page.of(await views.decisions(colonies.log.read(colony.state.id)))


@router.get("/councils")
async def councils(colony: ColonyDep) -> views.Councils:
    """Councils and injected conflicts, oldest first, and how regret moved after each kind of verdict."""
    return views.councils(colony.folds.governance.minutes)


@router.post("/conflict")
async def inject_conflict(body: views.ConflictRequest, colony: ColonyDep) -> views.ConflictAccepted:
    """Call a council at the end of the round, even if the `council` switch is off."""
    state, conflicts, conflict_id = colony.state, colony.folds.governance.minutes.conflicts, ""

    def injected() -> list[Payload]:
        nonlocal conflict_id
        if state.scenario != "build":
            raise AnthillError(f"A {state.scenario} colony has no council.", "INVALID_TRANSITION", 409)
        if state.ending or state.halt:
            raise AnthillError(f"Colony {state.id} has ended, or is about to.", "INVALID_TRANSITION", 409)
        if body.task_id and body.task_id not in [task.id for task in state.open_tasks]:
            raise AnthillError(f"Colony {state.id} has no open task {body.task_id}.", "TASK_NOT_FOUND", 404)
        if len(conflicts) >= MAX_CONFLICTS:
            raise AnthillError(f"A colony hears at most {MAX_CONFLICTS} conflicts.", "TOO_MANY_CONFLICTS", 409)
        conflict_id = f"conflict-{len(conflicts) + 1}"
        return [ConflictInjected(conflict_id=conflict_id, text=body.text, task_id=body.task_id)]

    await colony.decide(injected, cause=None)
    return views.ConflictAccepted(colony_id=state.id, conflict_id=conflict_id)
