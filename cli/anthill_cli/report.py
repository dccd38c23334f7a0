"""The last thing that a run prints, for people or as JSON."""

import json

from anthill.colonies import ColonyResult
from anthill.errors import AnthillError
from anthill.models import dollars
from anthill_cli.project import Delivered
from anthill_cli.terminal import printable, say

_LISTED = 15


def show(result: ColonyResult, delivered: Delivered, *, as_json: bool) -> None:
    if result.failure:
        say(f"anthill: {result.failure.detail}", "red")
    if as_json:
        places = {"branch": delivered.branch, "path": delivered.folder, "patch": delivered.patch}
        print(json.dumps(result.model_dump(mode="json") | places, default=str))
        return
    if result.failure and not result.model_calls:
        return
    estimated = f" ({result.estimated_tokens:,} of them estimated)" * bool(result.estimated_tokens)
    calls = f"{result.model_calls} model call" + "s" * (result.model_calls != 1)
    rows = {
        "Status": [result.status if result.failure else f"{result.status}. {result.summary}"],
        "Branch": [f"{delivered.branch} in {delivered.folder}"] if delivered.branch else [],
        "Patch": [str(delivered.patch)] if delivered.patch else [],
        "Changes": [f"{change.path} +{change.added} -{change.removed}" for change in result.diff_stat] or ["none"],
        "Checks": [f"{result.passing} passing, {len(result.failing)} failing"],
        "Failing": result.failing,
        "Flaky": result.flaky,
        "Cost": [f"{result.tokens:,} tokens{estimated}, {_money(result)}{calls}, {result.seconds:.1f} s"],
        "Next": [delivered.next_step] if result.files else [],
    }
    print_rows(rows)


def print_rows(rows: dict[str, list[str]]) -> None:
    """A label with no lines is left out."""
    print()
    for label, lines in rows.items():
        listed = lines if len(lines) <= _LISTED else [*lines[:_LISTED], f"and {len(lines) - _LISTED} more"]
        for number, line in enumerate(listed):
            print(f"{'' if number else label:<9}{printable(line)}")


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
