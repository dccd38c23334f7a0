"""The `Scenario` protocol, through which the round gets tasks, turns and the audit, and the types that it uses."""

from dataclasses import dataclass, field
from typing import Protocol

from anthill.contracts.turn.turns import Outcome, TurnSpec
from anthill.events import Payload
from anthill.events.board import TurnOpened
from anthill.events.colony import Ending
from anthill_kernel.state.core import Task


@dataclass(frozen=True)
class Brief:
    purpose: str
    spec: TurnSpec
    caste: str = "coder"
    tier: str | None = None
    """In place of its caste's."""
    aside: bool = False
    """The turn only discusses the task, and does not count as an attempt at it."""
    sources: tuple[str, ...] = ()
    """The sources of the notes that are in its prompt."""
    left_out: tuple[str, ...] = ()
    """The sources of the guidance and passages that its prompt had no room for."""
    cause: int | None = None
    """The event that caused it, if that is not the task's `latest`."""
    continues: str | None = None
    """The turn whose conversation it goes on with. Its prompt was sent already, and must not change."""


@dataclass(frozen=True)
class Note:
    """Something for an ant to read before an attempt: a neighbour's work, advice, a memory."""

    source: str
    """Its kind and id, such as `task:task-3` or `skill:4f2a`. Credit for a merge is assigned by it."""
    text: str


@dataclass(frozen=True)
class Profile:
    """A task or a merged change, as attention sees it."""

    need: str
    offer: str
    wants: dict[str, list[str]]
    """For each head, the keys that it looks for in what others have."""
    has: dict[str, list[str]]
    interfaces: dict[str, str] = field(default_factory=dict)
    """For each key that it has under `calls`, a note for an ant that is to call that."""
    example: str = ""
    """A note for an ant with a task like it."""


class Profiler(Protocol):
    """How a scenario describes its work, with no model call."""

    async def describe(self, task: Task) -> Profile: ...

    async def describe_change(self, base: str, commit: str) -> Profile: ...


class Scenario(Protocol):
    """A scenario is rebuilt after a crash, so it keeps lasting state in events. Every method may run again."""

    @property
    def profiler(self) -> Profiler | None:
        """None if its tasks have nothing to do with each other."""

    async def prepare(self) -> None:
        """Everything that comes before the first model call."""

    async def judge(self) -> None:
        """Runs alongside the rounds until it is cancelled, and judges what ants submit."""

    def is_judging(self) -> bool:
        """Whether any submission is undecided, or a clock will bring more work. If so, the colony cannot end."""

    def has_unposted_work(self) -> bool:
        """Whether `decompose` would do something."""

    async def decompose(self) -> None:
        """Post tasks."""

    def wants_ant(self, task: Task) -> bool:
        """Whether another attempt at an open task should start now."""

    async def brief(self, task: Task, notes: list[Note]) -> Brief:
        """Build the task's next turn, with as many of the first `notes` as fit."""

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload]:
        """The events that follow from a turn. They are recorded together with its end."""

    def regret(self) -> float:
        """How much of the work is left, from 1 to 0."""

    def success(self) -> Ending | None:
        """The colony's ending, if its work is over. Once no turn is open, it takes precedence over a halt's."""

    async def close(self, ending: Ending) -> None:
        """End whatever the scenario started outside the colony, and record any final events. The colony ends next."""
