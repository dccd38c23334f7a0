"""The merge gate. Candidates that have passed their trials land in batches, behind the full check."""

import asyncio
from collections.abc import Sequence
from functools import partial

from anthill.base.errors import Refusal
from anthill.events import Payload
from anthill.events.board import TaskClosed
from anthill.events.build import CandidateRejected, CandidateSubmitted, HeadRechecked, Merged, Score
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.verdicts import Head, Landing, Referee, Rejection
from anthill_kernel.scenarios.builds.gate.consent import Consent, Question
from anthill_kernel.scenarios.builds.gate.tester import Tester
from anthill_kernel.scenarios.builds.gate.trials import Trials
from anthill_kernel.scenarios.builds.gate.voting import Voting
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate

MAX_BATCH = 64


class Gate:
    def __init__(
        self,
        colony: BuildColony,
        project: Project,
        tester: Tester,
        referee: Referee,
        trials: Trials,
        voting: Voting,
        consent: Consent,
    ) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._project = project
        self._tester = tester
        self._referee = referee
        self._trials = trials
        self._voting = voting
        self._consent = consent

    def is_busy(self) -> bool:
        """A colony that is stopping does not wait for a person."""
        left = self._consent.waiting_tasks() if self._state.stopping else ()
        undecided = any(candidate.task_id not in left for candidate in self._work.candidates.values())
        return undecided or self._work.are_flaky(self._work.score.failing)

    async def run(self) -> None:
        """All that it does follows from the state, so after a crash it simply starts again."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_landing())
            group.create_task(self._trials.run())
            group.create_task(self._voting.run())

    async def _keep_landing(self) -> None:
        """The only place where the head moves."""
        await self._referee.repeat_first_check()
        while True:
            await self._colony.until(
                lambda: self._refused() or self._batch() or self._work.are_flaky(self._work.score.failing)
            )
            if refused := self._refused():
                await self._trials.reject(refused, Rejection("denied", refused.objection), await self._referee.head())
            elif batch := self._batch():
                await self._land_or_ask(batch)
            else:
                rechecked = partial(self._rechecked, await self._referee.recheck())
                await self._colony.decide(rechecked, cause=self._work.head_event)

    def _rechecked(self, score: Score) -> list[Payload]:
        failing = set(score.failing)
        solved = {task.id for task in self._state.tasks.values() if task.tests and failing.isdisjoint(task.tests)}
        return [
            HeadRechecked(score=score),
            *(TaskClosed(task_id=task.id, reason="solved") for task in self._state.open_tasks if task.id in solved),
            *(
                CandidateRejected(candidate_id=other.id, reason="superseded", detail="its tests pass without it")
                for other in self._work.candidates.values()
                if other.task_id in solved
            ),
        ]

    def _refused(self) -> Candidate | None:
        return next((candidate for candidate in self._work.candidates.values() if candidate.consent == "refused"), None)

    def _batch(self) -> list[Candidate]:
        """The best candidate of each task. One that mends only part of its task first waits for its siblings."""
        best: dict[str, Candidate] = {}
        asked = self._consent.waiting_tasks()
        free = [one for one in self._work.candidates.values() if one.fixed is not None and one.task_id not in asked]
        failing = set(self._work.score.failing if free else ())
        for candidate in sorted(free, key=lambda candidate: (candidate.consent != "given", -(candidate.fixed or 0))):
            task = self._state.tasks[candidate.task_id]
            siblings = self._work.waiting(task.id)
            waiting = self._state.turns_on(task.id) or any(other.fixed is None for other in siblings)
            if candidate.fixed is None or self._voting.holds(candidate):
                continue
            if candidate.submitted.kind != "code":
                return [candidate]
            if candidate.fixed >= len(failing.intersection(task.tests)) or not waiting:
                best.setdefault(task.id, candidate)
        return list(best.values())[:MAX_BATCH]

    async def _land_or_ask(self, batch: list[Candidate]) -> None:
        """One that needs a yes goes through the full check alone, so that a person sees only what would land."""
        for candidate in batch:
            if question := await self._consent.question(candidate):
                if self._state.stopping:
                    return self._consent.leave(candidate)
                return await self._land([candidate], question)
        return await self._land(batch)

    async def _land(self, batch: list[Candidate], question: Question | None = None) -> None:
        head = await self._referee.head()
        try:
            if batch[0].submitted.kind == "code":
                landing = await self._stack(batch, head)
            else:
                landing = await self._tester.judge(batch[0], head, await self._trials.apply(batch[0], head.commit))
        except Refusal as refusal:
            return await self._trials.reject(batch[0], Rejection("guarded", str(refusal)), head)
        except Rejection as rejection:
            if len(batch) > 1:  # one of them is at fault, so try fewer; the others stay in the queue
                return await self._land(batch[: len(batch) // 2])
            return await self._trials.reject(batch[0], rejection, head)
        if question:
            return await self._consent.ask(batch[0], question, head.commit, landing.commit)
        ids = [candidate.id for candidate in batch]
        merged = Merged(
            candidate_ids=ids, old=head.commit, new=landing.commit, score=await self._project.score(landing.result)
        )
        # The commit exists, then the log says so, then the ref follows. A crash in between loses nothing.
        await self._colony.decide(lambda: [merged, *self._aftermath(merged, batch, landing)], cause=batch[0].latest)
        await self._project.workspace.move_branch(merged.new)
        return None

    async def _stack(self, batch: list[Candidate], head: Head) -> Landing:
        commit = head.commit
        for candidate in batch:
            commit = await self._trials.apply(candidate, commit)
        change = await self._referee.measure(head, commit)
        owns = (self._state.tasks[candidate.task_id].tests for candidate in batch)
        if not change.fixed or (len(batch) > 1 and not all(change.fixed.intersection(own) for own in owns)):
            raise Rejection("no_gain", "it fixes nothing on the current head", change.after)
        return Landing(commit, change.after)

    def _aftermath(self, merged: Merged, landed: Sequence[Candidate], landing: Landing) -> list[Payload]:
        """Close the tasks that moved, which cancels their other turns, and retry footholds that lacked this work."""
        events: list[Payload] = [landing.event] if landing.event else []
        failing, moved = set(merged.score.failing), {candidate.task_id for candidate in landed}
        solved = {task.id for task in self._state.tasks.values() if not failing.intersection(task.tests)}
        files = {path for task_id in moved for path in self._state.tasks[task_id].files}
        again = [(landed[0].task_id, merged.new, landing.draft, 0)] if landing.draft else []
        for task in self._state.open_tasks:
            if task.id in solved | moved:
                events.append(TaskClosed(task_id=task.id, reason="solved" if task.id in solved else "advanced"))
            elif (foothold := self._work.efforts[task.id].foothold) and files.intersection(foothold.stuck_in):
                again.append((task.id, foothold.base, foothold.commit, foothold.depth - 1))
        for other in self._work.candidates.values():
            if other.id not in merged.candidate_ids and (other.task_id in solved or other.submitted.kind != "code"):
                events.append(CandidateRejected(candidate_id=other.id, reason="superseded", detail="a sibling merged"))
        for number, (task_id, base, commit, depth) in enumerate(again, self._work.submitted + 1):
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
