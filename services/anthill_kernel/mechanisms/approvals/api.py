"""The public API: /api/v1/approvals. See docs/steering.md."""

from fastapi import APIRouter

from anthill.base.wire import ColonyId, Page
from anthill.contracts.guardians.browsing import WorkspaceDiff
from anthill.contracts.kernel.keys import Caller
from anthill.contracts.turn import approvals as api
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.mechanisms.approvals.resolver import Resolver, not_found
from anthill_kernel.state.approvals import Request
from anthill_kernel.web.paging import Paging


def approval_routes(colonies: Colonies, resolver: Resolver) -> APIRouter:
    router = APIRouter(prefix="/api/v1/approvals")

    @router.get("/pending")
    @allows("view")
    async def pending(caller: Calling, page: Paging, colony_id: ColonyId | None = None) -> Page[api.PendingApproval]:
        """List the requests that await approval, oldest first."""
        chosen = [await colonies.get(colony_id)] if colony_id else colonies.unfinished
        waiting = [(one, each) for one in chosen if caller.may_see(one.state.owner) for each in resolver.waiting(one)]
        waiting.sort(key=lambda pair: (pair[1].ts, pair[1].seq))
        return page.page([await _view(*pair, resolver) for pair in page.cut(waiting)], len(waiting))

    @router.post("/{request_id}/resolve")
    @allows("operate")
    async def resolve(request_id: api.RequestId, body: api.ResolveRequest, caller: Calling) -> api.Resolution:
        """Approve or deny a request. It can be decided only once: a second decision gets a 409."""
        return await decide(request_id, body, caller, override=False)

    @router.post("/override")
    async def override(body: api.OverrideRequest, caller: Calling) -> api.Resolution:
        """Decide a pending request in its owner's place. It needs an admin, and the log marks it as an override."""
        return await decide(body.request_id, body, caller, override=True)

    async def decide(request_id: str, answer: api.ResolveRequest, caller: Caller, *, override: bool) -> api.Resolution:
        colony = await colonies.find(request_id.partition(".")[0])
        if colony is None or not caller.may_see(colony.state.owner):
            raise not_found(request_id)
        await resolver.resolve(colony, request_id, answer, caller, override=override)
        return api.Resolution(
            request_id=request_id, colony_id=colony.state.id, approved=answer.approved, decided_by=caller.name
        )

    return router


async def _view(colony: AnyColony, request: Request, resolver: Resolver) -> api.PendingApproval:
    asked = request.asked
    diff = await colony.fetch(asked.body, WorkspaceDiff) if asked.candidate_id else None
    return api.PendingApproval(
        **dict(asked.ask),
        request_id=asked.request_id,
        colony_id=colony.state.id,
        agent_id=asked.ant_id,
        task_id=asked.task_id,
        summary=asked.summary,
        diff=diff.patch if diff else None,
        truncated=bool(diff and diff.truncated),
        requested_at=request.ts,
        expires_at=resolver.deadline(request),
    )
