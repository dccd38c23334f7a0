"""Events of memory and skills. Episodes and facts need none: they are derived from the rest of the log."""

from typing import Literal

from anthill.base.wire import Wire


class RecallMissed(Wire):
    """A turn went ahead without memories or skills, since the index did not answer. Only the first is recorded."""

    type: Literal["recall.missed"] = "recall.missed"
    detail: str


class SkillsReviewed(Wire):
    """The skill bank was updated from this colony's results."""

    type: Literal["skills.reviewed"] = "skills.reviewed"
    distilled: list[str] = []
    pruned: list[str] = []


Payload = RecallMissed | SkillsReviewed
