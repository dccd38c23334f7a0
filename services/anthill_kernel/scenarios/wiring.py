"""`Wiring`: what a scenario provides. Each is listed in kernel.py. docs/extending.md has the steps to add one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from anthill_kernel.engine.colonies import AnyColony, Colonies, Kind
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Scenario
from anthill_kernel.engine.services import Services
from anthill_kernel.state.colony import Work
from anthill_kernel.views.chronicle.reporter import Reporter
from anthill_kernel.views.scene.fold import SceneFold

S = TypeVar("S", bound=Scenario)


@dataclass(frozen=True)
class Wiring(Generic[S]):
    state: type[Work]
    """The scenario's state, a fold over the event log."""
    scenario: Callable[[Services, AnyColony, Colonies], S]
    mechanisms: Callable[[Services, AnyColony, S], list[Mechanism]]
    """Their order matters: a later one overrides an earlier one's changes to a turn, and its notes come first."""
    scene: SceneFold[Any]
    """What the farm shows."""
    reporter: type[Reporter]
    """Writes the colony's chronicle."""

    def kind(self, services: Services) -> Kind:
        return Kind(self.state, partial(self.scenario, services), partial(self.mechanisms, services))
