"""Handles a document upload: extracts its text, stores it, and indexes it if that is quick enough."""

import asyncio

from anthill.base.errors import AnthillError
from anthill.clients.memory import IndexClient
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.documents import DocumentKind, DocumentUploaded
from anthill.events.documents import DocumentAdded, DocumentDeferred
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.mechanisms.documents import retrieval, store
from anthill_kernel.mechanisms.documents.extracting import kind_of, unreadable
from anthill_kernel.mechanisms.documents.reader import Reader

_INDEXING_SECONDS = 20


class Intake:
    def __init__(self, index: IndexClient) -> None:
        self._index = index
        self._reader = Reader()

    async def upload(self, colony: AnyColony, name: str, content: bytes) -> DocumentUploaded:
        kind = "pdf" if content.startswith(b"%PDF-") else kind_of(name)
        extract = await self._reader.read(name, kind, content)
        replaced = store.id_of(name) in colony.folds.documents.held
        added, seq = await store.add(colony, name, kind, extract, cause=None)
        detail = await self._index_now(colony, {seq: added})
        return DocumentUploaded(**dict(added), replaced=replaced, indexed=detail is None, detail=detail)

    async def inject(self, colony: AnyColony, request: ColonyRequest) -> None:
        """Adds the documents that came with the request to create the colony."""
        taken = {}
        for document in request.injected_documents:
            name = store.name_of(document.filename)
            if store.id_of(name) in colony.folds.documents.held:
                raise AnthillError(f"injected_documents: two of them are named {name}.")
            kind = _kind_of_text(name, document.mime_type, document.content)
            extract = await self._reader.read(name, kind, document.content.encode())
            added, seq = await store.add(colony, name, kind, extract, cause=1)
            taken[seq] = added
        if taken:
            await self._index_now(colony, taken)

    async def _index_now(self, colony: AnyColony, added: dict[int, DocumentAdded]) -> str | None:
        """`added` is by `seq`. If indexing fails or is too slow, records the reason and returns it."""
        try:
            async with asyncio.timeout(_INDEXING_SECONDS):
                await retrieval.search(self._index, colony, "")
        except (AnthillError, TimeoutError) as error:
            detail = str(error) or f"That takes more than {_INDEXING_SECONDS} s, and goes on at the next lookup."
        else:
            return None
        for seq, one in added.items():
            deferred = DocumentDeferred(document_id=one.document_id, filename=one.filename, detail=detail)
            await colony.decide(lambda: [] if colony.state.ending else [deferred], cause=seq)  # noqa: B023
        return detail


def _kind_of_text(name: str, mime_type: str, text: str) -> DocumentKind:
    media_type = mime_type.partition(";")[0].strip().lower()
    if media_type == "application/pdf" or text.startswith("%PDF-"):
        raise unreadable(f"injected_documents takes text. Upload {name} to the colony's /documents instead.")
    kind = "markdown" if media_type == "text/markdown" else kind_of(name)
    return "text" if kind == "pdf" else kind
