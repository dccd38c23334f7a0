"""Events of approvals: a request, and its verdict."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.turn.approvals import Ask, Verdict


class _About(Wire):
    request_id: str
    task_id: str
    turn_id: str | None = None
    """The turn that waits. It stays open, with no slot and no cell."""
    candidate_id: str | None = None
    """Or else the candidate that waits at the gate."""


class ApprovalRequested(_About):
    type: Literal["approval.requested"] = "approval.requested"
    ask: Ask
    summary: str
    ant_id: str | None
    body: str
    """The body that holds the turn's `Outcome` so far, or the candidate's `WorkspaceDiff`."""


class ApprovalResolved(_About):
    type: Literal["approval.resolved"] = "approval.resolved"
    verdict: Verdict
    reason: str = ""
    decided_by: str | None = None
    """A key's name, or `secret`. Null for a time-out or a withdrawal."""
    key_id: str | None = None
    override: bool = False
    """An admin gave it through the override route."""

    @property
    def objection(self) -> str:
        """A denial, in the words that the ant is shown."""
        said = "a person said no" if self.verdict == "denied" else "it was not approved"
        return f"{said}: {self.reason}" if self.reason else said


Payload = ApprovalRequested | ApprovalResolved
