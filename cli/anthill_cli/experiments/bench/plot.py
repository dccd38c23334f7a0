"""Plots each arm's results and tokens, and the differences between arms with their intervals."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from anthill_cli.experiments.bench.summary import Summary
from anthill_cli.experiments.plots import BLUE, GREY, ORANGE, colour_of, save
from anthill_cli.experiments.statistics import CONFIDENCE, Difference


def draw(summary: Summary, path: Path) -> None:
    heights = [len(rows) + 3 for rows in (summary.arms, summary.comparisons) if rows]
    figure = Figure(figsize=(12, 0.6 + 0.3 * sum(heights)), layout="constrained")
    figure.suptitle(f"{summary.tasks} tasks, with {summary.settings.max_tokens:,} tokens for each")
    top, *bottom = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).flat
    _arms(summary, *top.subplots(1, 3, sharey=True))
    top.legend(loc="outside lower center", ncols=2, frameon=False)
    for part in bottom:
        pairs, (left, right) = summary.comparisons, part.subplots(1, 2, sharey=True, sharex=True)
        _differences(left, "Solved", [pair.solved for pair in pairs])
        _differences(right, "Hidden tests passing", [pair.hidden for pair in pairs])
        left.set_yticks(range(len(pairs)), [f"{pair.arm} against {pair.against}" for pair in pairs])
        left.set_ylim(len(pairs) - 0.5, -0.5)
    save(figure, path)


def _arms(summary: Summary, outcomes: Axes, tests: Axes, spend: Axes) -> None:
    arms, names = summary.arms, [arm.arm for arm in summary.arms]
    solved = [100 * arm.solved / summary.tasks for arm in arms]
    false = [100 * arm.false_accepts / summary.tasks for arm in arms]
    bars = outcomes.barh(names, solved, color=BLUE, label="Solved")
    outcomes.bar_label(bars, [f"{share:.0f}" if share else "" for share in solved], label_type="center", color="white")
    outcomes.barh(names, false, left=solved, color=ORANGE, label="Falsely accepted")
    outcomes.set(title="Tasks, %", xlim=(0, 100))
    outcomes.invert_yaxis()
    passing = [100 * arm.hidden_passing / arm.hidden_tests for arm in arms]
    tests.bar_label(tests.barh(names, passing, color=GREY), fmt=" {:.0f}")
    tests.set(title="Hidden tests passing, %", xlim=(0, 100))
    spend.bar_label(spend.barh(names, [arm.tokens / summary.tasks for arm in arms], color=GREY), fmt=" {:,.0f}")
    spend.set(title="Tokens spent on a task", xmargin=0.2)


def _differences(axes: Axes, title: str, gaps: list[Difference]) -> None:
    colours = [colour_of(gap.low, gap.high) for gap in gaps]
    axes.axvline(0, color="black", linewidth=0.8)
    axes.hlines(range(len(gaps)), [gap.low for gap in gaps], [gap.high for gap in gaps], colors=colours, linewidth=2)
    axes.scatter([gap.points for gap in gaps], range(len(gaps)), color=colours, zorder=3)
    axes.set_title(f"{title}, points ({CONFIDENCE:.0%} interval)")
