"""Events of an operator's steering: pause, step, pace, extend, guidance and baselines."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import Phase, StepUnit


class ColonyPaused(Wire):
    """No new turn opens. Those that are open finish, and the gate judges them."""

    type: Literal["colony.paused"] = "colony.paused"


class ColonyHeld(Wire):
    """A paused colony's open turns have ended, and its round has stopped before a phase."""

    type: Literal["colony.held"] = "colony.held"
    phase: Phase
    """The next phase."""
    round: int
    """The round that this phase belongs to."""


class ColonyResumed(Wire):
    type: Literal["colony.resumed"] = "colony.resumed"


class ColonyStepped(Wire):
    """The colony stays paused, but runs one phase or round before it is held again."""

    type: Literal["colony.stepped"] = "colony.stepped"
    unit: StepUnit


class ColonyPaced(Wire):
    type: Literal["colony.paced"] = "colony.paced"
    seconds: float
    """The wait before each phase and each new turn."""


class ColonyExtended(Wire):
    """The colony's new limits. After `colony.ended`, this means that it is running again."""

    type: Literal["colony.extended"] = "colony.extended"
    max_rounds: int | None
    max_total_tokens: int
    max_usd_cents: int | None


class GuidanceGiven(Wire):
    type: Literal["guidance.given"] = "guidance.given"
    guidance_id: str
    text: str
    task_id: str | None = None
    """The task that it is for; null for all."""


class BaselineStarted(Wire):
    """A single agent was given the same work. This may follow `colony.ended`, and does not undo it."""

    type: Literal["baseline.started"] = "baseline.started"
    colony_id: str


Payload = (
    ColonyPaused
    | ColonyHeld
    | ColonyResumed
    | ColonyStepped
    | ColonyPaced
    | ColonyExtended
    | GuidanceGiven
    | BaselineStarted
)
