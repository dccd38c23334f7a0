"""Judges an agent's work against the user's files, by three runs.

Those are the user's tests on its program, its new tests on the old code, and the whole check on the result.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cachetools import LRUCache

from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.kernel.evidence import Evidence
from anthill.events.build import GoalJudged, Score
from anthill_kernel.scenarios.builds.check.evaluator import Evaluator, Head, Mergeable
from anthill_kernel.scenarios.builds.check.guards.alterations import Alterations
from anthill_kernel.scenarios.builds.check.guards.manifests import unsettled
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection, named
from anthill_kernel.scenarios.builds.check.rewritten import measure_rewritten
from anthill_kernel.scenarios.builds.check.scoring import Change
from anthill_kernel.scenarios.builds.gate.new_tests import NewTests, Proof
from anthill_kernel.scenarios.builds.goal import reading
from anthill_kernel.scenarios.builds.goal.verdict import UNFINISHED
from anthill_kernel.scenarios.builds.locate.paths import is_code
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate

_UNLESS_UNRELATED = (
    "If they have nothing to do with the goal, leave them, and submit again with a `caveat` that says so"
)
_UNLESS_UNTESTABLE = "If no test can, as for a refactoring, submit again with a `caveat` that says so"
_UNDOES = (
    "it undoes merged work: tests showed that the goal was met, and now none does. Restore that work and its tests, "
    "or if they must go, submit again with a `caveat` that says why"
)
_NEEDLESS = (
    "it changes the user's tests or check, besides adding to them, and their tests do not need that: {}. Undo it "
    "(`git checkout HEAD -- PATH` restores a file), or if the goal needs it, submit again with a `caveat` that says why"
)


@dataclass(frozen=True)
class Judgement:
    mergeable: Mergeable
    gain: int
    """How many tests it fixes, or else how many of its own prove the goal."""


class Judge:
    def __init__(self, colony: BuildColony, project: Project, evaluator: Evaluator) -> None:
        self._work = colony.work
        self._approvals = colony.folds.approvals
        self._goal = colony.state.request.task
        self._project = project
        self._evaluator = evaluator
        self._parts = evaluator.parts
        self._new_tests = NewTests(colony, project, evaluator.parts)
        self._judged = LRUCache[tuple[str, int], Judgement](8)
        """A candidate is usually merged onto the head that it was tried on."""

    async def judge(self, candidate: Candidate, head: Head, commit: str) -> Judgement:
        """Raises `Rejection`, with what the agent is told."""
        if (key := (candidate.id, head.event)) not in self._judged:
            self._judged[key] = await self._judge(candidate, head, commit)
        return self._judged[key]

    async def judge_quick(self, commit: str, score: Score) -> list[GoalJudged]:
        """Once a quick build's tests pass, code at least sees what the goal asks for and is not there."""
        work = self._work
        if work.needs_tests or commit == work.base or set(score.failing).difference(work.unrelated, work.flaky):
            return []
        evidence = Evidence(undone=await self._undone(commit), unsettled=await self._unsettled(commit))
        judged = GoalJudged(shown_by="own_tests" if work.written else "check", evidence=evidence)
        return [judged] if evidence.undone or evidence.unsettled or work.progress.judged else []

    async def _undone(self, commit: str) -> list[str]:
        """The parts of the goal that code can see are missing."""
        project, base = self._project, self._work.base
        before, after = await project.codebase(base), await project.changed(base, commit)
        return await asyncio.to_thread(reading.undone, self._goal, before, after, await project.diff(base, commit))

    async def _unsettled(self, commit: str) -> list[str]:
        project, base, done = self._project, self._work.base, self._approvals
        diff, paths = await project.diff(base, commit), (await project.codebase(base)).paths
        return await asyncio.to_thread(unsettled, diff, paths, done.installed, done.lock_blobs)

    async def _judge(self, candidate: Candidate, head: Head, commit: str) -> Judgement:
        work, submitted = self._work, candidate.submitted
        assert work.first_check
        altered = await self._parts.enforce_guard(commit)
        first = await self._project.result(work.first_check.score.result)
        program, others = await self._parts.split(commit)
        if not (program or others):
            raise Rejection("no_gain", "it changes no file")
        is_code_changed = _has_code(program)
        caveat = submitted.caveat or (work.progress.caveat if work.has_result else "")
        alone = None if altered else await self._parts.program_alone(commit)
        change, dropped = await self._measure(_with_dropped(head, first), commit, alone, altered, caveat)
        after, aside = change.after, {*work.unrelated, *work.flaky}
        fixed, owed = change.fixed.difference(work.unrelated), after.failing.keys() - aside
        is_shown = bool(first.failing.keys() - aside - after.failing.keys()) or bool(fixed and not work.needs_tests)
        may_leave = bool(caveat) and (is_shown or not reading.asks_for_the_check(self._goal))
        if owed and not fixed and not may_leave:
            raise self._still_failing(owed, after)
        proof = await self._new_tests.run(commit, first, after, on_old_code=not is_shown)
        # A weak model gives a caveat for anything, so it must first have been shown that the failures remain.
        may_leave &= bool(proof.proving) or not is_code_changed or self._was_answered(candidate)
        if owed and not fixed and not may_leave:
            raise self._still_failing(owed, after)
        if not (is_shown or proof.proving):
            self._require_a_reason(candidate, proof, is_excused=bool(caveat or dropped or not is_code_changed))
        elif not (altered or owed):  # the tests now leave nothing for an earlier caveat to explain
            caveat = submitted.caveat
        is_excused = dropped or altered.asked_for or caveat or submitted.is_unfinished
        if altered and is_code_changed and not (is_excused or await self._needs_alterations(commit, after, proof)):
            raise Rejection("guarded", _NEEDLESS.format(named([*altered.tests, *altered.check])))
        undone = [] if owed and not may_leave else await self._undone(commit)
        evidence = Evidence(
            new_tests=sorted(proof.new),
            proving=sorted(proof.proving),
            changed_tests=altered.tests,
            dropped_tests=sorted(dropped),
            changed_check=altered.check,
            dependencies=altered.dependencies,
            unsettled=await self._unsettled(commit) if altered or altered.dependencies else [],
            undone=undone + [UNFINISHED] * (submitted.is_unfinished and not is_shown),
            caveat=caveat,
        )
        judged = GoalJudged(
            shown_by="check" if is_shown else "own_tests" if proof.proving else None,
            evidence=evidence,
            program=alone,
            leaves_failures=bool(owed) and may_leave,
        )
        return Judgement(Mergeable(commit, after, judged), len(fixed) if owed else len(fixed or proof.proving))

    async def _measure(
        self, head: Head, commit: str, program: str | None, altered: Alterations, caveat: str
    ) -> tuple[Change, set[str]]:
        """The user's tests, and those of them that the work dropped."""
        if not head.result.cases:
            return Change(head.result, set(), set()), set()
        flaky, dropped = set(self._work.flaky), set[str]()
        if altered:
            change, dropped = await measure_rewritten(self._project, self._evaluator, head, commit, altered, flaky)
        else:
            own = () if caveat or self._work.needs_tests else self._work.owed
            change = await self._evaluator.measure(head, commit, own, program=program)
        # A fix may reveal further failures. Otherwise they are the work's own, as when a linter now objects.
        new = change.after.failing.keys() - head.result.failing.keys() - set(self._work.flaky)
        if new and not change.fixed:
            raise Rejection("regression", f"it broke {named(new)}", change.after)
        return change, dropped

    def _require_a_reason(self, candidate: Candidate, proof: Proof, *, is_excused: bool) -> None:
        """For work that no test shows."""
        submitted, earlier = candidate.submitted, self._work.progress.judged
        if submitted.is_unfinished:
            raise Rejection("incomplete", "it was stopped before any test showed that its work is right")
        if earlier and earlier.shown_by and not submitted.caveat:
            raise Rejection("regression", _UNDOES)
        if not is_excused:
            raise Rejection("incomplete", f"{proof.lack}. {_UNLESS_UNTESTABLE}")

    async def _needs_alterations(self, commit: str, after: CheckResult, proof: Proof) -> bool:
        """Whether a changed test proves the goal, or the check fails without the changes, as a linter of tests does."""
        alone = await self._project.check(await self._parts.program_alone(commit))
        return bool(proof.proving - proof.new or alone.failing.keys() - after.failing.keys())

    def _still_failing(self, owed: set[str], after: CheckResult) -> Rejection:
        way_out = "" if reading.asks_for_the_check(self._goal) else f". {_UNLESS_UNRELATED}"
        return Rejection("no_gain", f"its tests still fail: {named(owed)}{way_out}", after)

    def _was_answered(self, candidate: Candidate) -> bool:
        one = self._work.conversations.by_id.get(candidate.submitted.conversation or "")
        return bool(one and one.turn.continues)


def _with_dropped(head: Head, first: CheckResult) -> Head:
    """Each judgement starts from the user's tests, whatever an earlier merge did to them."""
    known = {case.id for case in head.result.cases}
    dropped = [case for case in first.cases if case.status == "passed" and case.id not in known]
    return replace(head, result=head.result.model_copy(update={"cases": [*head.result.cases, *dropped]}))


def _has_code(program: Sequence[FileDiff]) -> bool:
    """Whether a test could tell the change: one to documents, or one that only deletes files, is not asked for any."""
    return any(file.new and not file.renamed_from and is_code(file.path) for file in program)
