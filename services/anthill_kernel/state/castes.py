"""A colony's team, and the advice that it has asked for and got: a fold over its events."""

from pydantic import BaseModel

from anthill.contracts.kernel.castes import TEAM_CASTES
from anthill.events import Event
from anthill.events.board import TurnOpened
from anthill.events.build import CheckFound, ProjectFileRead
from anthill.events.castes import AdviceGiven, TeamFormed
from anthill_kernel.state.core import ColonyState

DESIGN, RESEARCH = "design", "research"
"""The purposes of the advisers' turns."""


class CastesState(BaseModel):
    team: TeamFormed | None = None
    got_check: bool = False
    """The colony got its check after the team was formed."""
    design_asked: bool = False
    researched: list[str] = []
    """The tasks that a researcher was sent to."""
    advice: list[AdviceGiven] = []

    def includes(self, caste: str) -> bool:
        """Whether the caste takes turns. With no team, all do."""
        return self.team is None or caste in self.team.castes or caste not in TEAM_CASTES

    def apply(self, event: Event, state: ColonyState) -> None:
        match event.payload:
            case TeamFormed() as team:
                self.team, self.got_check = team, False
            case ProjectFileRead(check=str()) | CheckFound():
                self.got_check = True
            case TurnOpened(purpose=purpose) if purpose == DESIGN:
                self.design_asked = True
            case TurnOpened(purpose=purpose, task_id=task_id) if purpose == RESEARCH:
                self.researched.append(task_id)
            case AdviceGiven() as advice:
                self.advice.append(advice)
