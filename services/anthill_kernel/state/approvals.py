"""A colony's requests for approval: a fold over its events."""

from typing import Any

from pydantic import BaseModel

from anthill.contracts.turn.approvals import Verdict
from anthill.events import Event, approvals, board, build, colony
from anthill_kernel.state.core import ColonyState


class Request(BaseModel):
    asked: approvals.ApprovalRequested
    seq: int
    ts: float
    moot_since: int | None = None
    """The event after which no answer could matter. It is then withdrawn."""
    resolved: approvals.ApprovalResolved | None = None

    def resolution(self, verdict: Verdict, reason: str, **who: Any) -> approvals.ApprovalResolved:
        about = self.asked.model_dump(include={"request_id", "task_id", "turn_id", "candidate_id"})
        return approvals.ApprovalResolved(**about, verdict=verdict, reason=reason, **who)


class ApprovalsState(BaseModel):
    count: int = 0
    pending: dict[str, Request] = {}
    verdicts: dict[str, Verdict] = {}
    answered: dict[str, list[Request]] = {}
    """For each open turn, those of its requests that have a verdict."""
    refusals: dict[str, approvals.ApprovalResolved] = {}
    """For each open task, the last denial of one of its candidates."""
    packages: list[str] = []
    """Those that a person allowed to be installed, and after a minus those allowed to be removed."""
    installed: list[str] = []
    """Those that were installed, whether or not a person was asked."""
    lock_blobs: list[str] = []
    """What the installer wrote."""

    def next_id(self, colony_id: str) -> str:
        """The id starts with the colony's, so that a request can be found with no index."""
        return f"{colony_id}.{self.count + 1}"

    def holds(self, turn_id: str) -> bool:
        return any(request.asked.turn_id == turn_id for request in self.pending.values())

    def apply(self, event: Event, state: ColonyState) -> None:
        match event.payload:
            case approvals.ApprovalRequested() as asked:
                self.count += 1
                moot_since = state.halt_event if state.stopping else None
                self.pending[asked.request_id] = Request(asked=asked, seq=event.seq, ts=event.ts, moot_since=moot_since)
            case approvals.ApprovalResolved() as resolved:
                self._resolve(resolved)
            case board.DependenciesInstalled() as done:
                self.installed = sorted({*self.installed, *done.installed})
                self.lock_blobs = sorted({*self.lock_blobs, *done.written.values()})
            case board.TurnEnded(turn_id=turn_id):
                self.answered.pop(turn_id, None)
                self._mark_moot(event, turn_id)
            case build.CandidateRejected(candidate_id=candidate_id):
                self._mark_moot(event, candidate_id)
            case board.TaskClosed(task_id=task_id):
                self.refusals.pop(task_id, None)
            case colony.StopRequested() | colony.ColonyEnded():
                self._mark_moot(event, None)

    def _resolve(self, resolved: approvals.ApprovalResolved) -> None:
        request = self.pending.pop(resolved.request_id)
        request.resolved, self.verdicts[resolved.request_id] = resolved, resolved.verdict
        if (
            (ask := request.asked.ask).action == "dependency_change"
            and resolved.turn_id
            and resolved.verdict == "approved"
        ):
            self.packages = [
                *self.packages,
                *ask.arguments["packages"],
                *(f"-{one}" for one in ask.arguments["removed"]),
            ]
        if resolved.turn_id and not request.moot_since:
            self.answered.setdefault(resolved.turn_id, []).append(request)
        elif resolved.candidate_id and resolved.verdict == "denied":
            self.refusals[resolved.task_id] = resolved

    def _mark_moot(self, event: Event, subject: str | None) -> None:
        """Mark as moot the requests of one turn or candidate, or all of them."""
        for request in self.pending.values():
            if subject is None or subject in (request.asked.turn_id, request.asked.candidate_id):
                request.moot_since = request.moot_since or event.seq
