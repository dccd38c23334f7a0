"""Plots a sweep's means and differences. Every run is a dot, since a mean of few runs hides too much."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from anthill_cli.experiments.lab.summary import FEWEST_RUNS, MEASURES, Estimate, Summary
from anthill_cli.experiments.plots import BLUE, GREY, ORANGE, colour_of, save
from anthill_cli.experiments.statistics import CONFIDENCE
from anthill_cli.terminal import printable

_DRAWN = [name for name in MEASURES if name not in ("repairs", "blocked")]  # a sweep makes no interventions
_COLUMNS = 4
_KEY = (
    f"A dot is a {{}}, a tick is the mean, and a bar is its {CONFIDENCE:.0%} interval. "
    f"There is no bar for fewer than {FEWEST_RUNS} dots, or for dots that are all alike."
)


def draw_means(summary: Summary, path: Path) -> None:
    with _panels(summary, path, f"With a board, and without\n{_KEY.format('run')}") as (figure, panels):
        for name, axes in panels.items():
            for row, group in enumerate(summary.cells):
                _mark(axes, group.measures[name].board, row - 0.2, BLUE)
                _mark(axes, group.measures[name].control, row + 0.2, ORANGE)
            most = 1 if MEASURES[name].most == 1 else max(1, axes.get_xlim()[1])
            axes.set_xlim(-0.04 * most, 1.04 * most)
        keys = [Line2D([], [], color=colour, marker="o") for colour in (BLUE, ORANGE)]
        figure.legend(keys, ["Board", "No board"], loc="outside lower center", ncols=2, frameon=False)


def draw_differences(summary: Summary, path: Path) -> None:
    title = f"The board minus the control, coloured if the sign test agrees with the bar\n{_KEY.format('seed')}"
    with _panels(summary, path, title) as (_, panels):
        for name, axes in panels.items():
            axes.axvline(0, color="black", linewidth=0.8, zorder=0)
            for row, group in enumerate(summary.cells):
                if gap := group.measures[name].difference:
                    ends = (gap.mean if end is None else end for end in (gap.low, gap.high))
                    _mark(axes, gap, row, colour_of(*ends) if gap.p < 1 - CONFIDENCE else GREY)
            reach = 1 if MEASURES[name].most == 1 else max(1, *map(abs, axes.get_xlim()))
            axes.set_xlim(-1.06 * reach, 1.06 * reach)


@contextmanager
def _panels(summary: Summary, path: Path, title: str) -> Iterator[tuple[Figure, dict[str, Axes]]]:
    count, rows = len(summary.cells), len(_DRAWN) // _COLUMNS
    with rc_context({"text.parse_math": False}):  # a name may hold dollar signs
        figure = Figure(figsize=(14, 1.2 + rows * (0.8 + 0.45 * count)), layout="constrained")
        figure.suptitle(f"{title}\nRuns: {summary.valid} valid, {len(summary.void)} void and left out.", fontsize=11)
        panels = dict(zip(_DRAWN, figure.subplots(rows, _COLUMNS, sharey=True).flat, strict=True))
        for name, axes in panels.items():
            axes.set_yticks(range(count), [fill(printable(group.name), 36) for group in summary.cells])
            axes.set(title=name, ylim=(count - 0.5, -0.5))
            for row in range(0, count, 2):
                axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", zorder=-1)
        yield figure, panels
        save(figure, path)


def _mark(axes: Axes, one: Estimate | None, height: float, colour: str) -> None:
    if one is None:
        return
    count = len(one.values)
    fanned = [height + 0.28 * ((number + 0.5) / count - 0.5) for number in range(count)]  # equal runs stay apart
    axes.scatter(one.values, fanned, s=10, color=colour, alpha=0.5, linewidths=0)
    axes.plot(one.mean, height, marker="|", markersize=11, markeredgewidth=2, color=colour)
    if one.low is not None and one.high is not None:
        axes.hlines(height, one.low, one.high, color=colour, linewidth=1.5)
