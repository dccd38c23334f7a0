"""A colony's files, and a git URL as its source. See docs/colonies.md."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import StreamingResponse

from anthill.browsing import (
    MAX_PAGE,
    MAX_UPLOAD_BYTES,
    WorkspaceDiff,
    WorkspaceFile,
    WorkspaceFiles,
    WorkspaceUpload,
    upload_path,
)
from anthill.colonies import Transition
from anthill.errors import AnthillError
from anthill.events.build import SourceReceived
from anthill.remotes import CloneRequest
from anthill.serving import while_connected
from anthill_kernel.api import All, One
from anthill_kernel.colonies import AnyColony
from anthill_kernel.media import gives, takes
from anthill_kernel.uploads import read_upload

router = APIRouter(prefix="/api/v1/colonies/{colony_id}")

_CommitOrDefault = Annotated[str, Query(pattern=r"^([0-9a-f]{40})?$", description="A full commit id of this colony.")]


def _present(colony: AnyColony, commit: str | None) -> str:
    if not commit:
        raise AnthillError(f"Colony {colony.state.id} has no source, and so no files.", "NO_SOURCE", 409)
    return commit


def _require_unstarted(colony: AnyColony) -> None:
    if colony.state.status != "created":
        cause = f"Colony {colony.state.id} has already started, and from then on only checked work changes its files."
        raise AnthillError(f"{cause} Give it a document, or make a new colony.", "INVALID_TRANSITION", 409)


async def _commit(colony: One, commit: _CommitOrDefault = "") -> str:
    head = _present(colony, colony.work.standing().head)
    return commit or head


Commit = Annotated[str, Depends(_commit)]


@router.get("/workspace/files")
async def files(
    colony: One,
    colonies: All,
    commit: Commit,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 1000,
    offset: Annotated[int, Query(ge=0, le=2**53)] = 0,
) -> WorkspaceFiles:
    """The files of a commit: by default, of the head."""
    return await colonies.workspace(colony.state.id).files(commit, limit, offset)


@router.get("/workspace/file")
async def file(
    colony: One, colonies: All, commit: Commit, path: Annotated[str, Query(min_length=1, max_length=4096)]
) -> WorkspaceFile:
    return await colonies.workspace(colony.state.id).file(commit, path)


@router.get("/workspace/diff")
async def diff(colony: One, colonies: All, commit: Commit, base: _CommitOrDefault = "") -> WorkspaceDiff:
    """By default, all that the colony has changed. To apply that, take /results/patch."""
    base = base or _present(colony, colony.work.standing().base)
    return await colonies.workspace(colony.state.id).diff(base, commit)


@router.get("/workspace/archive", **gives("application/zip", "A ZIP archive."))
async def archive(colony: One, colonies: All, commit: Commit) -> StreamingResponse:
    """A ZIP of a commit, with every file as it is stored."""
    name = f"anthill-{colony.state.id}-{commit[:12]}.zip"  # neither id can hold anything that needs quoting
    return StreamingResponse(
        await colonies.workspace(colony.state.id).archive(commit),
        media_type="application/zip",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


@router.post("/workspace/upload", **takes("application/octet-stream", "The file, of 16 MiB at most."))
async def upload_file(
    colony: One,
    colonies: All,
    path: Annotated[str, Query(description="From the root of the tree.", examples=["data/rates.csv"])],
    request: Request,
) -> WorkspaceUpload:
    """Add a file to the source, or replace one, before the colony starts."""
    _require_unstarted(colony)
    path, workspace = upload_path(path), colonies.workspace(colony.state.id)
    content = await read_upload(request, MAX_UPLOAD_BYTES)

    def received() -> list[SourceReceived]:
        _require_unstarted(colony)
        return [SourceReceived(base=commit)] if colony.work.standing().base == base else []

    while True:  # another upload may land first, and then this one goes on top of it
        base = colony.work.standing().base
        commit = await workspace.put_file(base or await workspace.start_empty(), path, content)
        if await colony.decide(received, cause=None):
            return WorkspaceUpload(path=path, size=len(content), commit=commit)


@router.post("/source/clone")
async def clone(colony: One, colonies: All, body: CloneRequest, request: Request) -> Transition:
    """Take one commit of a git repository as the source. Hanging up cancels it."""

    def received() -> list[SourceReceived]:
        _require_unstarted(colony)  # it may have been started meanwhile
        return [SourceReceived(base=base)]

    _require_unstarted(colony)
    base = await while_connected(request, colonies.workspace(colony.state.id).clone(body))
    await colony.decide(received, cause=None)
    return Transition(status="received", colony_id=colony.state.id)
