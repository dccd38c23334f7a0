"""`anthill cost`: prints the kernel's cost report as tables."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from anthill.contracts.turn.models import Spend, dollars
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable

if TYPE_CHECKING:
    from anthill.contracts.kernel.costs import ColonyCost, CostReport

app = typer.Typer()

Row = tuple[str, Spend, str]


@app.command()
def cost(
    colony: Annotated[str | None, typer.Argument(help="One colony, with its projects. By default, all.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="The most colonies to list.")] = 20,
    as_json: Json = False,
) -> None:
    """Show spending by colony, caste, model and merged change. Totals are shown against their caps."""
    from anthill.contracts.kernel.costs import CostReport

    with reported(as_json=False), open_kernel(command_settings()) as kernel:
        costs = CostReport.model_validate_json(kernel.costs(colony, limit))
        if as_json:
            print(costs.model_dump_json(ensure_ascii=True))
        else:
            _show(costs)


def _show(report: "CostReport") -> None:
    totals = {f"Today ({report.date} UTC)": report.day, "The whole stack": report.stack}
    colonies = [(colony.colony_id, colony.spend, _about(colony)) for colony in report.colonies.items]
    tables: dict[str, list[Row]] = {
        "Total": [
            (name, total.spend, _caps(total.max_tokens, total.max_usd)) for name, total in totals.items() if total
        ],
        "Colony": colonies,
        "Caste": [(share.name or "none", share.spend, "") for share in report.castes],
        "Model": [(share.name or "none", share.spend, "") for share in report.models],
        "Change": [row for colony in report.colonies.items for row in _changes(colony)],
    }
    if report.operator and report.operator.model_calls:
        tables["Total"].append(("Your own calls", report.operator, "part of the whole stack's"))
    _print(tables)
    if left_out := report.colonies.total - len(report.colonies.items):
        print(f"Colonies not listed: {left_out}. Name one, or raise --limit.")
    spend = report.stack.spend if report.stack else report.spend
    if unpriced := spend.unpriced_tokens:
        print(f"The price of {unpriced:,} tokens is unknown. Give their models a price in the models file.")
    if estimated := spend.estimated_tokens:
        print(f"{estimated:,} of the tokens are estimates, where the server gave no count.")


def _print(tables: dict[str, list[Row]]) -> None:
    blocks = [[(title, "Calls", "Tokens", "Cost", ""), *map(_columns, rows)] for title, rows in tables.items() if rows]
    widths = [max(len(line[column]) for block in blocks for line in block) for column in range(4)]
    for block in blocks:
        for name, *figures, note in block:
            aligned = [figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=True)]
            print("  ".join([name.ljust(widths[0]), *aligned, note]).rstrip())
        print()


def _columns(row: Row) -> tuple[str, ...]:
    name, spend, note = row
    known = [dollars(spend.usd)] if spend.usd or not spend.unpriced_tokens else []
    money = " + ".join(known + ["unknown"] * bool(spend.unpriced_tokens))
    return printable(name), f"{spend.model_calls:,}", f"{spend.tokens:,}", money, printable(note)


def _caps(tokens: int | None, usd: float | None) -> str:
    caps = [*([] if tokens is None else [f"{tokens:,} tokens"]), *([] if usd is None else [dollars(usd)])]
    return f"cap {' and '.join(caps)}" if caps else "no cap"


def _about(colony: "ColonyCost") -> str:
    budget = f"project of {colony.parent_id}" if colony.parent_id else _caps(colony.max_tokens, colony.max_usd)
    return f"{colony.status}, {budget}: {_short(colony.task)}"


def _changes(colony: "ColonyCost") -> Iterator[Row]:
    for change in colony.changes:
        yield f"{colony.colony_id} {change.commit[:8]}", change.spend, _short("; ".join(change.tasks))
    if colony.unmerged.model_calls:
        yield f"{colony.colony_id} no merge", colony.unmerged, ""


def _short(text: str) -> str:
    return textwrap.shorten(text, 50, placeholder="...")
