"""Events of teams and advice."""

from typing import Literal

from anthill.base.wire import Wire


class TeamFormed(Wire):
    """A later change of the castes file leaves this colony's team as it was."""

    type: Literal["team.formed"] = "team.formed"
    team: str
    castes: list[str]
    """The castes that take turns."""
    ants: int
    reason: str


class AdviceGiven(Wire):
    type: Literal["advice.given"] = "advice.given"
    turn_id: str
    task_id: str
    """A researcher's advice is for this task. An architect's is for every task."""
    caste: str
    text: str


class AdviceDiscarded(Wire):
    type: Literal["advice.discarded"] = "advice.discarded"
    turn_id: str
    task_id: str
    caste: str
    detail: str


Payload = TeamFormed | AdviceGiven | AdviceDiscarded
