"""Queen's file routes. An absolute path is in the caller's nest, and a relative one is in its turn's commit."""

from fastapi import APIRouter

from anthill.base.errors import Refusal
from anthill.contracts.guardians import workspaces as ws
from anthill.contracts.turn.grants import Grant
from anthill_guardians.callers import Caller
from anthill_guardians.nests.queen import Queen
from anthill_guardians.routes.audited import AuditedRoute, CallerDep
from anthill_guardians.workspace import Workspace, WorkspaceContext


def queen_routes(queen: Queen, context: WorkspaceContext) -> APIRouter:
    router = APIRouter(prefix="/queen", route_class=AuditedRoute)

    @router.post("/read")
    async def read(body: ws.ReadRequest, caller: CallerDep) -> ws.Content:
        if (grant := caller.grant) and not body.path.startswith("/"):
            caller.allowed_to("read")
            return ws.Content(content=await Workspace(context, grant.colony_id).read(grant.commit, body.path))
        return ws.Content(content=await queen.read(caller.owner, body.path))

    @router.post("/ls")
    async def ls(body: ws.PathRequest, caller: CallerDep) -> ws.FolderListing:
        return await queen.list(caller.owner, body.path)

    @router.post("/write")
    async def write(body: ws.WriteRequest, caller: CallerDep) -> ws.Written:
        await queen.write(caller.allowed_to("write"), body.path, body.content)
        return ws.Written(path=body.path, bytes=len(body.content))

    @router.post("/append")
    async def append(body: ws.WriteRequest, caller: CallerDep) -> ws.Changed:
        await queen.append(caller.allowed_to("write"), body.path, body.content)
        return ws.Changed(path=body.path)

    @router.post("/mkdir")
    async def mkdir(body: ws.PathRequest, caller: CallerDep) -> ws.Changed:
        await queen.make_folder(caller.allowed_to("write"), body.path)
        return ws.Changed(path=body.path)

    @router.post("/delete")
    async def delete(body: ws.PathRequest, caller: CallerDep) -> ws.Changed:
        await queen.delete(caller.allowed_to("write"), body.path)
        return ws.Changed(status="deleted", path=body.path)

    @router.post("/search")
    async def search(body: ws.SearchRequest, caller: CallerDep) -> ws.Content:
        caller.allowed_to("search")
        grant = _require_grant(caller)
        return ws.Content(content=await Workspace(context, grant.colony_id).search(grant.commit, body.text))

    @router.post("/propose")
    async def propose(body: ws.Proposal, caller: CallerDep) -> ws.Commit:
        grant = _require_grant(caller)
        message = f"Candidate from {grant.ant_id}, {grant.turn_id}"
        return ws.Commit(commit=await Workspace(context, grant.colony_id).commit(grant.commit, body.files, message))

    return router


def _require_grant(caller: Caller) -> Grant:
    if caller.grant is None:
        raise Refusal("this route works on a turn's commit, so it needs that turn's bearer token")
    return caller.grant
