"""Memory's fold over a colony's events.

Episodes and facts stay out of the snapshot: mechanisms/memory/history.py reads them from the log.
"""

from pydantic import BaseModel

from anthill.events import Event, memory, steering
from anthill_kernel.state.core import ColonyState


class MemoryState(BaseModel):
    missed: bool = False
    reviewed: bool = False
    """Whether skills were reviewed since the colony last began to run."""
    reviews: int = 0
    turns_reviewed: int = 0

    def apply(self, event: Event, state: ColonyState) -> None:
        self.missed |= isinstance(event.payload, memory.RecallMissed)
        match event.payload:
            case memory.SkillsReviewed():
                self.reviewed, self.reviews, self.turns_reviewed = True, self.reviews + 1, state.turns_opened
            case steering.ColonyExtended():
                self.reviewed = False
