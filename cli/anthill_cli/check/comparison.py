"""Compares a check's results inside and outside the sandbox, test by test."""

from collections import Counter
from collections.abc import Callable
from typing import Literal, Self

from anthill.base.wire import Wire
from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult, Limit
from anthill.contracts.guardians.identity import with_ids_of

Status = Literal["passed", "failed", "skipped", "missing"]


class Counts(Wire):
    """Of real tests: a check that reports only its exit code has none."""

    passed: int
    failed: int
    skipped: int
    exit_code: int
    limit: Limit | None
    seconds: float
    runners: list[str]
    output: str

    @classmethod
    def of(cls, result: CheckResult) -> Self:
        counts = Counter(case.status for case in _tests(result).values())
        kept = result.model_dump(include={"exit_code", "limit", "seconds", "runners", "output"})
        return cls(passed=counts["passed"], failed=counts["failed"], skipped=counts["skipped"], **kept)


class Difference(Wire):
    test: str
    inside: Status
    outside: Status | None
    """Null if the check did not run there."""
    message: str
    """From inside, or from outside for a test that fails only there."""
    cause: str | None


def differences(inside: CheckResult, outside: CheckResult, cause_of: Callable[[str], str | None]) -> list[Difference]:
    """Failures inside come first, since they often explain the tests that are missing."""
    ours, theirs = _tests(inside), _tests(with_ids_of(inside, outside))
    found = [
        _difference(test, ours.get(test), theirs.get(test), cause_of)
        for test in ours | theirs
        if _status(ours.get(test)) != _status(theirs.get(test))
    ]
    whole_inside, whole_outside = _whole(inside), _whole(outside)
    is_explained = any("failed" in (one.inside, one.outside) for one in found)
    if inside.limit or outside.limit or (whole_inside.status != whole_outside.status and not is_explained):
        found.insert(0, _difference(WHOLE_CHECK, whole_inside, whole_outside, cause_of))
    return sorted(found, key=lambda one: one.inside != "failed")


def failures(inside: CheckResult, cause_of: Callable[[str], str | None]) -> list[Difference]:
    """For a check that did not run outside."""
    return [
        Difference(test=case.id, inside="failed", outside=None, message=case.message, cause=cause_of(case.message))
        for case in inside.failing.values()
    ]


def _difference(
    test: str, inside: Case | None, outside: Case | None, cause_of: Callable[[str], str | None]
) -> Difference:
    message = inside.message if inside and inside.status != "passed" else ""
    return Difference(
        test=test,
        inside=_status(inside),
        outside=_status(outside),
        message=message or (outside.message if outside and outside.status == "failed" else ""),
        cause=cause_of(message) if message else None,
    )


def _tests(result: CheckResult) -> dict[str, Case]:
    return {case.id: case for case in result.cases if case.id != WHOLE_CHECK}


def _whole(result: CheckResult) -> Case:
    failed = result.exit_code or result.limit
    return Case(id=WHOLE_CHECK, status="failed" if failed else "passed", message=result.output)


def _status(case: Case | None) -> Status:
    return case.status if case else "missing"
