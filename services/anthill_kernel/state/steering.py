"""How an operator has steered a colony: a fold over its events."""

from pydantic import BaseModel

from anthill.contracts.kernel.colonies import StepUnit
from anthill.events import Event, colony, steering
from anthill.events.steering import ColonyHeld, GuidanceGiven


class SteeringState(BaseModel):
    paused: bool = False
    place: ColonyHeld | None = None
    """Where it is held, or where its step began."""
    step: StepUnit | None = None
    """The step that it is taking."""
    ordered: int = 0
    """The last pause or step: the cause of its next hold."""
    pace: float = 0
    extended: int = 0
    """The last extension."""
    guidance: list[GuidanceGiven] = []
    baseline_id: str | None = None

    @property
    def held(self) -> ColonyHeld | None:
        return None if self.step else self.place

    @property
    def holding(self) -> bool:
        """Whether turns may not be opened."""
        return self.paused and not self.step

    def holds_at(self, here: ColonyHeld) -> bool:
        """A step is measured from where it began, so that a crash in it does not make it longer."""
        if self.step and self.place:
            return here != self.place if self.step == "phase" else here.round != self.place.round
        return self.paused

    def apply(self, event: Event) -> None:
        match event.payload:
            case steering.ColonyPaused():
                self.paused, self.place, self.step, self.ordered = True, None, None, event.seq
            case steering.ColonyHeld() as held:
                self.place, self.step = held, None
            case steering.ColonyStepped(unit=unit):
                self.step, self.ordered = unit, event.seq
            case steering.ColonyResumed() | colony.ColonyEnded():
                self.paused, self.place, self.step = False, None, None
            case steering.ColonyPaced(seconds=seconds):
                self.pace = seconds
            case steering.ColonyExtended():
                self.extended = event.seq
            case steering.GuidanceGiven() as given:
                self.guidance = [*self.guidance, given]
            case steering.BaselineStarted(colony_id=colony_id):
                self.baseline_id = colony_id
            case colony.ColonyImported(restored=False):  # a file could name another owner's colony
                self.baseline_id = None
