"""Finds the `cause` of a build's new task or turn: the earlier event that led to it."""

from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task


def of_failures(colony: BuildColony) -> dict[str, int]:
    """For each failing test: the event that revealed it, or that closed the last task to have it."""
    causes = dict(colony.work.surfaced)
    for task in colony.state.tasks.values():
        for test in causes.keys() & task.tests:
            causes[test] = max(causes[test], colony.work.efforts[task.id].closed_by)
    return causes


def of_attempt(task: Task, colony: BuildColony) -> int:
    """The task's latest event or rejection. While an order is pending, a rejection does not replace it."""
    if task.id in colony.folds.governance.orders:
        return task.latest
    return max(task.latest, colony.work.efforts[task.id].rejected)
