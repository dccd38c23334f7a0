"""How far a build's goal has come, folded from the event log: its last judgement, and the reviews of that."""

from pydantic import BaseModel

from anthill.events import Event, Payload, board, build

MAX_SENT_BACK = 2


class Progress(BaseModel):
    judged: build.GoalJudged | None = None
    """The judgement of the head."""
    review: build.GoalReviewed | None = None
    """The review of the head."""
    reviews: int = 0
    last_missing: list[str] = []
    """What the last usable review found missing, even if that was of an earlier head."""
    is_unfinished: bool = False
    """The agent was stopped before it submitted the head."""
    left: str = ""
    """Why the agent did not add what the review of the head asked for."""

    @property
    def caveat(self) -> str:
        return self.left or (self.judged.evidence.caveat if self.judged else "")

    @property
    def missing(self) -> list[str]:
        """The parts of the goal that code or the reviewer found undone."""
        seen = self.judged.evidence.undone if self.judged else []
        return [*seen, *(self.review.missing if self.review else [])]

    @property
    def is_reviewed(self) -> bool:
        return bool(self.review and not self.review.unusable)

    @property
    def is_sent_back(self) -> bool:
        return bool(self.review and self.missing and not self.left) and self.reviews <= MAX_SENT_BACK

    def leaving(self, conversation: str, task_id: str, caveat: str) -> list[Payload]:
        """What follows from a caveat with no change."""
        closed = [board.TaskClosed(task_id=task_id, reason="dropped")] * bool(self.judged)
        return [build.GoalLeft(conversation=conversation, caveat=caveat), *closed]

    def apply(self, event: Event) -> None:
        match event.payload:
            case build.GoalJudged() as judged:
                self.judged, self.review, self.left = judged, None, ""
            case build.GoalLeft(caveat=caveat) if self.judged and self.review:
                self.left = caveat
            case build.GoalLeft(caveat=caveat) if self.judged:
                evidence = self.judged.evidence.model_copy(update={"caveat": caveat})
                self.judged = self.judged.model_copy(update={"leaves_failures": True, "evidence": evidence})
            case build.GoalReviewed() as review:
                self.review, self.reviews = review, self.reviews + 1
                self.last_missing = self.last_missing if review.unusable else review.missing
