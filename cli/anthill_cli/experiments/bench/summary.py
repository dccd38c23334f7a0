"""Computes a bench's totals and comparisons. Only tasks that every arm has finished count, so all are comparable."""

from anthill.base.wire import Wire
from anthill_cli.experiments.bench.arms import Arm
from anthill_cli.experiments.bench.records import Conditions, Record
from anthill_cli.experiments.statistics import Difference, of_outcomes, of_shares


class ArmTotals(Wire):
    arm: str
    solved: int
    accepted: int
    false_accepts: int
    needs_review: int
    """Results left for a person to judge. They are not accepted, and may be solved."""
    hidden_passing: int
    hidden_tests: int
    tokens: int
    model_calls: int
    seconds: float


class Comparison(Wire):
    arm: str
    against: str
    solved: Difference
    hidden: Difference
    """In the share of a task's hidden tests that pass, averaged over tasks."""


class Run(Wire):
    task: str
    arm: str
    colony_id: str
    status: str
    solved: bool
    hidden_passing: int
    tokens: int
    seconds: float


class Summary(Wire):
    settings: Conditions
    tasks: int
    unfinished: list[str]
    """Tasks that some arm lacks, and that are in no figure."""
    arms: list[ArmTotals]
    comparisons: list[Comparison]
    runs: list[Run]


def summarize(conditions: Conditions, arms: list[Arm], records: dict[str, dict[Arm, Record]]) -> Summary:
    """`records` are by task."""
    finished = {task: found for task, found in records.items() if found.keys() >= set(arms)}
    columns = {arm: [found[arm] for found in finished.values()] for arm in arms if finished}
    # Code that does not load reports too few tests. The missing ones count as failed.
    sizes = [max(1, *(record.hidden_tests for record in found.values())) for found in finished.values()]
    solved = {arm: [record.solved for record in column] for arm, column in columns.items()}
    shares = {
        arm: [record.hidden_passing / size for record, size in zip(column, sizes, strict=True)]
        for arm, column in columns.items()
    }
    return Summary(
        settings=conditions,
        tasks=len(finished),
        unfinished=[task for task in records if task not in finished],
        arms=[_totals(arm, column, sum(sizes)) for arm, column in columns.items()],
        comparisons=[
            Comparison(
                arm=arm.name,
                against=other.name,
                solved=of_outcomes(solved[arm], solved[other]),
                hidden=of_shares(shares[arm], shares[other]),
            )
            for arm in columns
            for other in columns
            if arm.is_judged_against(other)
        ],
        runs=[Run.model_validate(record, from_attributes=True) for column in columns.values() for record in column],
    )


def _totals(arm: Arm, records: list[Record], hidden_tests: int) -> ArmTotals:
    return ArmTotals(
        arm=arm.name,
        solved=sum(record.solved for record in records),
        accepted=sum(record.accepted for record in records),
        false_accepts=sum(record.accepted and not record.solved for record in records),
        needs_review=sum(record.status == "needs_review" for record in records),
        hidden_passing=sum(record.hidden_passing for record in records),
        hidden_tests=hidden_tests,
        tokens=sum(record.tokens for record in records),
        model_calls=sum(record.model_calls for record in records),
        seconds=round(sum(record.seconds for record in records), 2),
    )
