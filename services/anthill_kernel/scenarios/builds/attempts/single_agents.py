"""Attempt policies of the single-agent baselines. Only the policy sets them apart from a colony."""

from anthill_kernel.scenarios.builds.attempts import policy
from anthill_kernel.scenarios.builds.attempts.policy import Attempt
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task


def may_start(colony: BuildColony) -> bool:
    """One agent makes one attempt at a time, and waits for the gate's verdict before the next."""
    called = any("fix" in effort.purposes for effort in colony.work.efforts.values())
    is_over = called and colony.state.request.strategy == "one_call"
    return not (is_over or colony.state.turns or colony.work.candidates)


def next_attempt(task: Task, colony: BuildColony, *, is_stub: bool) -> Attempt:
    effort = colony.work.efforts[task.id]
    if colony.work.needs_tests or not effort.failures:
        return policy.next_attempt(task, colony, is_stub=is_stub)
    if colony.state.request.strategy == "repair":
        return Attempt("fix", stacked=True)  # not greedy, or a reply that changed nothing would repeat for ever
    return Attempt("fix", blind=True)


def replica(task: Task, colony: BuildColony) -> Attempt:
    """Used only when voting was explicitly switched on for a single agent."""
    return Attempt("fix", blind=True)
