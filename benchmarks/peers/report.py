"""The record of one system's run on one task, and the comparison table made from those records."""

from collections.abc import Sequence
from statistics import fmean

from anthill.base.wire import Wire
from anthill_cli.experiments.statistics import of_outcomes

SYSTEMS = {"anthill": "Anthill", "aider": "Aider", "mini": "mini-swe-agent"}
FEWER_TOKENS = 3000


class Record(Wire):
    solved: bool
    tokens: int
    written: int
    tokens_to_answer: int
    """Spent when the solution was last changed."""
    calls: int
    cut_off: int
    refusal: str | None
    model_seconds: float
    other_seconds: float
    """Time with no call open: starting, editing and testing."""


def table(tasks: Sequence[dict[str, Record]]) -> str:
    """A Markdown table over the tasks that every system has finished."""
    if not (whole := [records for records in tasks if records.keys() == SYSTEMS.keys()]):
        return "No task has been finished by every system."
    head = ["System", f"Solved, of {len(whole)}", f"Within {FEWER_TOKENS:,} tokens", "Anthill's lead in points (95%)"]
    head += ["Tasks that Anthill won, lost", "Tokens", "Of them written", "Calls", "Model seconds", "Other seconds"]
    rows = [head, ["---"] * len(head)]
    for system, title in SYSTEMS.items():
        runs = [records[system] for records in whole]
        solved = [run.solved for run in runs]
        cheaply = sum(run.solved and run.tokens_to_answer <= FEWER_TOKENS for run in runs)
        gap = of_outcomes([records["anthill"].solved for records in whole], solved)
        lead = [f"{gap.points:+.0f} ({gap.low:+.0f} to {gap.high:+.0f})", f"{gap.wins}, {gap.losses}"]
        places = {"tokens": 0, "written": 0, "calls": 1, "model_seconds": 1, "other_seconds": 1}
        means = [f"{fmean(getattr(run, name) for run in runs):,.{digits}f}" for name, digits in places.items()]
        rows.append([title, str(sum(solved)), str(cheaply), *(["", ""] if system == "anthill" else lead), *means])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
