"""The base class of mechanisms: the hooks by which one can change a round, in the order in which they are called."""

from typing import ClassVar

from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TurnOpened
from anthill.events.colony import Ending
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.state.core import Task, Turn


class Mechanism:
    """Override the hooks that are needed. Keep lasting state in events, since any phase may run again after a crash."""

    adjusts_later_turns: ClassVar[bool] = False
    """Whether `adjust` is also called for a conversation's later turns. If so, it must leave the prompt alone."""

    async def attend(self) -> None:
        """After the round's work is posted, and before its turns."""

    def holds_back(self, task: Task) -> bool:
        """Whether the scenario's attempts at a task must wait. If all wait and no turn is open, the colony stalls."""
        return False

    def goes_on(self, task: Task) -> bool:
        """Whether a conversation on the task waits for a turn. That is due even if the task has had its share."""
        return False

    def urgency(self, task: Task) -> float:
        """Of the tasks that are due, the most urgent goes first."""
        return 0

    def prefer(self, task: Task, ants: list[str]) -> list[str]:
        """The idle ants, best for the task first. At least one must remain."""
        return ants

    async def prefetch(self, task: Task) -> None:
        """Before a turn's prompt is built: look up what `adjust` will need."""

    def wants_turn(self, task: Task) -> bool:
        """Whether the mechanism has a turn of its own for an open task. That takes precedence over the scenario's."""
        return False

    async def brief(self, task: Task) -> Brief:
        """Build the turn that `wants_turn` asked for."""
        raise NotImplementedError

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload] | None:
        """The events that follow from one of this mechanism's turns. None for any other turn."""
        return None

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        """What the ant should read before an attempt, most useful first."""
        return []

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        """Change any turn's brief, just before the turn is opened."""
        return brief

    def interject(self, turn: Turn) -> list[Note]:
        """What an agent should read before its next step. `turn.read` has the sources that it has been shown."""
        return []

    async def conflict(self) -> None:
        """After the audit, unless the work is done."""

    async def reform(self) -> None:
        """After `conflict`."""

    async def confess(self) -> None:
        """Last in every round."""

    def explain(self, ending: Ending) -> Ending:
        """Say more of why the colony has stalled or run out of rounds."""
        return ending

    async def conclude(self, ending: Ending) -> None:
        """Called just before the colony ends."""
