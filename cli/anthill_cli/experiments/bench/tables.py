"""A summary as Markdown, which reads as well in a terminal as in a page of results."""

from anthill_cli.experiments.bench.summary import Summary
from anthill_cli.experiments.statistics import CONFIDENCE, Difference
from anthill_cli.terminal import printable


def markdown(summary: Summary) -> str:
    count, settings = summary.tasks, summary.settings
    about = (
        f"Tasks: {count}, with {settings.max_tokens:,} tokens for each. Ants: {settings.ants}. Seed: {settings.seed}."
    )
    parts = [f"{about}\nModel: {printable('; '.join(settings.models))}."]
    if summary.unfinished:
        parts[0] += f"\nLeft out, because not every arm has finished them: {len(summary.unfinished)} more."
    totals = [
        [
            arm.arm,
            f"{arm.solved} ({arm.solved / count:.0%})",
            f"{arm.false_accepts} of {arm.accepted}",
            f"{arm.hidden_passing} of {arm.hidden_tests}",
            f"{arm.tokens / count:,.0f}",
            f"{arm.seconds / count:,.1f}",
        ]
        for arm in summary.arms
    ]
    if totals:
        parts.append(table(["Arm", "Solved", "False accepts", "Hidden tests", "Tokens/task", "Seconds/task"], totals))
    pairs = [[pair.arm, pair.against, *_cells(pair.solved), *_cells(pair.hidden)] for pair in summary.comparisons]
    if pairs:
        parts.append(f"Paired differences, in points, with {CONFIDENCE:.0%} intervals and the tasks won and lost:")
        parts.append(table(["Arm", "Against", "Solved", "Won-lost", "Hidden tests", "Won-lost"], pairs))
    return "\n\n".join(parts) + "\n"


def _cells(gap: Difference) -> list[str]:
    return [f"{gap.points:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})", f"{gap.wins}-{gap.losses}"]


def table(head: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
