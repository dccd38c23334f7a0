"""Why the gate does not merge a candidate."""

from collections.abc import Iterable
from typing import Literal

from anthill.contracts.guardians.checks import CheckResult

_TESTS_NAMED = 10

Reason = Literal["guarded", "conflict", "no_gain", "regression", "limit", "incomplete", "denied"]


class Rejection(Exception):
    def __init__(
        self, reason: Reason, detail: str, result: CheckResult | None = None, foothold: str | None = None
    ) -> None:
        super().__init__(detail)
        self.reason = reason
        self.result = result
        self.foothold = foothold


def named(tests: Iterable[str]) -> str:
    names = sorted(tests)
    return ", ".join(names[:_TESTS_NAMED]) + f" and {len(names) - _TESTS_NAMED} more" * (len(names) > _TESTS_NAMED)
