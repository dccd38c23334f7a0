"""The command: plays what the folder lacks, and reports on all that it holds."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.util import find_spec

from anthill.base.errors import AnthillError
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.bench.arms import DEFAULT_ARMS, Arm
from anthill_cli.experiments.bench.records import Conditions, Folder, locked
from anthill_cli.experiments.bench.runner import Runner, served_models
from anthill_cli.experiments.bench.suites.task import Task
from anthill_cli.experiments.bench.summary import summarize
from anthill_cli.experiments.bench.tables import markdown
from anthill_cli.terminal import say

DEFAULTS = {"max_tokens": 3000, "ants": 4, "seed": 0}


@dataclass(frozen=True)
class Bench:
    tasks: list[Task]
    arms: list[Arm]
    folder: Folder
    conditions: Conditions

    @classmethod
    def open(cls, tasks: list[Task], arms: list[Arm], folder: Folder, **given: int | None) -> "Bench":
        """What is not given is as the folder has it, so that a short command resumes a long one."""
        kept = folder.conditions()
        flags = {name: value for name, value in given.items() if value is not None}
        conditions = Conditions.model_validate((kept.model_dump() if kept else DEFAULTS) | flags)
        folder.require(conditions)
        return cls(tasks, _in_order(arms or folder.arms() or list(map(Arm.parse, DEFAULT_ARMS))), folder, conditions)

    def play(self, connect: Callable[[], AbstractContextManager[Kernel]], jobs: int, *, local: bool) -> list[str]:
        """Returns the runs that broke."""
        with locked(self.folder.path):
            done = [self.folder.records(task) for task in self.tasks]
            lacking = ([arm for arm in self.arms if arm not in records] for records in done)
            if not (work := [(task, arms) for task, arms in zip(self.tasks, lacking, strict=True) if arms]):
                return []
            with connect() as kernel:
                conditions = self.conditions.model_copy(update={"models": served_models(kernel)})
                self.folder.begin(conditions, self.arms)
                runner = Runner(kernel, self.folder, conditions, local=local)
                try:
                    runner.play(work, jobs)
                except (AnthillError, KeyboardInterrupt):
                    say(f"Finished runs are kept in {self.folder.path}. The same command goes on from there.", "yellow")
                    raise
                return runner.broken

    def report(self, *, as_json: bool) -> None:
        if (conditions := self.folder.conditions()) is None:
            raise AnthillError(f"{self.folder.path} holds no bench. Correct --out, or run one without --report.")
        records = {task.name: self.folder.records(task) for task in self.tasks}
        complete = [arm for arm in self.folder.arms() if all(arm in found for found in records.values())]
        summary = summarize(conditions, _in_order(self.arms + complete), records)
        as_text = {"report.md": markdown(summary), "report.json": summary.model_dump_json(ensure_ascii=True) + "\n"}
        for name, text in as_text.items():
            (self.folder.path / name).write_text(text, encoding="utf-8")
        print(as_text["report.json" if as_json else "report.md"], end="", flush=True)
        (picture := self.folder.path / "report.png").unlink(missing_ok=True)
        if can_plot() and summary.tasks:
            from anthill_cli.experiments.bench.plot import draw

            draw(summary, picture)
        say(f"The report is in {self.folder.path}.", "dim")


def can_plot() -> bool:
    if not (found := find_spec("matplotlib")):
        say("For a plot, install Anthill with its `bench` extra, and run this again.", "dim")
    return bool(found)


def _in_order(arms: list[Arm]) -> list[Arm]:
    return sorted(set(arms), key=lambda arm: arm.rank)
