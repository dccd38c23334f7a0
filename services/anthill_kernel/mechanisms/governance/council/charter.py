"""What a scenario gives a council: its framing, the actions that are open to it, and their effects."""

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
    """Only those that can apply."""


class Charter(Protocol):
    system: str
    """Each member's system message."""
    template: str
    """`prompts/council.j2`, or one that extends it."""
    meanings: Mapping[str, str]
    """How each action is put to the council."""

    def commit(self) -> str:
        """The tree that a member's turn is given."""

    def enact(self, task: Task, verdict: CouncilDecided) -> list[Payload]:
        """The events that carry a verdict out. If it raises an `AnthillError`, the council adjourns."""


class Docket(Charter, Protocol):
    """The charter of a council that is called on a task that goes nowhere."""

    def is_stuck(self, task: Task) -> bool:
        """Whether a task deserves a council that nobody asked for."""

    async def case(self, task: Task, *, injected: bool) -> Case: ...
