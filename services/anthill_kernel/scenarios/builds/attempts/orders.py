"""Applies an order from governance or a council to a task's next attempt."""

from dataclasses import replace

from anthill_kernel.scenarios.builds.attempts.policy import Attempt
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task


def apply_order(attempt: Attempt, task: Task, colony: BuildColony) -> Attempt:
    """Orders that are not specific to builds leave the attempt as it is: `Enforcer` applies those."""
    order = colony.folds.governance.orders.get(task.id)
    if order is None or attempt.purpose == "tests":
        return attempt
    if order.council_id is None and attempt.purpose != "fix":  # a plan or a revision is change enough
        return attempt
    sample = Attempt("fix", temperature=attempt.temperature or Attempt.temperature, blind=attempt.blind)
    match order.order:
        case "start_afresh":
            return replace(sample, suspect=attempt.suspect or 0, from_scratch=True)
        case "look_elsewhere":
            return replace(sample, suspect=order.suspect, from_scratch=order.attempts == 1)
        case "widen":
            return replace(sample, wide=True, explore=True)
        case "split":
            return Attempt("plan", wide=True)
        case "revise_tests":
            return Attempt("revise")
    return attempt
