"""Events of a colony's documents."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.documents import Document


class DocumentAdded(Document):
    """It takes the place of any document with the same name."""

    type: Literal["document.added"] = "document.added"
    body: str
    """The body that holds its text, and where each passage lies in it."""


class DocumentDeferred(Wire):
    """The document could not be indexed when it was added. The next lookup tries again."""

    type: Literal["document.deferred"] = "document.deferred"
    document_id: str
    filename: str
    detail: str


class DocumentRemoved(Wire):
    type: Literal["document.removed"] = "document.removed"
    document_id: str
    filename: str


class DocumentsMissed(Wire):
    """A turn went ahead without documents, since the index did not answer. It is recorded once after each upload."""

    type: Literal["documents.missed"] = "documents.missed"
    detail: str


Payload = DocumentAdded | DocumentDeferred | DocumentRemoved | DocumentsMissed
