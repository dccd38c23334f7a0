"""Gathers an attempt's context with no model call: the task's failures, and the ranked suspect definitions."""

import asyncio
import re
from dataclasses import dataclass

from anthill.source.languages import language_of
from anthill_kernel.scenarios.builds.attempts.policy import Attempt
from anthill_kernel.scenarios.builds.check.guards.reserved import Reserved
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, Unit
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

_FAILURES_WEIGHED = 100


@dataclass(frozen=True)
class TaskContext:
    commit: str
    """The commit that the attempt starts from."""
    codebase: Codebase
    failures: list[Evidence]
    ranked: list[Unit]
    reserved: Reserved

    @property
    def line(self) -> int:
        """The failing line in the top-ranked file, for when its definition is too long to show whole."""
        frames = (frame for failure in self.failures for frame in reversed(failure.case.frames))
        return next((frame.line for frame in frames if self.ranked and frame.path == self.ranked[0].path), 0)

    def suspect(self, attempt: Attempt) -> Unit | None:
        """The one function to ask for, if the policy wants one or there is no doubt."""
        first = self.failures[0]
        if attempt.wide or first.case.unloaded:
            return None
        if _share_a_stub(self.failures):
            return first.frames[0] if first.frames[0].definition.kind == "function" else None
        functions = [unit for unit in self.ranked if unit.definition.kind == "function"]
        involved = [unit for unit in functions if any(failure.involves(unit) for failure in self.failures)]
        return involved[attempt.suspect % len(involved)] if involved and attempt.suspect is not None else None

    def missing_file(self, goal: str) -> str | None:
        """A file that the check needs, and that nobody has written yet."""
        first, paths = self.failures[0], self.codebase.paths
        if module := re.search(r"No module named '?([\w.]+)", first.case.message):
            if first.frames and "." not in module[1] and module[1] not in goal:  # the program mistyped an import
                return None
            root = "src/" if any(path.startswith("src/") and path.endswith(".py") for path in paths) else ""
            wanted = f"{root}{module[1].replace('.', '/')}.py"
        elif script := re.search(r"(?:Cannot find module|can't open file) '(?:\.\.?/)*([^']+)'", first.case.message):
            wanted = script[1] if language_of(script[1]) else f"{script[1]}.js"
        elif any(failure.frames or failure.ran or failure.reach for failure in self.failures):
            return None
        else:  # "Vue.js" is not a file
            named = (name for name in re.findall(r"(?<![\w/-])[a-z_][\w/-]*\.\w+", goal) if language_of(name))
            known = {path.rpartition("/")[2] for path in paths} | {"node.js"}
            wanted = next((name for name in named if name.rpartition("/")[2] not in known), "")
        is_free = wanted and wanted not in paths and not wanted.startswith("/")
        return wanted if is_free and not self.reserved.objection(wanted, is_new=True) else None


async def gather_context(colony: BuildColony, project: Project, task: Task, attempt: Attempt) -> TaskContext:
    # Read before any await: the head may move, and the task may be solved there.
    commit, name = colony.work.head, colony.work.score.result
    if attempt.stacked and (foothold := colony.work.efforts[task.id].foothold) and foothold.result:
        commit, name = foothold.commit, foothold.result
    result, codebase = await project.result(name), await project.codebase(commit)
    own = [case for case in result.failing.values() if case.id in task.tests] or list(result.failing.values())
    failures = await project.evidence(commit, own[:_FAILURES_WEIGHED])
    locator = await project.locator(commit, result)
    hinted = task.files if task.planned else ()
    ranked = await asyncio.to_thread(locator.rank, failures, colony.state.request.task, hinted, wide=attempt.wide)
    return TaskContext(commit, codebase, failures, ranked, (await project.guard()).reserved)


async def is_single_stub(colony: BuildColony, project: Project, task: Task) -> bool:
    commit, name = colony.work.head, colony.work.score.result
    own = [case for case in (await project.result(name)).failing.values() if case.id in task.tests][:_FAILURES_WEIGHED]
    return bool(own) and _share_a_stub(await project.evidence(commit, own))


def _share_a_stub(failures: list[Evidence]) -> bool:
    return all(failure.is_unwritten and failure.frames[0] is failures[0].frames[0] for failure in failures)
