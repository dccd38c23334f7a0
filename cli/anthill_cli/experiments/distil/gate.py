"""Decides whether an adapter beats its base model, by a sign test over held-out tasks."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill_cli.experiments.distil.examples import Caste, Example, count_tasks
from anthill_cli.experiments.statistics import CONFIDENCE, Difference, of_shares

FEWEST_TASKS = 10


class Answer(Wire):
    """How a model did on one held-out turn."""

    passed: bool
    detail: str = ""
    reply: str | None = None
    """What it wrote, if it had to write."""


class Scores(Wire):
    loss: float
    """In nats for each token of the recorded replies. It is reported, and decides nothing."""
    answers: list[Answer]


class Report(Wire):
    caste: Caste
    base_model: str
    adapter_sha256: str
    tasks: int
    base: Scores
    adapter: Scores
    difference: Difference
    """The adapter minus the base, over tasks."""
    beats_base: bool
    reason: str


def require_enough(held_out: Sequence[Example]) -> None:
    if (tasks := count_tasks(held_out)) < FEWEST_TASKS:
        cause = f"The gate needs {FEWEST_TASKS} held-out tasks that it can score, and there are {tasks}."
        raise AnthillError(f"{cause} Run more colonies, or export with a larger --held-out.", "TOO_LITTLE_DATA")


def compare(held_out: Sequence[Example], base: Scores, adapter: Scores) -> Difference:
    """Tasks are the unit, since the turns of one task are correlated."""
    require_enough(held_out)

    def shares(scores: Scores) -> list[float]:
        by_task = defaultdict(list)
        for example, answer in zip(held_out, scores.answers, strict=True):
            by_task[example.task].append(answer.passed)
        return list(map(fmean, by_task.values()))

    return of_shares(shares(adapter), shares(base))


def decide(difference: Difference) -> tuple[bool, str]:
    tally = f"It did better on {difference.wins} held-out tasks and worse on {difference.losses}"
    if difference.wins <= difference.losses or difference.points <= 0:
        return False, f"The adapter does not beat its base. {tally}."
    if difference.p > 1 - CONFIDENCE:
        return False, f"The adapter is not shown to beat its base. {tally}, which may be luck (p = {difference.p:.2g})."
    return True, f"The adapter beats its base. {tally} (p = {difference.p:.2g})."
