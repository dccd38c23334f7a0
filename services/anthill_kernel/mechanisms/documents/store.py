"""A colony's documents: adding, reading and removing them. The log lists them, and each is stored as a body."""

import hashlib
import re
from typing import Any

from anthill.base.errors import AnthillError
from anthill.contracts.kernel import documents as api
from anthill.events.documents import DocumentAdded, DocumentRemoved
from anthill_kernel.mechanisms.documents.extracting import Extract
from anthill_kernel.mechanisms.documents.splitting import PAGE_END, Span
from anthill_kernel.state.colony import Colony

AnyColony = Colony[Any]  # not from colonies.py, which can then import this module


def require_open(colony: AnyColony) -> None:
    state = colony.state
    if state.scenario != "build":
        raise AnthillError(f"Colony {state.id} is not a build, and reads no documents.", "INVALID_TRANSITION", 409)
    if state.ending:
        raise AnthillError(f"Colony {state.id} has ended. Extend or reuse it first.", "INVALID_TRANSITION", 409)


def name_of(filename: str) -> str:
    name = api.composed(filename)
    if not name or len(name) > api.MAX_FILENAME or re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", name):
        raise AnthillError(f"filename: {filename[:80]!r} is not one line of 1 to {api.MAX_FILENAME} characters.")
    return name


def id_of(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def find(colony: AnyColony, document_id: str) -> DocumentAdded:
    if (document := colony.folds.documents.held.get(document_id)) is None:
        raise AnthillError(f"Colony {colony.state.id} has no document {document_id}.", "DOCUMENT_NOT_FOUND", 404)
    return document


async def add(
    colony: AnyColony, name: str, kind: api.DocumentKind, extract: Extract, cause: int | None
) -> tuple[DocumentAdded, int]:
    """Returns the `document.added` event and its `seq`."""
    others = colony.folds.documents.held
    document_id, seq = id_of(name), 0

    def require_room() -> None:
        require_open(colony)
        kept = [one.passages for one in others.values() if one.document_id != document_id]
        if len(kept) >= api.MAX_DOCUMENTS or sum(kept) + len(extract.spans) > api.MAX_PASSAGES:
            limits = f"{api.MAX_DOCUMENTS} documents and {api.MAX_PASSAGES:,} passages"
            cause = f"A colony may have {limits}. This one has {len(kept)} and {sum(kept):,}"
            raise AnthillError(f"{cause}, and {name} has {len(extract.spans):,}. Remove one.", "TOO_LARGE", 413)

    def decision() -> list[DocumentAdded]:
        nonlocal seq
        require_room()
        seq = colony.state.seq + 1
        return [added]

    require_room()  # before a body is stored for nothing
    pages = set(range(1, extract.text.count(PAGE_END) + 1)) if kind == "pdf" else set()
    added = DocumentAdded(
        document_id=document_id,
        filename=name,
        kind=kind,
        characters=len(extract.text),
        passages=len(extract.spans),
        pages_without_text=sorted(pages.difference(span.page for span in extract.spans)),
        body=await colony.keep(extract),
    )
    await colony.decide(decision, cause=cause)
    return added, seq


async def remove(colony: AnyColony, document_id: str) -> None:
    def decision() -> list[DocumentRemoved]:
        filename = find(colony, document_id).filename
        require_open(colony)
        return [DocumentRemoved(document_id=document_id, filename=filename)]

    await colony.decide(decision, cause=None)


async def copy_documents(source: AnyColony, colony: AnyColony) -> None:
    """For a colony that continues another, or is compared with it. Its own documents take precedence."""
    for document in list(source.folds.documents.held.values()):
        if document.document_id not in colony.folds.documents.held:
            await add(colony, document.filename, document.kind, await source.fetch(document.body, Extract), cause=1)


async def passages(colony: AnyColony, document: DocumentAdded) -> list[api.Passage]:
    extract = await colony.fetch(document.body, Extract)
    return [
        api.Passage(
            **span.model_dump(exclude={"start", "end"}),
            document_id=document.document_id,
            source=f"{document.filename} ({_location(span)})",
            text=extract.text[span.start : span.end],
        )
        for span in extract.spans
    ]


def _location(span: Span) -> str:
    if span.page:
        return f"page {span.page}"
    lines = (
        f"lines {span.first_line}-{span.last_line}" if span.first_line != span.last_line else f"line {span.last_line}"
    )
    return f"{span.heading}, {lines}" if span.heading else lines
