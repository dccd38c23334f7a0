"""Formats a sweep as Markdown and CSV. Names and reasons come from users and servers, so they are escaped."""

import csv
import io
import re
from collections.abc import Iterable

from anthill_cli.experiments.lab.records import Record, Slot
from anthill_cli.experiments.lab.summary import FEWEST_RUNS, MEASURES, Comparison, Estimate, Summary
from anthill_cli.experiments.results import markdown_table
from anthill_cli.experiments.statistics import CONFIDENCE
from anthill_cli.terminal import printable

_COLUMNS = ["Board", "No board", "Difference", "Up-down", "p"]
_METHOD = (
    f"Each figure is a mean over n runs, with its {CONFIDENCE:.0%} interval. There is no interval for fewer than "
    f"{FEWEST_RUNS} runs,\nor for runs that are all alike. A difference pairs the runs of one seed, and p is that of "
    "the exact sign test,\nwhich needs 6 unequal pairs to fall below 0.05. With few runs, trust p over the interval."
)


def markdown(summary: Summary, *, brief: bool = False) -> str:
    plan, groups = summary.plan, summary.cells
    controls = ", ".join(f"{name}={value}" for name, value in plan.controls.items()) or "none"
    about = [
        f"Runs: {summary.valid} valid, {len(summary.void)} void, {summary.unplayed} to run. Seeds: {plan.seeds}.",
        f"Controls that replace the layouts': {_text(controls)}.",
        *(_text(f"Model {name}: {served}.") for name, served in summary.served.items()),
    ]
    parts = ["\n".join(about), _METHOD]
    if any(group.assisted for group in groups):
        parts.append("Assisted: in the rows so marked, the harness shared the records. They do not measure the model.")
    for name in ("relays", "gap_coverage", "parse_success") if brief else MEASURES:
        if rows := [[_text(group.name), *_columns(group.measures[name])] for group in groups]:
            parts += [f"## {name}", markdown_table(["Model, layout", *_COLUMNS], rows)]
    if summary.void:
        rows = [
            [
                _text(str(Slot(run.model, run.layout, run.seed, run.board))),
                run.colony_id,
                "yes" if run.replayed else "no",
                _text("; ".join(run.reasons)),
            ]
            for run in summary.void
        ]
        parts += ["## Void runs, which are in no figure", markdown_table(["Run", "Colony", "Replayed", "Why"], rows)]
    return "\n\n".join(parts) + "\n"


def runs_csv(records: list[Record]) -> str:
    """A void run's measures are left empty, so that a spreadsheet's mean leaves them out too."""
    head = [*Slot._fields, "colony_id", "served", "verdict", "void", "tokens", "seconds", *MEASURES]
    rows = []
    for record in records:
        found = record.fingerprint
        about = [*record.slot, found.colony_id, record.served, found.verdict, "; ".join(found.void)]
        measures = [None if found.void else measure.of(found) for measure in MEASURES.values()]
        rows.append([*about, record.tokens, record.seconds, *measures])
    return _csv([head, *rows])


def groups_csv(summary: Summary) -> str:
    head = ["model", "layout", "assisted", "measure", "of", "n", "mean", "low", "high", "p"]
    rows = [
        [
            group.model,
            group.layout,
            group.assisted,
            name,
            arm,
            len(one.values),
            one.mean,
            one.low,
            one.high,
            getattr(one, "p", None),
        ]
        for group in summary.cells
        for name, comparison in group.measures.items()
        for arm, one in comparison
        if one
    ]
    return _csv([head, *rows])


def _columns(comparison: Comparison) -> list[str]:
    gap = comparison.difference
    test = [f"{gap.wins}-{gap.losses}", f"{gap.p:.2g}"] if gap else ["-", "-"]
    return [_figure(comparison.board), _figure(comparison.control), _figure(gap, "+"), *test]


def _figure(one: Estimate | None, sign: str = "") -> str:
    if one is None:
        return "-"
    interval = "" if one.low is None else f" ({one.low:{sign}.2f} to {one.high:{sign}.2f})"
    return f"{one.mean:{sign}.2f}{interval}, n={len(one.values)}"


def _text(text: str) -> str:
    return re.sub(r"[\\`*|<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def _csv(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows([_not_a_formula(value) for value in row] for row in rows)
    return text.getvalue()


def _not_a_formula(value: object) -> object:
    """A spreadsheet runs what begins like a formula, and some split fields at a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@])", r"\1'", printable(value)) if isinstance(value, str) else value
