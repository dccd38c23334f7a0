"""Each open task's latest failures, which governance's detectors read: a fold over a colony's events."""

from pydantic import BaseModel

from anthill.events import Event, board, build, governance

WINDOW = 8
"""How many of a task's latest failures are kept."""


class FailedAttempt(BaseModel):
    """An attempt, as references to its bodies in the log and its commits in git."""

    seq: int
    ant_id: str
    outcome: str
    last_step: str | None = None
    edit: tuple[str, str] | None = None
    """The commit that it began from, and the one that it made."""
    detail: str = ""
    result: str | None = None
    further: bool = False


class TaskFailures(BaseModel):
    recent: list[FailedAttempt] = []
    by_ant: dict[str, int] = {}
    """All of the task's failures, counted."""
    answered: dict[governance.Finding, int] = {}
    """When each finding was last made. No failure is evidence for the same one twice."""
    passed: list[str] = []
    """The task's candidates that passed and wait to merge. While there is one, no failure is counted."""

    @property
    def failures(self) -> int:
        return sum(self.by_ant.values())


class FailuresState(BaseModel):
    tasks: dict[str, TaskFailures] = {}
    ants: dict[str, str] = {}
    """The ant of each open attempt, by turn."""
    last_steps: dict[str, str] = {}
    """The body of each open attempt's latest step, by turn."""
    handed_in: FailedAttempt | None = None
    """The attempt that ended last. Its candidate is the next event."""
    at_the_gate: dict[str, tuple[str, FailedAttempt]] = {}
    """Each candidate's task and attempt."""

    def of(self, task_id: str) -> TaskFailures:
        return self.tasks.get(task_id) or TaskFailures()

    def apply(self, event: Event) -> None:
        match event.payload:
            case board.TaskPosted(task_id=task_id):
                self.tasks[task_id] = TaskFailures()
            case board.TaskClosed(task_id=task_id):
                self.tasks.pop(task_id, None)
            case board.TurnOpened(aside=False) as opened:
                self.ants[opened.turn_id] = opened.ant_id
            case board.TurnStepped() as stepped if stepped.turn_id in self.ants:
                self.last_steps[stepped.turn_id] = stepped.body
            case board.TurnEnded() as ended if ant_id := self.ants.pop(ended.turn_id, None):
                step = self.last_steps.pop(ended.turn_id, None)
                self.handed_in = FailedAttempt(
                    seq=event.seq, ant_id=ant_id, outcome=ended.outcome, last_step=step, detail=ended.detail
                )
                if ended.kind in ("unusable", "cut_off"):  # the other kinds are not the ant's doing
                    self._add(ended.task_id, self.handed_in)
            case build.CandidateSubmitted() as new if self.handed_in and self.handed_in.seq == event.cause:
                attempt = self.handed_in.model_copy(update={"edit": (new.base, new.commit)})
                self.at_the_gate[new.candidate_id] = (new.task_id, attempt)
            case build.CandidateRejected() as rejected if rejected.candidate_id in self.at_the_gate:
                self._reject(rejected, event.seq)
            case build.CandidatePassed(candidate_id=candidate_id) if candidate_id in self.at_the_gate:
                self.of(self.at_the_gate[candidate_id][0]).passed.append(candidate_id)
            case build.Merged(candidate_ids=landed):
                self.at_the_gate = {key: kept for key, kept in self.at_the_gate.items() if key not in landed}
            case governance.TaskDiagnosed(task_id=task_id, finding=finding):
                self.of(task_id).answered[finding] = event.seq

    def _reject(self, rejected: build.CandidateRejected, seq: int) -> None:
        task_id, attempt = self.at_the_gate.pop(rejected.candidate_id)
        trail = self.of(task_id)
        trail.passed = [other for other in trail.passed if other != rejected.candidate_id]
        if rejected.reason not in ("conflict", "superseded"):
            verdict = {"seq": seq, "detail": rejected.detail, "result": rejected.result}
            self._add(task_id, attempt.model_copy(update=verdict | {"further": rejected.foothold is not None}))

    def _add(self, task_id: str, miss: FailedAttempt) -> None:
        if (trail := self.of(task_id)).passed:
            return
        trail.recent = [*trail.recent, miss][-WINDOW:]
        trail.by_ant[miss.ant_id] = trail.by_ant.get(miss.ant_id, 0) + 1
