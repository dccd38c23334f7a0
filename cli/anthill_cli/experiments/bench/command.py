"""Runs the bench's tasks that have no result yet, and reports on all the results in its folder."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from anthill.base.errors import AnthillError
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.bench.arms import DEFAULT_ARMS, Arm
from anthill_cli.experiments.bench.records import Conditions, Folder
from anthill_cli.experiments.bench.runner import Runner, served_models
from anthill_cli.experiments.bench.suites.task import Task
from anthill_cli.experiments.bench.summary import summarize
from anthill_cli.experiments.bench.tables import markdown
from anthill_cli.flags import only_given
from anthill_cli.terminal import say

DEFAULTS = {"max_tokens": 3000, "ants": 4, "seed": 0, "mode": "quick"}


@dataclass(frozen=True)
class Bench:
    tasks: list[Task]
    arms: list[Arm]
    folder: Folder
    conditions: Conditions

    @classmethod
    def open(cls, tasks: list[Task], arms: list[Arm], folder: Folder, **given: int | str | None) -> "Bench":
        """Flags that are not given come from the folder, so that a short command resumes a long one."""
        kept = folder.conditions()
        conditions = Conditions.model_validate((kept.model_dump() if kept else DEFAULTS) | only_given(**given))
        folder.require(conditions)
        return cls(tasks, _in_order(arms or folder.arms() or list(map(Arm.parse, DEFAULT_ARMS))), folder, conditions)

    def run(self, connect: Callable[[], AbstractContextManager[Kernel]], jobs: int, *, local: bool) -> list[str]:
        """Returns the runs that broke."""
        with self.folder.locked():
            done = [self.folder.records(task) for task in self.tasks]
            missing = ([arm for arm in self.arms if arm not in records] for records in done)
            if not (work := [(task, arms) for task, arms in zip(self.tasks, missing, strict=True) if arms]):
                return []
            with connect() as kernel:
                conditions = self.conditions.model_copy(update={"models": served_models(kernel)})
                self.folder.begin(conditions, self.arms)
                runner = Runner(kernel, self.folder, conditions, local=local)
                with self.folder.resumable_after(AnthillError, KeyboardInterrupt):
                    runner.run(work, jobs)
                return runner.broken

    def report(self, *, as_json: bool) -> None:
        conditions = self.folder.require_settings()
        records = {task.name: self.folder.records(task) for task in self.tasks}
        complete = [arm for arm in self.folder.arms() if all(arm in found for found in records.values())]
        summary = summarize(conditions, _in_order(self.arms + complete), records)
        text = markdown(summary)
        self.folder.write_report(summary, {"report.md": text}, text, as_json=as_json)
        if self.folder.prepare_plots("report.png") and summary.tasks:
            from anthill_cli.experiments.bench.plot import draw

            draw(summary, self.folder.path / "report.png")
        say(f"The report is in {self.folder.path}.", "dim")


def _in_order(arms: list[Arm]) -> list[Arm]:
    return sorted(set(arms), key=lambda arm: arm.rank)
