"""Voting: holds a passing candidate, samples more for the same task, and releases the best by agreement to merge."""

import asyncio
import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from anthill.base.wire import Wire
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.turn.models import estimate_prompt
from anthill.contracts.turn.turns import JsonFormat, Outcome
from anthill.events import Payload
from anthill.events.board import TurnOpened
from anthill.events.build import CandidateObserved, CandidatePreferred, VoteHeld
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompts import conversation
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.scenarios.builds.attempts import policy, single_agents
from anthill_kernel.scenarios.builds.attempts.context import gather_context
from anthill_kernel.scenarios.builds.attempts.policy import Attempt
from anthill_kernel.scenarios.builds.attempts.prompts import PromptBuilder
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.gate import ballots
from anthill_kernel.scenarios.builds.gate.ballots import Answers, Cluster
from anthill_kernel.scenarios.builds.gate.trials import Trials
from anthill_kernel.scenarios.builds.locate.codebase import SourceFile
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate
from anthill_kernel.state.core import Task

_CODE = "(code)"
"""The one input of a candidate whose behaviour could not be observed. Its answer is a digest of the change."""
_DIFFERENCES_SHOWN = 2
_CHOICE: dict[str, Any] = {"type": "object", "properties": {"better": {"enum": ["A", "B"]}}, "required": ["better"]}


class _Behaviour(Wire):
    answers: dict[str, str | None]


class Voting(Mechanism):
    """Replicas are this mechanism's own turns, so that no other mechanism can block them while the gate waits."""

    def __init__(self, colony: BuildColony, project: Project, prompt_builder: PromptBuilder, trials: Trials) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._project = project
        self._prompt_builder = prompt_builder
        self._trials = trials
        request = colony.state.request
        self.is_on = colony.state.has("voting") and request.effort != "low" and request.strategy != "one_call"

    def holds(self, candidate: Candidate) -> bool:
        """Whether the gate must wait. If a winner fails the full check, the runner-up is released."""
        task = self._state.tasks[candidate.task_id]
        return bool(self._finalists(task)) and candidate.id != self._work.winner(task.id)

    async def run(self) -> None:
        while self.is_on:
            await self._colony.until(lambda: self._unobserved() or self._due())
            for task, cause in [(task, self._latest_event(task)) for task in self._due()]:
                await self._colony.decide(partial(self._vote, task), cause=cause)
            waiting = self._unobserved()
            for candidate, answers in zip(waiting, await asyncio.gather(*map(self._observe, waiting)), strict=True):
                await self._compare(candidate, answers)

    def wants_turn(self, task: Task) -> bool:
        if not self._is_open(task):
            return False
        return self._in_progress(task) < self._replicas_wanted(task) or (
            not self._in_progress(task) and self._wants_review(task)
        )

    async def brief(self, task: Task) -> Brief:
        cause = self._latest_event(task)
        if not self._replicas_wanted(task) and self._wants_review(task):
            return replace(await self._review(task), cause=cause)
        attempt = (policy if self._state.request.strategy == "colony" else single_agents).replica(task, self._colony)
        context = await gather_context(self._colony, self._project, task, attempt)
        return Brief("fix", self._prompt_builder.fix_turn(task, attempt, context, []), cause=cause)

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload] | None:
        if turn.purpose != "review":
            return None
        ranked = self._clusters(self._state.tasks[turn.task_id])
        if outcome.kind != "answered" or not ballots.is_tied(ranked):
            return []
        return [CandidatePreferred(candidate_id=ranked["AB".index(outcome.data["better"])].members[0])]

    def _finalists(self, task: Task) -> list[Candidate]:
        """The candidates that fix all the failing tests of an open task."""
        if not (self.is_on and task.open) or self._state.mode == "agent":
            return []
        failing = len(set(task.tests).intersection(self._work.score.failing))
        return [one for one in self._work.waiting(task.id) if one.fixed and one.fixed >= failing]  # new tests fix none

    def _latest_event(self, task: Task) -> int:
        return max((one.latest for one in self._finalists(task)), default=task.latest)

    def _is_open(self, task: Task) -> bool:
        return bool(self._finalists(task)) and self._work.winner(task.id) is None

    def _clusters(self, task: Task) -> list[Cluster]:
        return ballots.clusters([one.observed for one in self._finalists(task) if one.observed])

    def _in_progress(self, task: Task) -> int:
        untested = sum(one.fixed is None for one in self._work.waiting(task.id))
        return self._state.turns_on(task.id) + untested + sum(not one.observed for one in self._finalists(task))

    def _can_spend(self) -> bool:
        """The second half of the tokens and of the rounds is kept for work with no passing candidate."""
        state, request = self._state, self._state.request
        is_short = 2 * state.spend.tokens > request.budget_constraints.max_total_tokens
        is_late = request.max_rounds is not None and 2 * state.round > request.max_rounds
        # An id without "::" may be a file that did not load, whose tests are still to come.
        fixed = {test for task in state.open_tasks if self._finalists(task) for test in task.tests if "::" in test}
        others_need_it = (is_short or is_late) and not fixed.issuperset(self._work.score.failing)
        return not (state.halt or state.in_last_round or others_need_it)

    def _replicas_wanted(self, task: Task) -> int:
        quorum = policy.QUORUMS[self._state.request.effort]
        effort = self._work.efforts[task.id]
        left = effort.tried_before_vote + quorum.replicas - len(effort.purposes) if effort.tried_before_vote else 0
        return max(0, min(left, quorum.lead - ballots.lead(self._clusters(task)))) if self._can_spend() else 0

    def _wants_review(self, task: Task) -> bool:
        may = self._colony.folds.castes.includes("reviewer") and not self._work.efforts[task.id].reviewed
        return may and self._can_spend() and ballots.is_tied(self._clusters(task))

    def _unobserved(self) -> list[Candidate]:
        voting = [] if self._state.stopping else filter(self._is_open, self._state.open_tasks)
        return [one for task in voting for one in self._finalists(task) if not one.observed]

    def _due(self) -> list[Task]:
        voting = filter(self._is_open, self._state.open_tasks)
        return [
            task for task in voting if self._state.stopping or not (self._in_progress(task) or self.wants_turn(task))
        ]

    def _vote(self, task: Task) -> list[Payload]:
        if task not in self._due():
            return []
        ranked = self._clusters(task)
        reason: Literal["unopposed", "agreement", "review", "earliest"] = "agreement"
        if len(ranked) < 2:
            reason = "unopposed"
        elif ballots.is_tied(ranked):
            preferred = [one for one in ranked[:2] if self._work.candidates[one.members[0]].preferred]
            reason = "review" if preferred else "earliest"
            ranked.sort(key=lambda cluster: cluster not in preferred)
        unobserved = [[one.id] for one in self._finalists(task) if not one.observed]
        groups = [cluster.members for cluster in ranked] + unobserved
        support = [cluster.support for cluster in ranked] + [0.0] * len(unobserved)
        return [VoteHeld(task_id=task.id, winner=groups[0][0], clusters=groups, support=support, reason=reason)]

    async def _observe(self, candidate: Candidate) -> Answers:
        with suppress(Rejection):  # the gate will find the conflict too
            commit = await self._trials.apply(candidate, self._work.head)
            if answers := await self._project.observe(commit, self._state.tasks[candidate.task_id].tests):
                return answers
        code = "".join("".join(text for _, text in await self._code(candidate)).split())
        return {_CODE: hashlib.sha256(code.encode()).hexdigest()}

    async def _compare(self, candidate: Candidate, answers: Answers) -> None:
        earlier = [one for one in self._work.waiting(candidate.task_id) if one.observed]
        known = {one.id: await self._answers(one) for one in earlier} | {candidate.id: answers}
        observed = CandidateObserved(
            candidate_id=candidate.id,
            inputs=len(answers.keys() - {_CODE}),
            answers=await self._colony.keep(_Behaviour(answers=dict(answers))),
            agreement={other: ballots.agreement(answers, theirs) for other, theirs in known.items()},
            constant=ballots.is_constant(answers),
        )
        await self._colony.decide(lambda: [observed] * (candidate.id in self._work.candidates), cause=candidate.latest)

    async def _answers(self, candidate: Candidate) -> Answers:
        assert candidate.observed
        return (await self._colony.fetch(candidate.observed.answers, _Behaviour)).answers

    async def _code(self, candidate: Candidate) -> list[tuple[str, str]]:
        """Each definition that it changes, with its file's path."""
        diff = await self._project.diff(candidate.submitted.base, candidate.submitted.commit)

        def changed(file: FileDiff) -> list[tuple[str, str]]:
            before = {unit.text for unit in SourceFile(file.path, file.old_text).units}
            return [
                (file.path, unit.text) for unit in SourceFile(file.path, file.new_text).units if unit.text not in before
            ]

        return [unit for file in diff for unit in await asyncio.to_thread(changed, file)]

    async def _review(self, task: Task) -> Brief:
        pair = [self._work.candidates[cluster.members[0]] for cluster in self._clusters(task)[:2]]
        first, second = [await self._answers(one) for one in pair]
        calls = sorted((call for call in first if call != _CODE and first[call] != second.get(call)), key=len)
        differences = [(call, first[call], second.get(call)) for call in calls[:_DIFFERENCES_SHOWN]]
        ask = partial(conversation, "review", goal=self._state.request.task, differences=differences)
        messages = ask(versions=[await self._code(one) for one in pair])
        if estimate_prompt(messages) > min(policy.CONTEXT_TOKENS, self._prompt_builder.model.window // 2):
            messages = ask(versions=[])
        reply = JsonFormat(json_schema=_CHOICE)
        spec = self._prompt_builder.turn_spec(task, Attempt("fix", temperature=0), self._work.head, messages, reply, 0)
        return Brief("review", spec, "reviewer", aside=True)
