"""Live progress, drawn from the colony's events: a line for each step, under which a terminal shows the totals."""

from anthill.events import Event, Payload, board, build, colony
from anthill_cli.client.kernel import Kernel
from anthill_cli.follow.live_log import Line, Story
from anthill_cli.follow.narration import narrate
from anthill_cli.terminal import say


def watch(kernel: Kernel, colony_id: str) -> None:
    """Return when the colony has ended. Ctrl-C stops it; a second one stops waiting."""
    progress = _Progress(kernel, colony_id)
    progress.introduce()
    progress.see_through("Stopping; the best work so far is kept.")


class _Progress(Story):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._round = self._attempts = self._busy = self._tokens = 0
        self._score: build.Score | None = None
        self._open_tasks: set[str] = set()
        self._task_of: dict[str, str] = {}

    def take(self, event: Event) -> Line | None:
        self._count(event.payload)
        for step in event.payload.route if isinstance(event.payload, board.TurnEnded) else ():
            say(f"  {step}", "yellow")
        return self._line(event.payload)

    def totals(self) -> str:
        if not self._score:
            return "Preparing, and running the check"
        tasks = f"tasks open {len(self._open_tasks)}, attempts {self._attempts}, ants busy {self._busy}"
        return f"Round {self._round}: {tasks}, {self._passing()}, {self._tokens:,} tokens"

    def _passing(self) -> str:
        passing, failing = (self._score.passing, len(self._score.failing)) if self._score else (0, 0)
        return f"{passing}/{passing + failing} checks passing"

    def _count(self, payload: Payload) -> None:
        match payload:
            case colony.RoundStarted():
                self._round = payload.round
            case board.TaskPosted():
                self._open_tasks.add(payload.task_id)
            case board.TaskClosed():
                self._open_tasks.discard(payload.task_id)
            case board.TurnOpened():
                self._attempts, self._busy = self._attempts + (not payload.aside), self._busy + 1
            case board.TurnEnded():
                self._busy, self._tokens = self._busy - 1, max(self._tokens, payload.spend.tokens)
            case build.CandidateSubmitted():
                self._task_of[payload.candidate_id] = payload.task_id
            case build.FirstCheckRan() | build.Merged() | build.HeadRechecked():
                self._score = payload.score

    def _line(self, payload: Payload) -> Line | None:
        match payload:
            case colony.ModelFound(model=model):
                return f"Model: {model.name} (window {model.window:,}, slots {model.slots})", "dim"
            case build.FirstCheckRan():
                return f"Baseline: {self._passing()}" + ", so a tester writes tests first" * payload.tests_first, ""
            case board.TaskPosted():
                return f"{payload.task_id}: {payload.title}" + f" ({', '.join(payload.files)})" * bool(
                    payload.files
                ), "cyan"
            case board.TurnOpened(aside=False):
                what = payload.purpose + f", reading {', '.join(payload.sources)}" * bool(payload.sources)
                what += f", with no room for {', '.join(payload.left_out)}" * bool(payload.left_out)
                return f"  {payload.task_id}: attempt {self._attempts} by {payload.ant_id} ({what})", "dim"
            case board.TurnEnded(kind="unusable" | "cut_off"):
                return f"  {payload.task_id}: reply not used: {payload.detail} [{self._tokens:,} tokens]", "dim"
            case build.CandidateRejected() if payload.reason != "superseded":
                return (
                    f"  {self._task_of[payload.candidate_id]}: rejected: {payload.detail} [{self._tokens:,} tokens]",
                    "dim",
                )
            case build.Merged():
                tasks = ", ".join(self._task_of[candidate] for candidate in payload.candidate_ids)
                return f"Merged {tasks}: {self._passing()} [{self._tokens:,} tokens]", "green"
            case build.TestsWritten() | build.TestsRevised():
                return f"Tests {payload.type.removeprefix('tests.')}: {', '.join(payload.files)}", ""
            case build.PlanDiscarded():
                return (
                    f"  {payload.task_id}: the plan was unusable ({payload.detail}); going by the failing tests",
                    "dim",
                )
            case build.FlakyFound():
                return f"Flaky: {', '.join(payload.tests)}", "yellow"
        return narrate(payload)
