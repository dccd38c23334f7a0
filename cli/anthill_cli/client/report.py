"""Prints which files a run sends, and its final report as text or JSON."""

import json

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import ColonyResult
from anthill.contracts.turn.models import dollars
from anthill.selection.wire import Selection
from anthill_cli.client.project import Delivered
from anthill_cli.terminal import printable, say

_LISTED = 15


def announce(selection: Selection) -> None:
    """Lists uncommitted, ignored and left-out files, before anything is sent."""
    if selection.uncommitted:
        say(f"Taking uncommitted changes: {', '.join(few(selection.uncommitted, selection.uncommitted_count))}")
    if selection.overlay:
        say(f"Taking, never to be committed: {', '.join(few(selection.overlay))}")
    for line in few([*map(str, selection.left_out)]):
        say(f"Left out: {line}", "yellow")
    if any(one.kind in ("secret", "edits") for one in selection.left_out):
        say("If a file holds no secret, --include PATH sends it.")


def show(result: ColonyResult, delivered: Delivered, *, as_json: bool) -> None:
    if result.failure:
        say(f"anthill: {result.failure.detail}", "red")
    if as_json:
        places = {"branch": delivered.branch, "path": delivered.folder, "patch": delivered.patch}
        places |= {"commit": delivered.commit or result.commit}
        print(json.dumps(result.model_dump(mode="json") | places | {"next": delivered.next_step or None}, default=str))
        return
    if result.failure and not result.model_calls:
        return
    estimated = f" ({result.estimated_tokens:,} of them estimated)" * bool(result.estimated_tokens)
    calls = f"{result.model_calls} model call" + "s" * (result.model_calls != 1)
    headline, *evidence = result.summary.split("\n") if result.evidence else [result.summary]
    rows = {
        "Status": [result.status if result.failure else f"{result.status}. {headline}"],
        "Evidence": evidence,
        "Branch": [f"{delivered.branch} in {delivered.folder}"] if delivered.branch else [],
        "Patch": [str(delivered.patch)] if delivered.patch else [],
        "Changes": [change.in_a_line for change in result.diff_stat] or ["none"],
        "Carried": ["Includes the earlier work that it started from."] * (result.origin not in (None, result.base)),
        "Taken": [f"{path} (uncommitted)" for path in result.uncommitted],
        "Beside": [f"{path} (not committed)" for path in result.overlay],
        "Left out": [*map(str, result.left_out)],
        "Check": check_row(result.check, result.check_source),
        "Checks": [f"{result.passing} passing, {len(result.failing)} failing"],
        "Failing": result.failing,
        "Flaky": result.flaky,
        "Mode": [str(result.mode)] if result.mode else [],
        "Cost": [f"{result.tokens:,} tokens{estimated}, {_money(result)}{calls}, {result.seconds:.1f} s"],
        "Review": [delivered.review] if delivered.review else [],
        "Apply": [delivered.apply] if delivered.apply not in ("", delivered.next_step) else [],
        "Next": [delivered.next_step] if delivered.next_step else [],
    }
    print_rows(rows, Taken=result.uncommitted_count)


def check_row(check: str | None, source: str | None) -> list[str]:
    return [f"{check} (from {source})" if source else check] if check else []


def print_rows(rows: dict[str, list[str]], **totals: int) -> None:
    """A label with no lines is left out. One whose lines were cut short has their number in `totals`."""
    print()
    for label, lines in rows.items():
        for number, line in enumerate(few(lines, totals.get(label, 0))):
            print(f"{'' if number else label:<9}{printable(line)}")


def few(lines: list[str], total: int = 0, most: int = _LISTED) -> list[str]:
    more = max(total, len(lines)) - most
    return [*lines[:most], f"and {more:,} more"] if more > 0 else lines


def _money(result: ColonyResult) -> str:
    if not result.usd:
        return "price unknown, " * bool(result.unpriced_tokens)
    unknown = f" plus {result.unpriced_tokens:,} tokens at an unknown price" * bool(result.unpriced_tokens)
    return f"{dollars(result.usd)}{unknown}, "


def fail(error: AnthillError, *, as_json: bool, status: str = "failed") -> None:
    """For a run that ended without a colony's result."""
    say(f"anthill: {error}", "red")
    if as_json:
        nothing = {"colony_id": None, "status": status, "branch": None, "tokens": 0, "model_calls": 0}
        print(json.dumps(nothing | {"failure": {"code": error.code, "detail": str(error)}}))
