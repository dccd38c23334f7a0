"""Computes a sweep's means and differences. A run is the unit, since its ants share a board and are dependent."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from anthill.base.wire import Wire
from anthill.contracts.kernel.signatures import SIGNATURES, Fingerprint
from anthill_cli.experiments.lab.records import Plan, Record
from anthill_cli.experiments.statistics import margin, sign_test

FEWEST_RUNS = 3
"""For an interval. Two runs that happen to be close would give a narrow one."""


class Measure(NamedTuple):
    of: Callable[[Fingerprint], float | None]
    most: float = math.inf


def _field(name: str) -> Measure:
    return Measure(lambda found: getattr(found, name), 1 if name in ("gap_coverage", "parse_success") else math.inf)


MEASURES = {
    **{name: _field(name) for name in (*SIGNATURES, "faded_relays", "posts")},
    "chosen_reads": Measure(lambda found: found.reads.chosen),
    "accuracy": Measure(lambda found: round(found.correct / found.answers, 4) if found.answers else None, 1),
    "parse_success": _field("parse_success"),
    "replies": _field("replies"),
}


class Estimate(Wire):
    values: list[float]
    """One for each run, or each pair of runs."""
    mean: float
    low: float | None
    high: float | None
    """Null if the values are too few, or all alike."""


class Gap(Estimate):
    """The board minus the control, on the same seeds."""

    wins: int
    losses: int
    p: float


class Comparison(Wire):
    board: Estimate | None
    control: Estimate | None
    difference: Gap | None


class Group(Wire):
    """The runs of one model on one layout."""

    model: str
    layout: str
    assisted: bool
    measures: dict[str, Comparison]

    @property
    def name(self) -> str:
        return f"{self.model}, {self.layout}" + " (Assisted)" * self.assisted


class VoidRun(Wire):
    model: str
    layout: str
    seed: int
    board: bool
    colony_id: str
    reasons: list[str]
    replayed: bool
    """A later run of the same seed replaces it."""


class Summary(Wire):
    plan: Plan
    served: dict[str, str]
    """The model that was served under each name."""
    valid: int
    unplayed: int
    void: list[VoidRun]
    cells: list[Group]


def summarize(plan: Plan, records: list[Record]) -> Summary:
    slots, finished = set(plan.slots()), {record.slot for record in records}
    valid = {record.slot: record for record in records if not record.fingerprint.void and record.slot in slots}
    groups = [
        _group(model, layout, runs)
        for model in plan.models
        for layout in plan.layouts
        if (runs := [record for slot, record in sorted(valid.items()) if (slot.model, slot.layout) == (model, layout)])
    ]
    return Summary(
        plan=plan,
        served={record.model: record.served for record in records},
        valid=len(valid),
        unplayed=len(slots - finished),
        void=[
            VoidRun(
                **record.slot._asdict(), colony_id=found.colony_id, reasons=found.void, replayed=record.slot in valid
            )
            for record in records
            if (found := record.fingerprint).void
        ],
        cells=groups,
    )


def estimate(values: Sequence[float], least: float, most: float) -> Estimate | None:
    """Student's interval, clipped to the measure's range."""
    if not values:
        return None
    mean, spread = fmean(values), margin(values) if len(values) >= FEWEST_RUNS else math.inf
    low, high = (
        (round(max(least, mean - spread), 4), round(min(most, mean + spread), 4)) if spread < math.inf else (None, None)
    )
    return Estimate(values=list(values), mean=round(mean, 4), low=low, high=high)


def _group(model: str, layout: str, runs: list[Record]) -> Group:
    measures = {name: _compare(measure, runs) for name, measure in MEASURES.items()}
    return Group(model=model, layout=layout, assisted=any(run.fingerprint.assisted for run in runs), measures=measures)


def _compare(measure: Measure, runs: list[Record]) -> Comparison:
    board, control = (
        {run.seed: value for run in runs if run.board == arm and (value := measure.of(run.fingerprint)) is not None}
        for arm in (True, False)
    )
    # Rounded, or differences that are alike but for floating point would get an interval of no width.
    gaps = [round(value - control[seed], 4) for seed, value in board.items() if seed in control]
    gap, (wins, losses, p) = estimate(gaps, -measure.most, measure.most), sign_test(gaps)
    return Comparison(
        board=estimate(list(board.values()), 0, measure.most),
        control=estimate(list(control.values()), 0, measure.most),
        difference=Gap(**dict(gap), wins=wins, losses=losses, p=p) if gap else None,
    )
