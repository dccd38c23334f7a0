"""Follows a build: its tasks, attempts, steps and merges, with the checks passing and the tokens spent so far."""

import time

from anthill.events import Event, Payload, board, build, colony
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.report import few
from anthill_cli.follow.lines import Line, is_notable
from anthill_cli.follow.live_log import LiveLog
from anthill_cli.terminal import console, say

_SPEND_SECONDS = 1
_SHOWN = {
    *("model.found", "baseline.measured", "task.posted", "turn.stepped", "plan.discarded", "merged"),
    *("tests.written", "tests.revised", "flaky.found", "project_file.read", "check.found"),
    "dependencies.installed",
}


def watch(kernel: Kernel, colony_id: str) -> None:
    """Returns when the colony has ended. Ctrl-C stops it; a second one stops waiting."""
    log = _BuildLog(kernel, colony_id)
    log.introduce()
    log.follow_or_stop("Stopping; the best work so far is kept.")


def _is_attempt(opened: board.TurnOpened) -> bool:
    return not (opened.aside or opened.continues)


class _BuildLog(LiveLog):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._round = self._attempts = self._busy = self._tokens = self._spent = 0
        self._next_read = 0.0
        self._score: build.Score | None = None
        self._open_tasks: set[str] = set()

    def track(self, event: Event) -> None:
        match payload := event.payload:
            case colony.RoundStarted():
                self._round = payload.round
            case board.TaskPosted():
                self._open_tasks.add(payload.task_id)
            case board.TaskClosed():
                self._open_tasks.discard(payload.task_id)
            case board.TurnOpened():
                self._attempts, self._busy = self._attempts + _is_attempt(payload), self._busy + 1
            case board.TurnStepped():
                self._read_spend()
            case board.TurnEnded():
                self._busy, self._tokens = self._busy - 1, max(self._tokens, payload.spend.tokens)
                for hop in few(payload.route, most=5):  # failovers and escalations, as the proxy worded them
                    say(f"  {hop}", "yellow")
            case build.FirstCheckRan() | build.Merged() | build.HeadRechecked():
                self._score = payload.score

    def _read_spend(self) -> None:
        """For the totals, since no event has the spend until the turn ends."""
        if console().is_terminal and time.monotonic() > self._next_read:
            self._spent = self._kernel.view(self._colony_id).spend.tokens
            self._next_read = time.monotonic() + _SPEND_SECONDS

    def shows(self, payload: Payload) -> bool:
        match payload:
            case board.TurnOpened():
                return not payload.aside
            case board.TurnEnded():
                return payload.kind in ("unusable", "cut_off", "paused", "stalled", "no_tools")
            case build.CandidateSubmitted():
                return bool(payload.summary)
            case build.CandidateRejected():
                return payload.reason != "superseded"
        return payload.type in _SHOWN or is_notable(payload)

    def line(self, event: Event) -> Line:
        text, style = super().line(event)
        match event.payload:
            case board.TurnOpened(continues=None):
                text += f" [attempt {self._attempts}]"
            case board.TurnEnded() | build.CandidateRejected() | build.Merged():
                text += f" [{self._tokens:,} tokens]"
        return text, style

    def totals(self) -> str:
        if not (score := self._score):
            return "Preparing, and running the check"
        tasks = f"tasks open {len(self._open_tasks)}, attempts {self._attempts}, ants busy {self._busy}"
        checks = f"{score.passing}/{score.passing + len(score.failing)} checks passing"
        return f"Round {self._round}: {tasks}, {checks}, {max(self._tokens, self._spent):,} tokens"
