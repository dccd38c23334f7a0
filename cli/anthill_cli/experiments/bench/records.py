"""A bench's folder: its settings, and a file for each run that has been scored."""

import fcntl
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import read_within, write_private
from anthill.base.formats import mark, require_readable
from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import EndStatus
from anthill.contracts.kernel.exams import ExamResult
from anthill_cli.experiments.bench.arms import Arm
from anthill_cli.experiments.bench.suites.task import Task

_MAX_BYTES = 64 * 2**20
W = TypeVar("W", bound=Wire)
ELSEWHERE = "Results that differ so cannot be compared: use another --out."


class Conditions(Wire):
    """What all runs in a folder have in common."""

    max_tokens: int
    ants: int
    seed: int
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
    """Those that reported. If the code does not load, that is fewer than there are."""
    exam: ExamResult
    patch: str

    @property
    def solved(self) -> bool:
        return self.exam.passed

    @property
    def accepted(self) -> bool:
        return self.status in ("verified", "self_tested")


class Folder:
    def __init__(self, path: Path) -> None:
        require_readable(path, "use another --out")
        self.path = path
        self._settings = path / "settings.json"

    def conditions(self) -> Conditions | None:
        return load(self._settings, Conditions)

    def require(self, wanted: Conditions) -> None:
        """Of those conditions that are set. A folder with no results yet takes any."""
        kept = self.conditions()
        if kept and any(self.path.glob("runs/*/*.json")):
            for name in sorted(wanted.model_fields_set):
                if (old := getattr(kept, name)) != (new := getattr(wanted, name)):
                    flag = name if name == "models" else f"--{name.replace('_', '-')}"
                    raise AnthillError(f"{self.path} was run with {flag} {old}, not {new}. {ELSEWHERE}")

    def begin(self, conditions: Conditions, arms: list[Arm]) -> None:
        self.require(conditions)
        mark(self.path)
        write_private(self._settings, conditions.model_dump_json(indent=2))
        for arm in arms:
            (self.path / "runs" / arm.name).mkdir(parents=True, exist_ok=True)

    def arms(self) -> list[Arm]:
        return [Arm.parse(folder.name) for folder in self.path.glob("runs/*/")]

    def records(self, task: Task) -> dict[Arm, Record]:
        found = {arm: record for arm in self.arms() if (record := load(self._file(arm, task, "json"), Record))}
        if {record.task_digest for record in found.values()} - {task.digest}:
            raise AnthillError(f"Task {task.name} is not as it was when {self.path} was run. {ELSEWHERE}")
        return found

    def note_start(self, arm: Arm, task: Task, colony_id: str) -> None:
        self._file(arm, task, "running").write_text(colony_id)

    def note_end(self, arm: Arm, task: Task) -> None:
        self._file(arm, task, "running").unlink()

    def left_running(self) -> list[Path]:
        """Each holds the id of a colony that may still be at work."""
        return list(self.path.glob("runs/*/*.running"))

    def keep(self, arm: Arm, task: Task, record: Record) -> None:
        write_private(self._file(arm, task, "json"), record.model_dump_json(indent=2, ensure_ascii=True))

    def _file(self, arm: Arm, task: Task, suffix: str) -> Path:
        return self.path / "runs" / arm.name / f"{quote(task.name, safe='')}.{suffix}"


@contextmanager
def locked(folder: Path, writer: str = "bench") -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AnthillError(f"Another {writer} is writing to {folder}. --report shows how far it is.") from None
        yield


def load(path: Path, kind: type[W], writer: str = "bench") -> W | None:
    try:
        return kind.model_validate_json(read_within(path, _MAX_BYTES).removeprefix(BOM_UTF8)) if path.exists() else None
    except ValidationError:
        raise AnthillError(f"{path} is damaged, or is not a {writer}'s. Remove it, or use another --out.") from None
