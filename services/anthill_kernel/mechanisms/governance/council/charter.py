"""The protocols that a scenario implements for a council: its prompt, the actions on offer, and their effects."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from anthill.events import Payload
from anthill.events.governance import CouncilDecided
from anthill_kernel.state.core import Task


@dataclass(frozen=True)
class Case:
    facts: list[str]
    """Short sentences, the most telling first."""
    actions: list[str]
    """Only the actions that apply to this task."""


class Charter(Protocol):
    system: str
    """Each member's system message."""
    template: str
    """`prompts/council.j2`, or one that extends it."""
    meanings: Mapping[str, str]
    """How each action is described in the prompt."""

    def commit(self) -> str:
        """The tree that a member's turn is given."""

    def enact(self, task: Task, verdict: CouncilDecided) -> list[Payload]:
        """The events that carry a verdict out. If it raises an `AnthillError`, the council adjourns."""


class StuckTaskCharter(Charter, Protocol):
    """The charter of a council that is called on a stuck task."""

    def is_stuck(self, task: Task) -> bool:
        """Whether a task is stuck enough for a council to be called automatically."""

    async def case(self, task: Task, *, injected: bool) -> Case: ...
