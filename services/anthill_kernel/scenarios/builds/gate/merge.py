"""Merges candidates that have passed their trials into the head, in batches, after a run of the full check."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Protocol

from anthill.base.errors import Refusal
from anthill.events import Payload
from anthill.events.board import TaskClosed
from anthill.events.build import CandidateRejected, CandidateSubmitted, GoalJudged, HeadRechecked, Merged, Score
from anthill_kernel.scenarios.builds.check.evaluator import Evaluator, Head, Mergeable
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.gate.consent import Consent, Question
from anthill_kernel.scenarios.builds.gate.tester import Tester
from anthill_kernel.scenarios.builds.gate.trials import Trials
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate

MAX_BATCH = 64


class Vote(Protocol):
    """A way to choose among candidates that pass."""

    def holds(self, candidate: Candidate) -> bool: ...

    async def run(self) -> None: ...


class Gate:
    def __init__(
        self,
        colony: BuildColony,
        project: Project,
        tester: Tester,
        evaluator: Evaluator,
        trials: Trials,
        votes: Sequence[Vote],
        consent: Consent,
    ) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._project = project
        self._tester = tester
        self._evaluator = evaluator
        self._trials = trials
        self._votes = votes
        self._consent = consent

    def is_busy(self) -> bool:
        """A colony that is stopping does not wait for a person."""
        left = self._consent.waiting_tasks() if self._state.stopping else ()
        undecided = any(candidate.task_id not in left for candidate in self._work.candidates.values())
        return undecided or self._work.needs_recheck

    async def run(self) -> None:
        """Runs trials, votes and merges. All follow from the state, so after a crash it simply starts again."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._merge_loop())
            group.create_task(self._trials.run())
            for vote in self._votes:
                group.create_task(vote.run())

    async def _merge_loop(self) -> None:
        """The only place where the head moves."""
        await self._evaluator.repeat_first_check()
        while True:
            await self._colony.until(lambda: self._next_denied() or self._next_batch() or self._work.needs_recheck)
            if denied := self._next_denied():
                await self._trials.reject(denied, Rejection("denied", denied.objection), await self._evaluator.head())
            elif batch := self._next_batch():
                await self._merge_or_ask(batch)
            else:
                score = await self._evaluator.recheck()
                rechecked = partial(self._rechecked, score, await self._judge_quick(self._work.head, score))
                await self._colony.decide(rechecked, cause=self._work.head_event)

    async def _judge_quick(self, commit: str, score: Score) -> list[GoalJudged]:
        return [] if self._state.mode == "agent" else await self._trials.judge.judge_quick(commit, score)

    def _rechecked(self, score: Score, judged: list[GoalJudged]) -> list[Payload]:
        failing = set(score.failing)
        solved = {task.id for task in self._state.tasks.values() if task.tests and failing.isdisjoint(task.tests)}
        return [
            HeadRechecked(score=score),
            *judged,
            *(TaskClosed(task_id=task.id, reason="solved") for task in self._state.open_tasks if task.id in solved),
            *(
                CandidateRejected(candidate_id=other.id, reason="superseded", detail="its tests pass without it")
                for other in self._work.candidates.values()
                if other.task_id in solved
            ),
        ]

    def _next_denied(self) -> Candidate | None:
        return next((candidate for candidate in self._work.candidates.values() if candidate.consent == "refused"), None)

    def _next_batch(self) -> list[Candidate]:
        """The best candidate of each task. One that fixes only part of its task first waits for its siblings."""
        best: dict[str, Candidate] = {}
        asked = self._consent.waiting_tasks()
        free = [one for one in self._work.candidates.values() if one.fixed is not None and one.task_id not in asked]
        failing = set(self._work.score.failing if free else ())
        for candidate in sorted(free, key=lambda candidate: (candidate.consent != "given", -(candidate.fixed or 0))):
            task = self._state.tasks[candidate.task_id]
            siblings = self._work.waiting(task.id)
            waiting = self._state.turns_on(task.id) or any(other.fixed is None for other in siblings)
            waiting = waiting or (
                not self._state.halt and any(one.is_ready for one in self._work.conversations.on(task.id))
            )
            if candidate.fixed is None or any(vote.holds(candidate) for vote in self._votes):
                continue
            if candidate.submitted.kind != "code":
                return [candidate]
            if candidate.fixed >= len(failing.intersection(task.tests)) or not waiting:
                best.setdefault(task.id, candidate)
        return list(best.values())[: 1 if self._state.mode == "agent" else MAX_BATCH]

    async def _merge_or_ask(self, batch: list[Candidate]) -> None:
        """A candidate that needs approval gets the full check alone, so a person sees only what would merge."""
        for candidate in batch:
            if question := await self._consent.question(candidate):
                if self._state.stopping:
                    return self._consent.leave(candidate)
                return await self._merge([candidate], question)
        return await self._merge(batch)

    async def _merge(self, batch: list[Candidate], question: Question | None = None) -> None:
        """Checks the batch on the head and merges it. With a `question`, it asks for approval instead of merging."""
        head = await self._evaluator.head()
        try:
            if batch[0].by_agent:
                commit = await self._trials.apply(batch[0], head.commit)
                mergeable = (await self._trials.judge.judge(batch[0], head, commit)).mergeable
            elif batch[0].submitted.kind == "code":
                mergeable = await self._apply_and_check(batch, head)
            else:
                mergeable = await self._tester.judge(batch[0], head, await self._trials.apply(batch[0], head.commit))
        except Refusal as refusal:
            return await self._trials.reject(batch[0], Rejection("guarded", str(refusal)), head)
        except Rejection as rejection:
            if len(batch) > 1:  # one of them is at fault, so try fewer; the others stay in the queue
                return await self._merge(batch[: len(batch) // 2])
            return await self._trials.reject(batch[0], rejection, head)
        if question:
            return await self._consent.ask(batch[0], question, head.commit, mergeable.commit)
        score = await self._project.score(mergeable.result)
        if isinstance(mergeable.event, GoalJudged):  # its result has only the user's tests
            score = score.model_copy(update={"passing": score.passing + len(mergeable.event.evidence.new_tests)})
        merged = Merged(candidate_ids=[one.id for one in batch], old=head.commit, new=mergeable.commit, score=score)
        judged = await self._judge_quick(merged.new, score)
        # The branch moves first, since the colony may end as soon as the log has the merge.
        await self._project.workspace.move_branch(merged.new)
        await self._colony.decide(
            lambda: [merged, *judged, *self._events_after_merge(merged, batch, mergeable)], cause=batch[0].latest
        )
        return None

    async def _apply_and_check(self, batch: list[Candidate], head: Head) -> Mergeable:
        commit = head.commit
        for candidate in batch:
            commit = await self._trials.apply(candidate, commit)
        change = await self._evaluator.measure(head, commit)
        own_tests = (self._state.tasks[candidate.task_id].tests for candidate in batch)
        if not change.fixed or (len(batch) > 1 and not all(change.fixed.intersection(own) for own in own_tests)):
            raise Rejection("no_gain", "it fixes nothing on the current head", change.after)
        return Mergeable(commit, change.after)

    def _events_after_merge(self, merged: Merged, batch: Sequence[Candidate], mergeable: Mergeable) -> list[Payload]:
        """Closes tasks that progressed, which cancels their turns, and resubmits footholds that this may unblock."""
        events: list[Payload] = [mergeable.event] if mergeable.event else []
        failing, progressed = set(merged.score.failing), {candidate.task_id for candidate in batch}
        solved = {task.id for task in self._state.tasks.values() if not failing.intersection(task.tests)}
        files = {path for task_id in progressed for path in self._state.tasks[task_id].files}
        resubmitted = [(batch[0].task_id, merged.new, mergeable.draft, 0)] if mergeable.draft else []
        for task in self._state.open_tasks:
            if task.id in solved | progressed:
                events.append(TaskClosed(task_id=task.id, reason="solved" if task.id in solved else "advanced"))
            elif (foothold := self._work.efforts[task.id].foothold) and files.intersection(foothold.stuck_in):
                resubmitted.append((task.id, foothold.base, foothold.commit, foothold.depth - 1))
        is_all_done = isinstance(mergeable.event, GoalJudged) and mergeable.event.leaves_failures
        for other in self._work.candidates.values():
            is_moot = is_all_done or other.task_id in solved or other.submitted.kind != "code"
            if is_moot and other.id not in merged.candidate_ids:
                events.append(CandidateRejected(candidate_id=other.id, reason="superseded", detail="a sibling merged"))
        for number, (task_id, base, commit, depth) in enumerate(resubmitted, self._work.submitted + 1):
            events.append(
                CandidateSubmitted(
                    candidate_id=f"candidate-{number}",
                    task_id=task_id,
                    kind="code",
                    base=base,
                    commit=commit,
                    depth=depth,
                )
            )
        return events
