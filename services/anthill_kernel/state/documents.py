"""Which documents a colony has: a fold over its events. Their text stays in the bodies."""

from pydantic import BaseModel

from anthill.events import Event, documents
from anthill_kernel.state.core import ColonyState


class DocumentsState(BaseModel):
    held: dict[str, documents.DocumentAdded] = {}
    """By id, oldest first."""
    missed: bool = False
    """Whether a turn went without documents since the last one was added."""

    def apply(self, event: Event, state: ColonyState) -> None:
        match event.payload:
            case documents.DocumentAdded() as added:
                self.held[added.document_id], self.missed = added, False
            case documents.DocumentRemoved(document_id=document_id):
                self.held.pop(document_id, None)
            case documents.DocumentsMissed():
                self.missed = True
