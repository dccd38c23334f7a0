"""Formats a bench's summary as Markdown, for the terminal and for report.md."""

from anthill_cli.experiments.bench.summary import Summary
from anthill_cli.experiments.results import markdown_table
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
            str(arm.needs_review),
            f"{arm.hidden_passing} of {arm.hidden_tests}",
            f"{arm.tokens / count:,.0f}",
            f"{arm.seconds / count:,.1f}",
        ]
        for arm in summary.arms
    ]
    if totals:
        columns = ["Arm", "Solved", "False accepts", "Needs review", "Hidden tests", "Tokens/task", "Seconds/task"]
        parts.append(markdown_table(columns, totals))
    pairs = [[pair.arm, pair.against, *_columns(pair.solved), *_columns(pair.hidden)] for pair in summary.comparisons]
    if pairs:
        parts.append(f"Paired differences, in points, with {CONFIDENCE:.0%} intervals and the tasks won and lost:")
        parts.append(markdown_table(["Arm", "Against", "Solved", "Won-lost", "Hidden tests", "Won-lost"], pairs))
    return "\n\n".join(parts) + "\n"


def _columns(gap: Difference) -> list[str]:
    return [f"{gap.points:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})", f"{gap.wins}-{gap.losses}"]
