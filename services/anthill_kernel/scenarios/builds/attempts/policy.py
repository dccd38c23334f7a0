"""The attempt policy: chooses each attempt's purpose, temperature and context. Single agents use single_agents.py.

One greedy attempt comes first, so that a small fix costs one call. After it come fresh samples, filtered by the check:
small models gain more from those than from repairing their own mistakes.
"""

from dataclasses import dataclass
from typing import Literal

from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill_kernel.scenarios.builds.state import BuildColony, BuildState, Effort
from anthill_kernel.state.core import Task

MAX_ATTEMPTS = 32
"""Per task, after which the task has stalled. Progress creates a new task, with a new count."""
MAX_DEPTH = 3
MAX_REVISIONS = 3
CONTEXT_TOKENS = 2000
NOTE_TOKENS = 300
"""For all the notes in one prompt, and never more than a tenth of the window."""
_PLAN_AFTER = 12
_REVISE_AFTER = 3
_USES_OF_A_FOOTHOLD = 2
_SUSPECTS = ((0, 1), (0, 2), (1, 3), (0, 4))  # the two that each cycle of attempts looks at


@dataclass(frozen=True)
class Quorum:
    lead: int
    """A vote closes when one behaviour has this many more candidates than any other,"""
    replicas: int
    """or after this many further attempts."""


QUORUMS = {"medium": Quorum(lead=2, replicas=6), "high": Quorum(lead=3, replicas=24)}


@dataclass(frozen=True)
class Attempt:
    purpose: Literal["fix", "tests", "plan", "revise"]
    temperature: float = 0.8
    stacked: bool = False
    """Start from the task's foothold, not from the head."""
    suspect: int | None = None
    """Show only the suspect of this rank, instead of as many definitions as fit."""
    from_scratch: bool = False
    """Hide that definition's body. Small models copy what they see, bug and all."""
    wide: bool = False
    """Show nearby code too, not only what the failures involve."""
    explore: bool = False
    """Show more code, and offer the read, search and run actions."""
    blind: bool = False
    """Leave out the feedback on why the last reply was not used."""


def width(effort: Effort, ants: int) -> int:
    """How many attempts at one task may run at once."""
    return ants if effort.failures else 1


def next_attempt(task: Task, colony: BuildColony, *, is_stub: bool) -> Attempt:
    """`is_stub`: all of the task's tests fail because one function's body is unwritten."""
    work, effort, team = colony.work, colony.work.efforts[task.id], colony.folds.castes
    foothold = effort.foothold
    can_stack = foothold is not None and foothold.depth <= MAX_DEPTH
    if work.needs_tests:
        stacked = can_stack and foothold is not None and foothold.uses < 2 * _USES_OF_A_FOOTHOLD
        return Attempt("tests", 0.8 if task.attempts > 1 else 0, stacked)
    if not effort.failures and not task.planned:
        return Attempt("fix", temperature=0)
    if team.includes("tester") and _should_revise(task, effort, work):
        return Attempt("revise", temperature=0.8 if work.revisions else 0)
    can_plan = team.includes("manager") and "plan" not in effort.purposes and task.tests != [WHOLE_CHECK]
    if can_plan and not is_stub and task.attempts >= _PLAN_AFTER:
        return Attempt("plan", temperature=0, wide=True)
    # An exit code cannot tell progress from noise, so there every other attempt starts afresh.
    if can_stack and foothold and foothold.uses < _USES_OF_A_FOOTHOLD and task.attempts % 2:
        return Attempt("fix", temperature=0.8 if foothold.uses else 0, stacked=True)
    samples = task.attempts - 1
    if is_stub:  # nothing to locate, but one sample in eight gets nearby code and feedback, in case it needs them
        return Attempt("fix", wide=True) if samples % 8 == 7 else Attempt("fix", blind=True)
    first, second = _SUSPECTS[samples // 8 % len(_SUSPECTS)]
    return (
        Attempt("fix", suspect=first),
        Attempt("fix", suspect=first, from_scratch=True),
        Attempt("fix", suspect=second),
        Attempt("fix", wide=True),
        Attempt("fix", suspect=first, from_scratch=True),
        Attempt("fix", suspect=second, from_scratch=True),
        Attempt("fix", suspect=first),
        Attempt("fix", wide=True, explore=True),
    )[samples % 8]


def replica(task: Task, colony: BuildColony) -> Attempt:
    """An extra attempt for a vote. It sees nothing of the other candidates, or agreement would mean less."""
    stacked = any(candidate.submitted.depth for candidate in colony.work.waiting(task.id))
    return Attempt("fix", stacked=stacked, blind=True)


def _should_revise(task: Task, effort: Effort, work: BuildState) -> bool:
    if work.written is None or work.first_check is None or work.revisions >= MAX_REVISIONS:
        return False
    generated = not set(task.tests) <= set(work.first_check.score.failing)
    return generated and effort.failures >= _REVISE_AFTER * (1 + effort.purposes.count("revise"))
