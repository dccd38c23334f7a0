"""Scores an agent's work that changes the user's tests or check, which then no longer run as the user wrote them."""

import asyncio
from dataclasses import replace

from anthill.contracts.guardians.checks import WHOLE_CHECK, CheckResult
from anthill_kernel.scenarios.builds.check.evaluator import HELPED, Evaluator, Head
from anthill_kernel.scenarios.builds.check.guards.alterations import Alterations
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection, named
from anthill_kernel.scenarios.builds.check.scoring import Change


async def measure_rewritten(
    project: Project, evaluator: Evaluator, head: Head, commit: str, altered: Alterations, flaky: set[str]
) -> tuple[Change, set[str]]:
    """The user's tests as the work has them, and those that passed and no longer pass or run as they were written.

    A test that passed may be changed or dropped. One that failed must still run, and pass by the program alone.
    """
    before = head.result
    alone, whole = await asyncio.gather(
        project.check(await evaluator.parts.program_alone(commit)), project.check(commit)
    )
    users = {case.id for case in before.cases} | _tests(alone)
    ran = {case.id for case in whole.cases if case.status != "skipped"}
    # After a new failure, tests may be missing because the run never reached them.
    is_sound = not whole.limit and whole.failing.keys() <= before.failing.keys() | flaky
    gone = (before.passing - ran) if is_sound else set()
    if is_sound and (hidden := (before.failing.keys() & _tests(before)) - ran):
        raise Rejection(
            "guarded", f"these tests failed at the start, and may not be removed or skipped: {named(hidden)}"
        )
    kept = replace(head, result=_only(before, users - gone))
    change = await evaluator.measure(kept, commit, program=commit)
    if failing := change.after.failing.keys() - users - flaky:
        raise Rejection("incomplete", f"these fail on your code: {named(failing)}", change.after)
    unfixed = (case for case in alone.failing.values() if not case.unloaded or case.id in before.failing)
    helped = {case.id for case in unfixed} - {WHOLE_CHECK} - before.passing - change.after.failing.keys() - flaky
    if helped and not (altered.check and altered.asked_for):
        raise Rejection("guarded", HELPED.format(named(helped)), alone)
    dropped = gone | (before.passing - alone.passing - flaky - {WHOLE_CHECK})
    return replace(change, after=_only(change.after, users - gone)), dropped


def _tests(result: CheckResult) -> set[str]:
    return {case.id for case in result.cases if case.id != WHOLE_CHECK and not case.unloaded}


def _only(result: CheckResult, tests: set[str]) -> CheckResult:
    return result.model_copy(update={"cases": [case for case in result.cases if case.id in tests]})
