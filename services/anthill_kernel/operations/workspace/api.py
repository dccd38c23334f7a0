"""Reading a colony's files. See docs/colonies.md."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.browsing import MAX_PAGE, WorkspaceDiff, WorkspaceFile, WorkspaceFiles
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.commits.squashing import result_commit
from anthill_kernel.web.deps import ColoniesDep, ColonyDep
from anthill_kernel.web.media import gives

router = APIRouter(prefix="/api/v1/colonies/{colony_id}")

_CommitOrDefault = Annotated[str, Query(pattern=r"^([0-9a-f]{40})?$", description="A full commit id of this colony.")]


def _present(colony: AnyColony, commit: str | None) -> str:
    if not commit:
        raise AnthillError(f"Colony {colony.state.id} has no source, and so no files.", "NO_SOURCE", 409)
    return commit


async def _commit(colony: ColonyDep, colonies: ColoniesDep, commit: _CommitOrDefault = "") -> str:
    head = _present(colony, colony.work.standing().head)
    if colony.state.ending and not commit:
        return await result_commit(colony, colonies.workspace(colony.state.id)) or head
    return commit or head


Commit = Annotated[str, Depends(_commit)]


@router.get("/workspace/files")
async def files(
    colony: ColonyDep,
    colonies: ColoniesDep,
    commit: Commit,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 1000,
    offset: Annotated[int, Query(ge=0, le=2**53)] = 0,
) -> WorkspaceFiles:
    """The files of a commit: by default, of the head."""
    return await colonies.workspace(colony.state.id).files(commit, limit, offset)


@router.get("/workspace/file")
async def file(
    colony: ColonyDep, colonies: ColoniesDep, commit: Commit, path: Annotated[str, Query(min_length=1, max_length=4096)]
) -> WorkspaceFile:
    return await colonies.workspace(colony.state.id).file(commit, path)


@router.get("/workspace/diff")
async def diff(colony: ColonyDep, colonies: ColoniesDep, commit: Commit, base: _CommitOrDefault = "") -> WorkspaceDiff:
    """By default, all that the colony has changed. To apply that, take /results/patch."""
    base = base or _present(colony, colony.work.standing().base)
    return await colonies.workspace(colony.state.id).diff(base, commit)


@router.get("/workspace/archive", **gives("application/zip", "A ZIP archive."))
async def archive(colony: ColonyDep, colonies: ColoniesDep, commit: Commit) -> StreamingResponse:
    """A ZIP of a commit, with every file as it is stored."""
    name = f"anthill-{colony.state.id}-{commit[:12]}.zip"  # neither id can hold anything that needs quoting
    return StreamingResponse(
        await colonies.workspace(colony.state.id).archive(commit),
        media_type="application/zip",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )
