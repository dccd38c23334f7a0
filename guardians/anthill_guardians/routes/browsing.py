"""Routes that the kernel calls to show a colony's files, diffs and archives."""

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from anthill.base.wire import ObjectId
from anthill.contracts.guardians.browsing import WorkspaceDiff, WorkspaceFile, WorkspaceFiles
from anthill_guardians import browsing
from anthill_guardians.routes.workspaces import WorkspaceDep

router = APIRouter(prefix="/workspaces/{colony_id}/browse/{commit}")


@router.get("/files")
async def files(workspace: WorkspaceDep, commit: ObjectId, limit: int, offset: int) -> WorkspaceFiles:
    return await browsing.files(workspace.repository, commit, limit, offset)


@router.get("/file")
async def file(workspace: WorkspaceDep, commit: ObjectId, path: str) -> WorkspaceFile:
    return await browsing.file(workspace.repository, commit, path)


@router.get("/diff")
async def diff(workspace: WorkspaceDep, commit: ObjectId, base: ObjectId) -> WorkspaceDiff:
    return await browsing.diff(workspace.repository, base, commit)


@router.get("/archive")
async def archive(workspace: WorkspaceDep, commit: ObjectId) -> StreamingResponse:
    return StreamingResponse(await browsing.archive(workspace.repository, commit))
