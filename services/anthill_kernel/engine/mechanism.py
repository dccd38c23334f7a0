"""The points at which a mechanism can change a round. They are in the order in which a round meets them."""

from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TurnOpened
from anthill.events.colony import Ending
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.state.core import Task


class Mechanism:
    """It overrides what it needs. Like a scenario, it keeps what matters in events, and any phase may run again."""

    async def attend(self) -> None:
        """After the round's work is posted, and before its turns."""

    def holds_back(self, task: Task) -> bool:
        """Whether the scenario's attempts at a task must wait. If all wait and no turn is open, the colony stalls."""
        return False

    def urgency(self, task: Task) -> float:
        """Of the tasks that are due, the most urgent goes first."""
        return 0

    def prefer(self, task: Task, ants: list[str]) -> list[str]:
        """The idle ants, best for the task first. At least one must remain."""
        return ants

    async def study(self, task: Task) -> None:
        """Before any turn is written: look up what `adjust` will need."""

    def wants_turn(self, task: Task) -> bool:
        """Whether it has a turn of its own to give on an open task. That comes before the scenario's."""
        return False

    async def brief(self, task: Task) -> Brief:
        """The turn that it wants."""
        raise NotImplementedError

    def harvest(self, turn: TurnOpened, outcome: Outcome) -> list[Payload] | None:
        """The events that follow from a turn of its own. None for any other turn."""
        return None

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        """What the ant should read before an attempt, most useful first."""
        return []

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        """A last change to any turn."""
        return brief

    async def conflict(self) -> None:
        """After the audit, unless the work is done."""

    async def reform(self) -> None:
        """After `conflict`."""

    async def confess(self) -> None:
        """Last in every round."""

    async def conclude(self, ending: Ending) -> None:
        """The colony ends next."""
