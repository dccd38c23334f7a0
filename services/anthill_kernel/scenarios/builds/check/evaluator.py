"""Decides whether a commit is better than the head, by running the check. Reruns it to tell flaky from broken."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial, reduce

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult
from anthill.events.build import FlakyFound, GoalJudged, Score, TestsRevised, TestsWritten
from anthill_kernel.scenarios.builds.check.affected import affected
from anthill_kernel.scenarios.builds.check.parts import Parts
from anthill_kernel.scenarios.builds.check.project import QUICK_SECONDS, Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection, named
from anthill_kernel.scenarios.builds.check.scoring import Change, compare, in_both
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.state import BuildColony

_IDLE_SECONDS = 0.25
HELPED = (
    "these tests of the user's pass only with your changes to test files: {}. They must pass on your program alone, "
    "so move what they need into the program, and patch nothing from a test"
)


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
    event: TestsWritten | TestsRevised | GoalJudged | None = None
    draft: str | None = None
    """Code that the tester wrote unasked, on top of `commit`. It is the first candidate, and costs no call."""


class Evaluator:
    def __init__(self, colony: BuildColony, project: Project) -> None:
        self._colony = colony
        self._work = colony.work
        self._project = project
        self.parts = Parts(colony, project)
        self._narrowing_pays = True

    async def head(self) -> Head:
        commit, name, event = self._work.head, self._work.score.result, self._work.head_event
        return Head(commit, await self._project.result(name), event)

    async def measure(
        self,
        head: Head,
        commit: str,
        own: Collection[str] | None = None,
        commands: list[str] | None = None,
        excused: Collection[str] = (),
        *,
        program: str | None = None,
    ) -> Change:
        """Raises `Rejection` if something that passed now fails.

        With `own`, this is a trial: a slow check first runs only those tests, and the ones that the commit can affect.
        An agent's work has a `program`, on which the user's tests must pass too: its own tests could patch it.
        """
        change = None if own is None else await self._trial(head, program or commit, own)
        # Only the whole check runs an agent's new tests, or shows that a goal with no failing test is met.
        if change is None or not own or (change.fixed and program):
            change = await self._in_full(head, commit, program, commands, excused)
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
            again = await self._part(head, head.commit, only, rerun=1)
            await self._record_flaky(head, again.passing & head.result.failing.keys())

    async def recheck(self) -> Score:
        """For a head on which only flaky tests fail: `verified` needs one run in which everything passes."""
        head = await self.head()
        after = compare(head.result, await self._rerun_head(head, 2 + self._work.rechecks)).after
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

    async def _trial(self, head: Head, program: str, own: Collection[str]) -> Change | None:
        """None if a part of the check cannot tell."""
        failing = self._narrowed(head.result, own)
        if not self._narrowing_pays or not (failing or (self._is_slow(head.result) and not own)):
            return None
        old, new = await self._project.codebase(head.commit), await self._project.changed(head.commit, program)
        changed = [file for path, file in new.files.items() if file is not old.files.get(path)]
        if not (only := await asyncio.to_thread(affected, old, changed, head.result, failing)):
            return None
        change = compare(head.result, await self._part(head, program, only), only)
        _require_no_limit(change)
        if failing and not change.fixed and not await self._fail_alike_alone(head, failing):
            return None
        for commit, rerun in ((head.commit, 0), (program, 1)):
            if not change.broken - set(self._work.flaky) or (rerun and failing and not change.fixed):
                break
            again = await self._project.check(commit, only=only, rerun=rerun)
            # They need the tests before them, or are flaky.
            if change.broken - again.passing if commit == head.commit else change.broken & again.passing:
                return None
        self._require_nothing_broken(change)
        return change

    async def _part(self, head: Head, commit: str, only: Collection[str], rerun: int = 0) -> CheckResult:
        """A runner that cannot be narrowed runs everything, and would then do so twice for each merge."""
        result = await self._project.check(commit, only=only, rerun=rerun)
        if len(result.cases) >= len(head.result.cases) > len(only) > 0:
            self._narrowing_pays = False
        return result

    async def _in_full(
        self, head: Head, commit: str, program: str | None, commands: list[str] | None, excused: Collection[str]
    ) -> Change:
        check = partial(self._check, commit, program or commit, commands)
        change = compare(head.result, await check())
        if change.after.limit == "time" and _is_past_a_failure(head, change):
            change = compare(head.result, await check(max_timeout=True))
        change.broken.difference_update(excused)
        _require_no_limit(change)
        if (change.fixed or program) and change.broken - set(self._work.flaky):
            change = await self._rerun_both(head, commit, program or commit, change)
        self._require_nothing_broken(change)
        return change

    def _require_nothing_broken(self, change: Change) -> None:
        if broken := sorted(change.broken - set(self._work.flaky)):
            raise Rejection(
                "regression", f"it broke {broken[0]}" + f" and {len(broken) - 1} more" * (len(broken) > 1), change.after
            )

    async def _check(
        self, commit: str, program: str, commands: list[str] | None = None, *, rerun: int = 0, max_timeout: bool = False
    ) -> CheckResult:
        """The result of the user's tests alone. Raises `Rejection` if new tests fail, or make the user's pass."""
        check = partial(self._project.check, commands=commands, max_timeout=max_timeout)

        async def run(rerun: int) -> tuple[CheckResult, CheckResult]:
            alone, whole = await asyncio.gather(check(program, rerun=rerun), check(commit, rerun=rerun))
            return alone, compare(alone, whole).after

        if program == commit:
            return await check(commit, rerun=rerun)
        alone, whole = await run(rerun)
        if alone.limit or whole.limit:
            return in_both(alone, whole)
        if failing := whole.failing.keys() - {case.id for case in alone.cases}:
            raise Rejection("incomplete", f"the tests that were added do not all pass: {named(failing)}", whole)
        if helped := alone.failing.keys() - whole.failing.keys() - set(self._work.flaky):
            again = await run(rerun + 1)  # they may only be flaky
            if helped := helped & again[0].failing.keys() - again[1].failing.keys():
                raise Rejection("guarded", HELPED.format(named(helped)), alone)
        return in_both(alone, whole)

    async def _rerun_head(self, head: Head, rerun: int) -> CheckResult:
        judged = self._work.progress.judged
        commits = dict.fromkeys([(judged and judged.program) or head.commit, head.commit])
        return reduce(in_both, await asyncio.gather(*(self._project.check(one, rerun=rerun) for one in commits)))

    def _narrowed(self, result: CheckResult, tests: Collection[str]) -> Collection[str]:
        failing = result.failures_of(tests)
        plain = all(case.id != WHOLE_CHECK and not case.unloaded for case in failing)
        return [case.id for case in failing] if plain and self._is_slow(result) else []

    def _is_slow(self, result: CheckResult) -> bool:
        return result.seconds > QUICK_SECONDS and len(self._work.commands) == 1

    async def _fail_alike_alone(self, head: Head, tests: Collection[str]) -> bool:
        """Whether these tests fail in the same place when run without the tests before them."""
        alone = (await self._project.check(head.commit, only=tests)).failing
        return all(case.id in alone and alone[case.id].frames == case.frames for case in head.result.failures_of(tests))

    async def _rerun_both(self, head: Head, commit: str, program: str, change: Change) -> Change:
        on_commit, on_head = await asyncio.gather(self._check(commit, program, rerun=1), self._rerun_head(head, 1))
        await self._record_flaky(head, change.broken & (on_commit.passing | on_head.failing.keys()))
        again = compare(head.result, on_commit)
        return again if len(again.after.failing) < len(change.after.failing) else change

    async def _record_flaky(self, head: Head, tests: set[str]) -> None:
        """Records new flaky tests. The event's cause is the result that a rerun contradicted."""
        if new := sorted(tests - set(self._work.flaky)):
            await self._colony.record(FlakyFound(tests=new), cause=head.event)


def _require_no_limit(change: Change) -> None:
    if change.after.limit:
        raise Rejection("limit", f"its code ran into the sandbox's {change.after.limit} limit", change.after)


def _is_past_a_failure(head: Head, late: Change) -> bool:
    """A check that stopped at a failure, as in `a && b`, has yet to show how long the rest takes."""
    return bool(late.after.passing & head.result.failing.keys()) and not late.broken
