"""Requests and responses of the routes for a colony's documents. See docs/building.md."""

import unicodedata
from typing import Annotated, Literal

from pydantic import StringConstraints

from anthill.base.wire import Page, Wire

MAX_FILE_BYTES = 16 * 2**20
MAX_CHARACTERS = 1_000_000
MAX_FILENAME = 255
MAX_PAGES = 500
MAX_DOCUMENTS = 100
MAX_PASSAGES = 2000
"""In all of a colony's documents."""

DocumentKind = Literal["markdown", "code", "text", "pdf"]
DocumentId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]


def composed(filename: str) -> str:
    """Normalise to NFC. macOS stores an accent as a separate character, and a name must match from any machine."""
    return unicodedata.normalize("NFC", filename.strip())


class Document(Wire):
    document_id: DocumentId
    """Derived from the file name, so it stays the same when the document is replaced."""
    filename: str
    kind: DocumentKind
    """How it was read and split."""
    characters: int
    """In its text."""
    passages: int
    """How many it was split into."""
    pages_without_text: list[int] = []
    """Pages of a PDF that gave nothing: they are blank, or pictures."""


class DocumentText(Document):
    text: str
    """All that was read from it, with LF line ends. A form feed ends each page of a PDF."""


class DocumentUploaded(Document):
    replaced: bool
    """Whether the colony had a document of this name."""
    indexed: bool
    """If false, the document is still stored, and is indexed when a turn or a search next needs it."""
    detail: str | None
    """Why it is not indexed."""


class DocumentDeleted(Wire):
    document_id: DocumentId
    status: Literal["deleted"] = "deleted"


class Place(Wire):
    heading: str | None = None
    """The Markdown headings above it, or the name of its definition."""
    first_line: int | None = None
    """From 1. Null in a PDF."""
    last_line: int | None = None
    page: int | None = None
    """In a PDF, from 1."""


class Passage(Place):
    document_id: DocumentId
    source: str
    """Its file and place, as a prompt gives them. `turn.opened.sources` has this after `document:`."""
    text: str


class FoundPassage(Passage):
    similarity: float
    """The cosine between the query and the passage."""
    shown: bool
    """Whether a prompt would get it, if the window has room."""


class FoundPassages(Page[FoundPassage]):
    query: str
    """What the passages were compared with."""
