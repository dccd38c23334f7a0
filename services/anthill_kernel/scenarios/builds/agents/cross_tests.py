"""With more effort, holds the agents' passing candidates until all are in, and ranks them by each other's tests."""

import asyncio
from functools import partial
from itertools import groupby
from statistics import fmean

from anthill.events import Payload
from anthill.events.build import VoteHeld
from anthill_kernel.scenarios.builds.agents import mode
from anthill_kernel.scenarios.builds.agents.agents import Agents
from anthill_kernel.scenarios.builds.check.languages import choose_kit
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.gate.trials import Trials
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate
from anthill_kernel.state.core import Task


class CrossTests:
    def __init__(self, colony: BuildColony, project: Project, trials: Trials, agents: Agents) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._project = project
        self._trials = trials
        self._agents = agents

    def holds(self, candidate: Candidate) -> bool:
        """Whether the gate must wait. If a winner fails the full check, the runner-up is released."""
        task = self._state.tasks[candidate.task_id]
        return bool(self._finalists(task)) and candidate.id != self._work.winner(task.id)

    async def run(self) -> None:
        while True:
            await self._colony.until(self._due)
            for task in self._due():
                finalists = self._finalists(task)
                vote = await self._vote(task, finalists)
                await self._colony.decide(partial(self._if_open, vote), cause=max(one.latest for one in finalists))

    def _finalists(self, task: Task) -> list[Candidate]:
        return self._agents.finalists(task) if task.open and mode.width(self._state) > 1 else []

    def _due(self) -> list[Task]:
        undecided = (
            task for task in self._state.open_tasks if self._finalists(task) and not self._work.winner(task.id)
        )
        return [task for task in undecided if self._state.stopping or not self._expects_more(task)]

    def _expects_more(self, task: Task) -> bool:
        is_due = (self._agents.goes_on if self._state.in_last_round else self._agents.wants_turn)(task)
        is_untried = any(one.fixed is None for one in self._work.waiting(task.id))
        return bool(self._state.turns_on(task.id)) or is_untried or (is_due and not self._state.halt)

    def _if_open(self, vote: VoteHeld) -> list[Payload]:
        return [vote] if vote.winner in self._work.candidates else []

    async def _vote(self, task: Task, finalists: list[Candidate]) -> VoteHeld:
        support = dict.fromkeys((one.id for one in finalists), 0.0)
        for author in finalists if len(finalists) > 1 and not self._state.stopping else ():
            passing = await asyncio.gather(*(self._new_passes(one, author) for one in finalists))
            # A test counts only if its author's own code passes it.
            tests = passing[finalists.index(author)]
            for one, passed in zip(finalists, passing, strict=True):
                support[one.id] += fmean(test in passed for test in tests) if tests else 0
        ranked = sorted(support, key=lambda name: -support[name])
        clusters = [list(names) for _, names in groupby(ranked, key=support.get)]
        return VoteHeld(
            task_id=task.id,
            winner=ranked[0],
            clusters=clusters,
            support=[round(support[names[0]], 3) for names in clusters],
            reason="unopposed" if len(ranked) == 1 else "tests" if len(clusters[0]) == 1 else "earliest",
        )

    async def _new_passes(self, code: Candidate, author: Candidate) -> set[str]:
        """Those of the author's new tests that pass on this code."""
        work, project = self._work, self._project
        try:
            commit = await self._trials.with_tests_of(code.submitted.commit, author.submitted.commit)
        except Rejection:  # their paths clash
            return set()
        commands = work.commands or [choose_kit(self._state.request.task, None, await project.codebase(commit)).run_all]
        known = {case.id for case in (await project.result(work.score.result)).cases}
        return (await project.check(commit, commands=commands)).passing - known
