"""The public API: a colony's documents. See docs/building.md."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.clients.memory import IndexClient
from anthill.contracts.attention.memory import MAX_TEXT
from anthill.contracts.kernel import documents as api
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.documents import retrieval, store
from anthill_kernel.mechanisms.documents.extracting import Extract
from anthill_kernel.mechanisms.documents.intake import Intake
from anthill_kernel.mechanisms.memory.index_wait import LOADING_SECONDS
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.media import takes
from anthill_kernel.web.paging import Paging
from anthill_kernel.web.pending_uploads import PendingUploads
from anthill_kernel.web.uploads import read_upload

_Filename = Annotated[str, Query(description="Its name in prompts. The suffix says its kind.", examples=["rules.md"])]
_Words = Annotated[str | None, Query(min_length=1, max_length=MAX_TEXT, description="Words to look for.")]
_TaskId = Annotated[str | None, Query(max_length=64, description="Look for what this task would get.")]


def document_routes(services: Services, index: IndexClient, intake: Intake) -> APIRouter:
    router = APIRouter(prefix="/api/v1/colonies/{colony_id}/documents")
    pending = PendingUploads(services.redis)
    upload = takes("application/octet-stream", "Markdown, text, code or a PDF, of 16 MiB at most.")

    @router.post("", **upload, responses={429: {"description": "Too many documents are being read."}})
    async def add_document(colony: ColonyDep, filename: _Filename, request: Request) -> api.DocumentUploaded:
        """Upload a document, before or while the colony runs. It replaces any document with the same name."""
        store.require_open(colony)
        name = store.name_of(filename)
        async with pending.receiving(colony, f"the document {name}"):
            return await intake.upload(colony, name, await read_upload(request, api.MAX_FILE_BYTES))

    @router.get("")
    async def list_documents(colony: ColonyDep, page: Paging) -> Page[api.Document]:
        """List the colony's documents, oldest first."""
        return page.of([api.Document(**dict(added)) for added in colony.folds.documents.held.values()])

    @router.get("/search")
    async def search_documents(
        colony: ColonyDep, page: Paging, query: _Words = None, task_id: _TaskId = None
    ) -> api.FoundPassages:
        """Search the passages, best first. With neither `query` nor `task_id`, the goal is the query."""
        task = colony.state.tasks.get(task_id or "")
        if query is not None and task_id is not None:
            raise AnthillError("Give `query` or `task_id`, and not both.")
        if task_id is not None and task is None:
            raise AnthillError(f"Colony {colony.state.id} has no task {task_id!r}.", "TASK_NOT_FOUND", 404)
        query, found = query or await retrieval.query_for(colony, task, services), []
        if colony.folds.documents.held:
            await index.open(LOADING_SECONDS)
            found = await retrieval.search(index, colony, query)
        return api.FoundPassages(**dict(page.of(found)), query=query)

    @router.get("/{document_id}")
    async def read_document(colony: ColonyDep, document_id: api.DocumentId) -> api.DocumentText:
        added = store.find(colony, document_id)
        return api.DocumentText(**dict(added), text=(await colony.fetch(added.body, Extract)).text)

    @router.get("/{document_id}/passages")
    async def list_passages(colony: ColonyDep, document_id: api.DocumentId, page: Paging) -> Page[api.Passage]:
        """List a document's passages, in order."""
        return page.of(await store.passages(colony, store.find(colony, document_id)))

    @router.delete("/{document_id}")
    async def remove_document(colony: ColonyDep, document_id: api.DocumentId) -> api.DocumentDeleted:
        """Remove a document from later prompts. Its text stays in the log until the colony is destroyed."""
        await store.remove(colony, document_id)
        if not colony.folds.documents.held:  # so no lookup will run to update the index
            await index.discard(retrieval.namespace_of(colony.state.id))
        return api.DocumentDeleted(document_id=document_id)

    return router
