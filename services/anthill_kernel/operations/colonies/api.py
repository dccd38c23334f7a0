"""The public API: creating, starting, reusing and destroying colonies, and the queue. See docs/colonies.md."""

from fastapi import APIRouter, Response

from anthill.base.wire import ColonyId
from anthill.contracts.kernel import queue as api
from anthill.contracts.kernel.colonies import ColonyRequest, ColonySummary, Transition
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.colonies import Colonies, Unreadable
from anthill_kernel.operations.colonies import reuse
from anthill_kernel.operations.colonies.idempotency import IdempotencyKey, IdempotentCreator
from anthill_kernel.operations.colonies.queue import Queue
from anthill_kernel.operations.steering.rules import refusal
from anthill_kernel.views.summary import summary
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.paging import Paging
from anthill_kernel.web.pending_uploads import PendingUploads

_ONE = "/colonies/{colony_id}"
_QUEUED = "There is no room yet, so it is queued."


def colony_routes(colonies: Colonies, queue: Queue, creator: IdempotentCreator, pending: PendingUploads) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.post("/colonies")
    @allows("operate")
    async def create(body: ColonyRequest, caller: Calling, idempotency_key: IdempotencyKey = None) -> ColonySummary:
        """Create a colony. It does nothing until it is started."""
        if body.toolchain:
            caller.require("admin", "A toolchain")
        return summary(await creator.create(body, caller.owner, idempotency_key))

    @router.post(f"{_ONE}/start", responses={202: {"model": Transition, "description": _QUEUED}})
    async def start(colony: ColonyDep, response: Response, paused: bool = False) -> Transition:
        """Start or queue the colony. With `paused`, it prepares, runs its first check and is held before round 1."""
        await pending.require_none(colony, being_created=colonies.is_being_created(colony.state.id))
        if queued := await queue.start(colony, paused=paused):
            response.status_code = 202
        return Transition(status="queued" if queued else "started", colony_id=colony.state.id)

    @router.post(f"{_ONE}/reuse", responses={202: {"model": ColonySummary, "description": _QUEUED}})
    async def reuse_colony(
        body: api.ReuseRequest, colony: ColonyDep, caller: Calling, response: Response
    ) -> ColonySummary:
        """Make a new colony, with another goal, from the best commit and the settings of one that has ended."""
        if colony.state.request.toolchain:
            caller.require("admin", "A colony with a toolchain")
        new = await reuse.reuse(colonies, colony, body)
        if body.start_immediately and await queue.start(new):
            response.status_code = 202
        return summary(new)

    @router.delete(_ONE, responses={202: {"model": Transition, "description": "Its data is still being removed."}})
    async def destroy(colony_id: ColonyId, response: Response) -> Transition:
        """Stop the colony, and permanently remove its log, code and indexes. A life colony's projects go with it."""
        try:
            colony = await colonies.get(colony_id)
        except Unreadable:
            done = await colonies.discard(colony_id)
        else:
            parent = colony.state.parent and colony.state.parent.colony_id
            if any(other.state.id == parent for other in colonies.at_work):
                raise refusal(colony.state, f"is a project of {parent}, which is alive. Stop or destroy that.")
            done = await colonies.destroy(colony)
        if not done:
            response.status_code = 202
        return Transition(status="destroyed" if done else "destroying", colony_id=colony_id)

    @router.get("/queue")
    @allows("view")
    async def list_queue(caller: Calling, page: Paging) -> api.QueueView:
        """The colonies that wait to start, the next one first."""
        line = enumerate((colony.state for colony in queue.line), 1)
        waiting = [
            api.QueuedColony(
                colony_id=state.id,
                task=state.request.task,
                priority=state.request.priority,
                position=position,
                queued_at=state.ticket.since,
            )
            for position, state in line
            if state.ticket and caller.may_see(state.owner)
        ]
        return api.QueueView(
            **dict(page.of(waiting)),
            waiting_for=await queue.shortage(),
            max_colonies=queue.most,
            free_vram_mb=await queue.free_vram(),
        )

    return router
