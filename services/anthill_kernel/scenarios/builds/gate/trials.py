"""Tests each new candidate before the merge: runs the guard, then its task's tests on the current head."""

import asyncio
from contextlib import suppress
from functools import partial

from cachetools import LRUCache

from anthill.contracts.guardians.workspaces import MergeRequest
from anthill.events import Payload
from anthill.events.build import CandidatePassed, CandidateRejected
from anthill_kernel.scenarios.builds.attempts.obstacles import obstacle_of
from anthill_kernel.scenarios.builds.check.evaluator import Evaluator, Head
from anthill_kernel.scenarios.builds.check.fakes.refusing import refuse_fakes
from anthill_kernel.scenarios.builds.check.guards.strays import refuse_strays
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.gate.judge import Judge
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate

_GATHER_SECONDS = 0.5
_MOST_AT_ONCE = 8
"""Groups tested at once. When checks fall behind, the groups grow instead of the sandbox's queue."""


class Trials:
    def __init__(self, colony: BuildColony, project: Project, evaluator: Evaluator) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._project = project
        self._evaluator = evaluator
        self.judge = Judge(colony, project, evaluator)
        self._applied = LRUCache[tuple[str, str], str](256)
        """Cached, since a candidate is usually merged onto the same commit that it was tested on."""

    async def run(self) -> None:
        seen, slots = set[str](), asyncio.Semaphore(_MOST_AT_ONCE)
        async with asyncio.TaskGroup() as group:
            while True:
                await self._colony.until(lambda: self._work.candidates.keys() - seen)
                with suppress(TimeoutError):  # a server that batches its calls answers several at once
                    async with asyncio.timeout(_GATHER_SECONDS):
                        await self._colony.until(lambda: not self._state.turns)
                await slots.acquire()
                new = [one for one in self._work.candidates.values() if one.id not in seen and one.fixed is None]
                group.create_task(self._try_all(new)).add_done_callback(lambda _: slots.release())
                seen.update(self._work.candidates)

    async def apply(self, candidate: Candidate, onto: str) -> str:
        if commit := self._applied.get((candidate.id, onto)):
            return commit
        submitted, task = candidate.submitted, self._state.tasks[candidate.task_id]
        message = f"{task.title}\n\nTowards: {self._state.request.task}\n"
        request = MergeRequest(head=onto, base=submitted.base, candidate=submitted.commit, message=message)
        merged = await self._project.workspace.merge(request)
        if merged.commit is None:
            raise Rejection("conflict", f"merged work changed the same code in {', '.join(merged.conflicts)}")
        self._applied[candidate.id, onto] = merged.commit
        return merged.commit

    async def with_tests_of(self, code_commit: str, tests_commit: str) -> str:
        """The commit of one candidate's program with another's tests."""
        return await self._evaluator.parts.with_tests_of(code_commit, tests_commit)

    async def reject(self, candidate: Candidate, rejection: Rejection, head: Head) -> None:
        failing = rejection.result.failing if rejection.result else {}
        own = (failing[test] for test in self._task_tests(candidate) if test in failing)
        rejected = CandidateRejected(
            candidate_id=candidate.id,
            reason=rejection.reason,
            detail=str(rejection),
            result=await self._colony.keep(rejection.result) if rejection.result else None,
            stuck_in=sorted({frame.path for case in own for frame in case.frames[-1:]}),
            foothold=rejection.foothold,
            foothold_base=head.commit if rejection.foothold else None,
            obstacle=await obstacle_of(self._colony, self._project, candidate, rejection),
        )
        await self._colony.decide(lambda: [] if self._is_gone(candidate) else [rejected], cause=candidate.latest)

    async def _try_all(self, candidates: list[Candidate]) -> None:
        """Candidates of different tasks share one run first. Only those that fix nothing in it get their own."""
        quick = (new for new in candidates if new.submitted.kind == "code" and not new.by_agent)
        together = set({new.task_id: new.id for new in quick}.values())
        if len(together) > 1:
            with suppress(Rejection):
                await self._try_together([new for new in candidates if new.id in together])
        left = (candidate for candidate in candidates if candidate.fixed is None)
        async with asyncio.TaskGroup() as group:
            for candidate in left:
                group.create_task(self._colony.unless(partial(self._is_gone, candidate), self._try(candidate)))

    async def _try_together(self, candidates: list[Candidate]) -> None:
        head = await self._evaluator.head()
        commit = head.commit
        for candidate in candidates:
            await self._guard(candidate)
            commit = await self.apply(candidate, commit)
        change = await self._evaluator.measure(
            head, commit, [test for each in candidates for test in self._task_tests(each)]
        )
        counts = [(candidate, len(change.fixed.intersection(self._task_tests(candidate)))) for candidate in candidates]
        await self._record_passed([(candidate, fixed) for candidate, fixed in counts if fixed])

    async def _try(self, candidate: Candidate) -> None:
        head, own, fixed, commit = await self._evaluator.head(), self._task_tests(candidate), 0, None
        if candidate.by_agent and not await self._project.diff(candidate.submitted.base, candidate.submitted.commit):
            return await self._reject_empty(candidate)
        try:
            if candidate.by_agent:
                fixed = await self._try_agents(candidate, head)
            elif candidate.submitted.kind == "code":  # the tester's candidates are judged when they are merged
                await self._guard(candidate)
                commit = await self.apply(candidate, head.commit)
                change = await self._evaluator.measure(head, commit, own)
                if not (fixed := len(change.fixed)):
                    further = await self._evaluator.got_further(head, commit, change.after, own)
                    raise Rejection("no_gain", "its tests still fail", change.after, commit if further else None)
        except Rejection as rejection:
            if self._state.request.strategy == "repair" and rejection.result:  # it builds on whatever it wrote
                rejection.foothold = commit
            await self.reject(candidate, rejection, head)
        else:
            await self._record_passed([(candidate, fixed)])

    async def _reject_empty(self, candidate: Candidate) -> None:
        """An agent that undoes its edits has a new commit, though it changed nothing."""
        submitted = candidate.submitted

        def events() -> list[Payload]:
            rejected = CandidateRejected(candidate_id=candidate.id, reason="no_gain", detail="it changes no file")
            if not (submitted.conversation and submitted.caveat and self._state.tasks[candidate.task_id].open):
                return [rejected]
            return [rejected, *self._work.progress.leaving(submitted.conversation, candidate.task_id, submitted.caveat)]

        await self._colony.decide(lambda: [] if self._is_gone(candidate) else events(), cause=candidate.latest)

    async def _try_agents(self, candidate: Candidate, head: Head) -> int:
        """It leaves no foothold, since its conversation goes on from where it is."""
        await refuse_fakes(self._colony, self._project, candidate.submitted.commit)
        await refuse_strays(self._colony, self._project, candidate.submitted.commit)
        return (await self.judge.judge(candidate, head, await self.apply(candidate, head.commit))).gain

    async def _guard(self, candidate: Candidate) -> None:
        guard = await self._project.guard()
        if objection := guard.objection(await self._project.diff(candidate.submitted.base, candidate.submitted.commit)):
            raise Rejection("guarded", objection)
        await refuse_fakes(self._colony, self._project, candidate.submitted.commit)

    async def _record_passed(self, counts: list[tuple[Candidate, int]]) -> None:
        def passed() -> list[Payload]:
            return [
                CandidatePassed(candidate_id=one.id, fixed=fixed) for one, fixed in counts if not self._is_gone(one)
            ]

        def cause(event: Payload) -> int:
            assert isinstance(event, CandidatePassed)
            return self._work.candidates[event.candidate_id].latest

        await self._colony.decide(passed, cause=cause)

    def _task_tests(self, candidate: Candidate) -> list[str]:
        return self._state.tasks[candidate.task_id].tests

    def _is_gone(self, candidate: Candidate) -> bool:
        return candidate.id not in self._work.candidates
