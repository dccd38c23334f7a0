"""Compares two check results to find the fixed and broken tests. A test that vanishes counts as failed."""

from collections.abc import Collection
from dataclasses import dataclass

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult
from anthill.contracts.guardians.identity import with_ids_of
from anthill_kernel.scenarios.builds.locate.paths import is_test_path

DID_NOT_RUN = "The test is missing from the report: it was removed, or the run ended before it."
_ONLY_IN_THE_WHOLE = "It passes on the program alone, and fails with the changes to test files."


@dataclass(frozen=True)
class Change:
    after: CheckResult
    fixed: set[str]
    broken: set[str]


def compare(before: CheckResult, result: CheckResult, only: Collection[str] = ()) -> Change:
    """`only` lists the tests that were asked for, if not all were."""
    result = with_ids_of(before, result)
    known = {case.id: case for case in before.cases}
    reported = {case.id: _fail_if_skipped(case, known.get(case.id)) for case in result.cases}
    revealed = any(case.id not in known and case.status != "skipped" and _is_a_test(case) for case in result.cases)
    for old in before.cases:
        asked_for = not only or old.id in only
        if old.id not in reported and asked_for and not _may_vanish(old, result, revealed):
            reported[old.id] = Case(
                id=old.id, status="failed", path=old.path, unloaded=old.unloaded, message=_missing_message(result)
            )
    after = result.model_copy(update={"cases": list(reported.values())})
    judged = {case_id for case_id in known if not only or case_id in only}
    fixed = (before.failing.keys() & judged) - after.failing.keys()
    if WHOLE_CHECK in after.failing and not after.passing - before.passing and not revealed:
        fixed.clear()  # the command fails differently, which is no gain
    return Change(after, fixed, before.passing & after.failing.keys())


def combine(results: list[CheckResult]) -> CheckResult:
    """Several commands as one check. A test that any of them failed has failed."""
    cases: dict[str, Case] = {}
    for case in (case for result in results for case in result.cases):
        if case.id not in cases or cases[case.id].status != "failed":
            cases[case.id] = case
    worst = max(results, key=lambda result: (result.limit is not None, result.exit_code != 0))
    passing_calls = dict(call for result in results for call in result.passing_calls)
    return worst.model_copy(update={"cases": list(cases.values()), "passing_calls": list(passing_calls.items())})


def in_both(alone: CheckResult, whole: CheckResult) -> CheckResult:
    """The tests of `alone`, where a pass counts only if it is one in `whole` too, which has more tests."""
    failing = compare(alone, whole).after.failing
    cases = [
        failing[case.id].model_copy(update={"message": f"{_ONLY_IN_THE_WHOLE}\n{failing[case.id].message}"})
        if case.status == "passed" and case.id in failing
        else case
        for case in alone.cases
    ]
    limit, seconds = alone.limit or whole.limit, max(alone.seconds, whole.seconds)
    return alone.model_copy(update={"cases": cases, "limit": limit, "seconds": seconds})


def _may_vanish(old: Case, result: CheckResult, revealed: bool) -> bool:
    """Only a skipped test, or a placeholder for tests that had not run yet, may be missing from a result."""
    if old.id == WHOLE_CHECK or old.status == "skipped":
        return True
    if old.unloaded:
        ran_through = any(map(_is_a_test, result.cases)) and WHOLE_CHECK not in result.failing
        expects_tests = old.id.endswith(".py") and is_test_path(old.id) and "deselected" not in result.output
        return revealed or (ran_through and not expects_tests)
    return old.status == "failed" and any(case.id.startswith((f"{old.id} > ", f"{old.id}/")) for case in result.cases)


def _is_a_test(case: Case) -> bool:
    return case.id != WHOLE_CHECK and not case.unloaded


def _fail_if_skipped(case: Case, old: Case | None) -> Case:
    """A skip counts as a failure, unless the test was always skipped or its own file says to skip it."""
    if case.status != "skipped" or (old and old.status == "skipped"):
        return case
    if old is None and all(is_test_path(frame.path) for frame in case.frames):
        return case
    return case.model_copy(
        update={"status": "failed", "message": f"The test was skipped, but must run. {case.message}"}
    )


def _missing_message(result: CheckResult) -> str:
    return f"{DID_NOT_RUN}\n{result.output[-600:]}"
