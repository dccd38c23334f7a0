"""Runs and scores a bench's tasks. A run that breaks leaves no record, so it is repeated next time."""

import json
import os
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from itertools import count
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.contracts.guardians.workspaces import Toolchain
from anthill.contracts.kernel import colonies as api
from anthill.contracts.kernel.backends import Roster
from anthill.contracts.kernel.exams import ExamResult
from anthill.selection.wire import Selection
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.bench.arms import Arm
from anthill_cli.experiments.bench.records import Conditions, Folder, Record
from anthill_cli.experiments.bench.suites.task import Task
from anthill_cli.terminal import say

_OUTAGES = ("MODEL_", "SERVICE_DOWN", "FORBIDDEN")
"""Codes of faults that would break every later run too."""
_OWN_FAULTS = ("INTERNAL", "OVERFLOW")
"""A run that fails with one of these is still scored, on the branch that it left."""


def served_models(kernel: Kernel) -> list[str]:
    roster = Roster.model_validate_json(kernel.models())
    if down := [served for served in roster.models if served.status in ("down", "missing")]:
        raise AnthillError(f"A bench needs all of its models. {down[0].detail}", "MODEL_DOWN")
    described = set()
    for served in (served for served in roster.models if served.status == "ok"):
        name = served.detail.removeprefix("Served as ").removesuffix(".")  # `model` is only the stack's alias
        tiers = [tier for tier, model in roster.tiers.items() if model == served.model]
        described.add(f"{name} (window {served.window}; {', '.join(tiers) or served.model})")
    return sorted(described)


class Runner:
    def __init__(self, kernel: Kernel, folder: Folder, conditions: Conditions, *, local: bool) -> None:
        self._kernel = kernel
        self._folder = folder
        self._conditions = conditions
        self._local = local
        self._starting = threading.Lock()
        self._halted = False
        self._count, self._total = count(1), 0
        self.broken: list[str] = []

    def run(self, work: list[tuple[Task, list[Arm]]], jobs: int) -> None:
        """A job is one task under each arm in turn, so that whatever is finished can be compared."""
        self._total = sum(len(arms) for _, arms in work)
        self._folder.stop_running(self._kernel, forget=True)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for job in as_completed([pool.submit(self._job, task, arms) for task, arms in work]):
                    job.result()
            finally:
                with self._starting:
                    self._halted = True
                self._folder.stop_running(self._kernel, forget=False)

    def _job(self, task: Task, arms: list[Arm]) -> None:
        for arm in arms:
            try:
                result = self._run_one(task, arm)
                if result is None:
                    return
                self._folder.keep(arm, task, record := self._score(task, arm, result))
            except AnthillError as error:
                if error.code.startswith(_OUTAGES):
                    raise
                self.broken.append(f"{task.name} under {arm.name}: {error}")
                line, style = f"broken, and not counted. {error}", "red"
            else:
                verdict = "solved" if record.solved else "false accept" if record.accepted else "unsolved"
                verdict += ", needs review" * (record.status == "needs_review")
                line, style = f"{verdict}, {record.tokens:,} tokens.", ""
            say(f"[{next(self._count)}/{self._total}] {task.name} under {arm.name}: {line}", style)

    def _run_one(self, task: Task, arm: Arm) -> api.ColonyResult | None:
        """None if the bench is halted."""
        with self._starting:
            if self._halted:
                return None
            colony_id = self._kernel.create(self._request(task, arm), task.archive())
            self._folder.note_start(arm, task, colony_id)
            self._kernel.start(colony_id)
        outage = self._follow(colony_id)
        self._folder.note_end(arm, task)
        if self._halted:
            return None
        result = self._kernel.result(colony_id)
        if result.failure and result.failure.code not in _OWN_FAULTS:
            raise AnthillError(result.failure.detail, result.failure.code)
        if outage:  # it ended some other way, but could not spend its whole budget
            raise AnthillError(outage, "MODEL_DOWN")
        if result.status == "stopped":
            raise AnthillError(f"Somebody stopped colony {colony_id}.")
        return result

    def _request(self, task: Task, arm: Arm) -> api.ColonyRequest:
        commands = f"{task.check} {task.setup} {task.exam.check}"
        return api.ColonyRequest(
            task=task.goal,
            check=task.check,
            setup=task.setup,
            agents=[api.AgentRequest()] * (self._conditions.ants if arm.strategy == "colony" else 1),
            max_rounds=None,
            budget_constraints=api.BudgetConstraints(max_total_tokens=self._conditions.max_tokens),
            toolchain=_toolchain(task.folder, commands) if self._local else None,
            selection=Selection(include=task.include),
            strategy=arm.strategy,
            mode=self._conditions.mode,
            effort=arm.effort,
            mechanisms=dict(arm.mechanisms),
            # The same under every arm, but not for every task: their samples would be correlated.
            seed=zlib.crc32(f"{self._conditions.seed} {task.name}".encode()) >> 1,
        )

    def _follow(self, colony_id: str) -> str | None:
        """Waits until it ends. Returns what kept it from the model, if anything did."""
        seq, outage = 0, None
        while True:
            for event in map(json.loads, self._kernel.events(colony_id, seq)):
                seq, payload = event["seq"], event["payload"]
                if payload["type"] == "turn.ended" and _is_outage(payload["kind"], payload["detail"], colony_id):
                    outage = payload["detail"]
                if payload["type"] == "colony.ended":
                    return outage

    def _score(self, task: Task, arm: Arm, result: api.ColonyResult) -> Record:
        patch = self._kernel.patch(result.colony_id).decode(errors="replace") if result.files else ""
        # Arms often arrive at the same code, which then needs one exam and gets one verdict.
        exams = {record.patch: record.exam for record in self._folder.records(task).values()}
        exam = exams.get(patch) or ExamResult.model_validate_json(self._kernel.examine(result.colony_id, task.exam))
        hidden = [test for test in exam.tests if test.path in task.exam.files]
        has_tests = any("test" in Path(name).name for name in task.exam.files)  # and not only data for the visible ones
        if has_tests and exam.passed and not hidden and any(test.path for test in exam.tests):
            raise AnthillError("Its check ran none of the hidden files. Give it a `hidden_check` that does.")
        hidden = hidden or [test for test in exam.tests if test.id != WHOLE_CHECK or len(exam.tests) == 1]
        return Record(
            task=task.name,
            task_digest=task.digest,
            arm=arm.name,
            hidden_passing=sum(test.passed for test in hidden),
            hidden_tests=len(hidden),
            exam=exam,
            patch=patch,
            **result.model_dump(include={"colony_id", "status", "tokens", "model_calls", "seconds"}),
        )


def _is_outage(kind: str, detail: str, colony_id: str) -> bool:
    """A refusal names whose budget is spent. The day's or the stack's says nothing about the arm."""
    return kind in ("model_down", "model_refused") or (kind == "over_budget" and colony_id not in detail)


@cache
def _toolchain(project: Path | None, commands: str) -> Toolchain:
    return find_toolchain(os.environ, project, commands)
