"""The public API: giving a colony its files, one request at a time, before it starts. See docs/colonies.md."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.browsing import MAX_UPLOAD_BYTES, WorkspaceUpload, upload_path
from anthill.contracts.guardians.remotes import CloneRequest
from anthill.contracts.guardians.workspaces import MAX_SOURCE_BYTES
from anthill.contracts.kernel.colonies import Received, Transition
from anthill.events.build import SourceReceived
from anthill.serving.app import while_connected
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.media import takes
from anthill_kernel.web.pending_uploads import PendingUploads
from anthill_kernel.web.uploads import body_of, read_upload

_Path = Annotated[str, Query(description="From the root of the tree.", examples=["data/rates.csv"])]


def source_routes(colonies: Colonies, pending: PendingUploads) -> APIRouter:
    router = APIRouter(prefix="/api/v1/colonies/{colony_id}")

    async def expect_source(colony: ColonyDep) -> AsyncIterator[None]:
        """A dependency, so that it also sees a body that is refused before its route is called."""
        async with pending.receiving(colony, "its source", essential=not colony.work.standing().base):
            yield

    expected = [Depends(expect_source, scope="function")]

    @router.put(
        "/source",
        dependencies=expected,
        **takes("application/octet-stream", "A git bundle, or a tar archive, compressed or not: 512 MiB at most."),
    )
    async def upload(colony: ColonyDep, request: Request) -> Received:
        """The body is a git bundle or a tar archive. If it fails, the colony cannot start until another arrives."""
        await colonies.receive(colony, body_of(request, MAX_SOURCE_BYTES))
        return Received(status="received", colony_id=colony.state.id, left_out=colony.work.standing().left_out)

    @router.post("/source/clone", dependencies=expected)
    async def clone(colony: ColonyDep, body: CloneRequest, request: Request) -> Transition:
        """Clone one commit of a git repository as the source. Disconnecting cancels the clone."""
        _require_unstarted(colony)
        await while_connected(request, colonies.receive(colony, body))
        return Transition(status="received", colony_id=colony.state.id)

    @router.post("/workspace/upload", **takes("application/octet-stream", "The file, of 16 MiB at most."))
    async def upload_file(colony: ColonyDep, path: _Path, request: Request) -> WorkspaceUpload:
        """Add a file to the source, or replace one, before the colony starts."""
        _require_unstarted(colony)
        path, workspace = upload_path(path), colonies.workspace(colony.state.id)

        def received() -> list[SourceReceived]:
            _require_unstarted(colony)
            source = before.moved_to(commit).model_copy(update={"origin": before.origin or parent})
            return [source] if colony.work.standing().base == before.base else []

        async with pending.receiving(colony, f"the file {path}"):
            content = await read_upload(request, MAX_UPLOAD_BYTES)
            while True:  # another upload may land first, and then this one goes on top of it
                before = colony.work.standing()
                parent = before.base or await workspace.start_empty()
                commit = await workspace.put_file(parent, path, content)
                if await colony.decide(received, cause=None):
                    return WorkspaceUpload(path=path, size=len(content), commit=commit)

    return router


def _require_unstarted(colony: AnyColony) -> None:
    if colony.state.status != "created":
        cause = f"Colony {colony.state.id} has already started, and from then on only checked work changes its files."
        raise AnthillError(f"{cause} Give it a document, or make a new colony.", "INVALID_TRANSITION", 409)
