"""Ends a quick build that no reply could finish, and says why the replies of any other were not used."""

import asyncio
from collections import Counter

from anthill.base.errors import AnthillError
from anthill.events.colony import Ending
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.scenarios.builds.attempts.refusals import refusal, refusal_of_tests_first
from anthill_kernel.scenarios.builds.check.languages import choose_kit
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

CODE = "BEYOND_QUICK_MODE"
_REPLIES = 3  # in a row that meet one obstacle, after which a task is given up
_FAILURES_READ = 100


class DeadEnds(Mechanism):
    def __init__(self, colony: BuildColony, project: Project) -> None:
        self._state = colony.state
        self._work = colony.work
        self._project = project

    async def attend(self) -> None:
        """Before the first quick turn, which follows agents' turns if the model proved unable to call tools."""
        work, request, tasks = self._work, self._state.request, self._state.open_tasks
        if self._state.mode == "agent" or work.head != work.base or not tasks or any(task.attempts for task in tasks):
            return
        codebase, guard = await self._project.codebase(work.base), await self._project.guard()
        cases = (await self._project.result(work.score.result)).failures_of(
            [one for task in tasks for one in task.tests]
        )
        failures = await self._project.evidence(work.base, cases[:_FAILURES_READ])
        cause = await asyncio.to_thread(refusal, request.task, codebase, failures, guard.protects)
        if not cause and work.needs_tests:
            kit = choose_kit(request.task, request.check, codebase)
            cause = await asyncio.to_thread(refusal_of_tests_first, request.task, kit)
        if cause:
            raise AnthillError(cause, CODE)

    def holds_back(self, task: Task) -> bool:
        """After one reply has met an obstacle, no more begin than it takes to be sure."""
        if not (met := self._work.efforts[task.id].obstructed):
            return False
        return met + self._state.turns_on(task.id) + len(self._work.waiting(task.id)) >= _REPLIES

    def explain(self, ending: Ending) -> Ending:
        efforts = [self._work.efforts[task.id] for task in self._state.open_tasks]
        blocked = [effort.obstacle for effort in efforts if effort.obstructed >= _REPLIES]
        if blocked and (ending.status == "stalled" or len(blocked) == len(efforts)):
            return Ending(status="failed", summary=blocked[0], code=CODE)
        reasons = sum((Counter(effort.reasons) for effort in efforts), Counter[str]())
        if self._state.mode == "agent" or not reasons:
            return ending
        reason, count = reasons.most_common(1)[0]
        first, _, advice = ending.summary.partition(". ")
        why = f"The commonest reason why a reply was not used ({count} of {reasons.total()}): {reason.rstrip('.')}."
        return ending.model_copy(update={"summary": f"{first.rstrip('.')}. {why} {advice}".strip()})
