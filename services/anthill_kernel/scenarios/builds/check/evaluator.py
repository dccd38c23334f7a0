"""Decides whether a commit is better than the head, by running the check. Reruns it to tell flaky from broken."""

import asyncio
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult
from anthill.events.build import FlakyFound, Score, TestsRevised, TestsWritten
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.scoring import Change, compare
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.state import BuildColony

# Below this, running only a task's tests saves too little to be worth a second run for the rest.
_QUICK_SECONDS = 2
_IDLE_SECONDS = 0.25
_STOPS_AT_A_FAILURE = re.compile(r"\s(-[qvs]*x[qvs]*|--exitfirst|--maxfail|-failfast)\b")

Reason = Literal["guarded", "conflict", "no_gain", "regression", "limit", "incomplete", "denied"]


class Rejection(Exception):
    def __init__(
        self, reason: Reason, detail: str, result: CheckResult | None = None, foothold: str | None = None
    ) -> None:
        super().__init__(detail)
        self.reason = reason
        self.result = result
        self.foothold = foothold


@dataclass(frozen=True)
class Head:
    """The head at one moment. It may move while a candidate is being judged against it."""

    commit: str
    result: CheckResult
    event: int


@dataclass(frozen=True)
class Mergeable:
    """A commit that has passed the full check, and may become the head."""

    commit: str
    result: CheckResult
    event: TestsWritten | TestsRevised | None = None
    draft: str | None = None
    """Code that the tester wrote unasked, on top of `commit`. It is the first candidate, and costs no call."""


class Evaluator:
    def __init__(self, colony: BuildColony, project: Project) -> None:
        self._colony = colony
        self._work = colony.work
        self._project = project

    async def head(self) -> Head:
        commit, name, event = self._work.head, self._work.score.result, self._work.head_event
        return Head(commit, await self._project.result(name), event)

    async def measure(
        self,
        head: Head,
        commit: str,
        own: Collection[str] = (),
        commands: list[str] | None = None,
        excused: Collection[str] = (),
    ) -> Change:
        """Raises `Rejection` if something that passed now fails. With `own`, a slow check runs only those tests."""
        only = self._narrowed(head.result, own)
        change = compare(head.result, await self._project.check(commit, only=only, commands=commands), only)
        if only and not change.fixed and not await self._fail_alike_alone(head, only):
            change = compare(head.result, await self._project.check(commit))
        if change.after.limit == "time" and not only and await self._is_past_a_failure(head, commit, change):
            change = compare(head.result, await self._project.check(commit, commands=commands, max_timeout=True))
        change.broken.difference_update(excused)
        if change.after.limit:
            raise Rejection("limit", f"its code ran into the sandbox's {change.after.limit} limit", change.after)
        if change.fixed and change.broken - set(self._work.flaky):
            change = await self._rerun_both(head, commit, change)
        if broken := sorted(change.broken - set(self._work.flaky)):
            raise Rejection(
                "regression", f"it broke {broken[0]}" + f" and {len(broken) - 1} more" * (len(broken) > 1), change.after
            )
        if change.after.failing and self._work.are_flaky(self._work.flaky):
            change.fixed.difference_update(self._work.flaky)  # a flaky pass is not a fix
        return change

    async def repeat_first_check(self) -> None:
        """Reruns the failing tests during the first turns, so that a flaky pass is not taken for a fix.

        It only fills idle time: it is skipped if a candidate has been submitted by then.
        """
        await asyncio.sleep(_IDLE_SECONDS)
        head = await self.head()
        if head.result.failing and not self._work.submitted:
            only = self._narrowed(head.result, head.result.failing)
            again = await self._project.check(head.commit, only=only, rerun=1)
            await self._record_flaky(head, again.passing & head.result.failing.keys())

    async def recheck(self) -> Score:
        """For a head on which only flaky tests fail: `verified` needs one run in which everything passes."""
        head = await self.head()
        after = compare(head.result, await self._project.check(head.commit, rerun=2 + self._work.rechecks)).after
        await self._record_flaky(head, after.failing.keys() & head.result.passing)
        return await self._project.score(after)

    async def got_further(self, head: Head, commit: str, after: CheckResult, own: Collection[str]) -> bool:
        """Whether a test that still fails now does so somewhere new: worth building on, though not merging."""
        old, new = await self._project.codebase(head.commit), await self._project.changed(head.commit, commit)
        guard = await self._project.guard()

        def places(codebase: Codebase, case: Case) -> set[str]:
            units = (codebase.at(frame) for frame in case.frames if not guard.protects(frame.path))
            return {f"{unit.path} {unit.name}" for unit in units if unit}

        def line(case: Case) -> int:
            return next((frame.line for frame in case.frames if guard.protects(frame.path)), 0)

        still = after.failing
        pairs = [(was, still[was.id]) for was in head.result.failures_of(own) if was.id in still]
        return any(
            was.id == WHOLE_CHECK
            or (was.unloaded and now.message != was.message)
            or line(now) > line(was) > 0
            or places(new, now) - places(old, was)
            for was, now in pairs
        )

    def _narrowed(self, result: CheckResult, tests: Collection[str]) -> Collection[str]:
        failing = result.failures_of(tests)
        slow = result.seconds > _QUICK_SECONDS and len(self._work.commands) == 1
        plain = all(case.id != WHOLE_CHECK and not case.unloaded for case in failing)
        return [case.id for case in failing] if slow and plain else []

    async def _is_past_a_failure(self, head: Head, commit: str, late: Change) -> bool:
        """A check that stopped at a failure, as in `pytest -x` or `a && b`, has yet to show how long the rest takes."""
        failing = head.result.failing.keys()
        if any(map(_STOPS_AT_A_FAILURE.search, self._work.commands)) and not late.after.passing:  # it left no report
            return bool((await self._project.check(commit, only=failing)).passing & failing)
        return bool(late.after.passing & failing) and not late.broken

    async def _fail_alike_alone(self, head: Head, tests: Collection[str]) -> bool:
        """Whether these tests fail in the same place when run without the tests before them."""
        alone = (await self._project.check(head.commit, only=tests)).failing
        return all(case.id in alone and alone[case.id].frames == case.frames for case in head.result.failures_of(tests))

    async def _rerun_both(self, head: Head, commit: str, change: Change) -> Change:
        on_commit, on_head = await asyncio.gather(
            *(self._project.check(tree, rerun=1) for tree in (commit, head.commit))
        )
        await self._record_flaky(head, change.broken & (on_commit.passing | on_head.failing.keys()))
        again = compare(head.result, on_commit)
        return again if len(again.after.failing) < len(change.after.failing) else change

    async def _record_flaky(self, head: Head, tests: set[str]) -> None:
        """Records new flaky tests. The event's cause is the result that a rerun contradicted."""
        if new := sorted(tests - set(self._work.flaky)):
            await self._colony.record(FlakyFound(tests=new), cause=head.event)
