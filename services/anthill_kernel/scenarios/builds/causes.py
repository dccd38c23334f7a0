"""Which event a build's new task or turn answers."""

from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task


def of_failures(colony: BuildColony) -> dict[str, int]:
    """For each failing test: what brought it to light, or closed the last task that had it."""
    causes = dict(colony.work.surfaced)
    for task in colony.state.tasks.values():
        for test in causes.keys() & task.tests:
            causes[test] = max(causes[test], colony.work.efforts[task.id].closed_by)
    return causes


def of_attempt(task: Task, colony: BuildColony) -> int:
    """A rejection does not take the place of an order that has yet to be obeyed."""
    if task.id in colony.folds.governance.orders:
        return task.latest
    return max(task.latest, colony.work.efforts[task.id].rejected)
