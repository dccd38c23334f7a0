"""What `anthill check` found, and its text form."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import Failure
from anthill.selection.wire import LeftOut
from anthill_cli.check.comparison import Counts, Difference
from anthill_cli.client.report import check_row, print_rows
from anthill_cli.terminal import printable, say

_SHOWN_DIFFERENCES, _SHOWN_LINES = 20, 6


class Verdict(Wire):
    status: Literal["same", "different", "started", "failed"]
    """`started` if it ran inside only, and `failed` if it could not start there."""
    check: str | None
    check_source: str | None
    """Where it comes from, unless it was typed."""
    passed_over: list[str]
    """Each command that was found, tried and not taken, and why."""
    inside: Counts | None
    outside: Counts | None
    outside_reason: str
    """Why it was run outside, or was not."""
    differences: list[Difference]
    changed_ids: int
    """How many tests had another id outside, such as one that holds the time. That is no difference."""
    failing: list[Difference]
    """What failed inside, if there is nothing to compare it with."""
    failure: Failure | None
    cause: str | None
    """The failure's likely cause."""
    left_out: list[LeftOut]


def show(verdict: Verdict) -> None:
    if verdict.failure:
        first, *rest = verdict.failure.detail.splitlines()
        for line in (f"anthill: {first}", *rest):
            say(line, "red")
    listed = verdict.differences or verdict.failing
    for difference in listed[:_SHOWN_DIFFERENCES]:
        _show_difference(difference)
    if (more := len(listed) - _SHOWN_DIFFERENCES) > 0:
        print(f"\nand {more:,} more, which --json lists")
    print_rows(
        {
            "Check": check_row(verdict.check, verdict.check_source),
            "Tried": verdict.passed_over,
            "Inside": [_counts(verdict.inside) if verdict.inside else "It cannot start."],
            "Outside": [*([_counts(verdict.outside)] if verdict.outside else []), verdict.outside_reason],
            "Cause": [verdict.cause] if verdict.cause else [],
            "Result": [_summary(verdict)],
        }
    )


def _show_difference(difference: Difference) -> None:
    outside = f", {difference.outside} outside" if difference.outside else ""
    print(f"\n{printable(difference.test)}: {difference.inside} inside{outside}")
    lines = [line for line in difference.message.splitlines() if line.strip()]
    if len(lines) > _SHOWN_LINES:  # some runners put the error first, and some last
        lines = [*lines[: _SHOWN_LINES // 2], "...", *lines[-_SHOWN_LINES // 2 :]]
    for line in lines:
        print(f"  | {printable(line)}")
    if difference.cause:
        print(f"  Likely cause: {printable(difference.cause)}")


def _counts(counts: Counts) -> str:
    tests = "no report of single tests"
    if counts.passed or counts.failed or counts.skipped:
        tests = f"{counts.passed:,} passed, {counts.failed:,} failed, {counts.skipped:,} skipped"
    end = f"stopped at the {counts.limit} limit" if counts.limit else f"exit code {counts.exit_code}"
    return f"{tests}; {end}; {counts.seconds:.1f} s"


def _summary(verdict: Verdict) -> str:
    count = len(verdict.differences)
    return {
        "same": "The same inside as outside.",
        "different": f"{count:,} difference{'s' * (count != 1)}.",
        "started": "The check starts in the sandbox.",
        "failed": "A run would end before its first model call.",
    }[verdict.status]
