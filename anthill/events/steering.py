"""Events of an operator's hand on a colony."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import Phase, StepUnit


class ColonyPaused(Wire):
    """No new turn opens. Those that are open finish, and the gate judges them."""

    type: Literal["colony.paused"] = "colony.paused"


class ColonyHeld(Wire):
    """The round of a paused colony has come to rest."""

    type: Literal["colony.held"] = "colony.held"
    phase: Phase
    """The one that comes next."""
    round: int
    """The round that this phase belongs to."""


class ColonyResumed(Wire):
    type: Literal["colony.resumed"] = "colony.resumed"


class ColonyStepped(Wire):
    """It stays paused, but plays this much before it is held again."""

    type: Literal["colony.stepped"] = "colony.stepped"
    unit: StepUnit


class ColonyPaced(Wire):
    type: Literal["colony.paced"] = "colony.paced"
    seconds: float
    """The wait before each phase and each new turn."""


class ColonyExtended(Wire):
    """Its new totals. After `colony.ended`, it is running again."""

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
    """A single agent was set to the same work. This may follow `colony.ended`, which still stands."""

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
