"""A bench's folder: its settings, and a file for each run that has been scored."""

from pathlib import Path
from urllib.parse import quote

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import SUCCESS_STATUSES, EndStatus
from anthill.contracts.kernel.exams import ExamResult
from anthill.contracts.turn.models import ModeChoice
from anthill_cli.experiments.bench.arms import Arm
from anthill_cli.experiments.bench.suites.task import Task
from anthill_cli.experiments.results import USE_ANOTHER, ResultsFolder, load, save


class Conditions(Wire):
    """What all runs in a folder have in common."""

    max_tokens: int
    ants: int
    seed: int
    mode: ModeChoice = "quick"
    models: list[str] = []
    """Each with its window, and the tiers that it serves."""


class Record(Wire):
    task: str
    task_digest: str
    arm: str
    colony_id: str
    status: EndStatus
    tokens: int
    model_calls: int
    seconds: float
    hidden_passing: int
    hidden_tests: int
    """The hidden tests that reported a result. If the code does not load, that is fewer than there are."""
    exam: ExamResult
    patch: str

    @property
    def solved(self) -> bool:
        return self.exam.passed

    @property
    def accepted(self) -> bool:
        return self.status in SUCCESS_STATUSES


class Folder(ResultsFolder[Conditions]):
    kind, settings_name, settings_type, running_pattern = "bench", "settings.json", Conditions, "runs/*/*.running"

    def conditions(self) -> Conditions | None:
        return self.settings()

    def require(self, wanted: Conditions) -> None:
        """Compares only the conditions that are set. A folder with no results yet accepts any."""
        if (kept := self.conditions()) and any(self.path.glob("runs/*/*.json")):
            for name in sorted(wanted.model_fields_set):
                flag = name if name == "models" else f"--{name.replace('_', '-')}"
                self.require_same({flag: getattr(kept, name)}, {flag: getattr(wanted, name)})

    def begin(self, conditions: Conditions, arms: list[Arm]) -> None:
        self.require(conditions)
        self.save_settings(conditions)
        for arm in arms:
            (self.path / "runs" / arm.name).mkdir(exist_ok=True)

    def arms(self) -> list[Arm]:
        return [Arm.parse(folder.name) for folder in self.path.glob("runs/*/")]

    def records(self, task: Task) -> dict[Arm, Record]:
        found = {arm: record for arm in self.arms() if (record := load(self._file(arm, task, "json"), Record))}
        if {record.task_digest for record in found.values()} - {task.digest}:
            raise AnthillError(f"Task {task.name} is not as it was when {self.path} was run. {USE_ANOTHER}")
        return found

    def note_start(self, arm: Arm, task: Task, colony_id: str) -> None:
        self._file(arm, task, "running").write_text(colony_id)

    def note_end(self, arm: Arm, task: Task) -> None:
        self._file(arm, task, "running").unlink()

    def keep(self, arm: Arm, task: Task, record: Record) -> None:
        save(self._file(arm, task, "json"), record)

    def _file(self, arm: Arm, task: Task, suffix: str) -> Path:
        return self.path / "runs" / arm.name / f"{quote(task.name, safe='')}.{suffix}"
