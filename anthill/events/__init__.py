"""The events that a colony's log holds. All state is a fold over them."""

from typing import Annotated

from pydantic import Field, computed_field

from anthill.base.wire import Wire
from anthill.events import (
    ants,
    approvals,
    board,
    build,
    castes,
    city,
    colony,
    documents,
    governance,
    life,
    memory,
    quiz,
    society,
    steering,
)

Payload = Annotated[
    colony.ColonyCreated
    | colony.ColonyReused
    | colony.ColonyQueued
    | colony.ColonyStarted
    | colony.ModelAwaited
    | colony.ServersAwaited
    | colony.ServersAllowed
    | colony.ColonyDelayed
    | colony.ModelFound
    | colony.RoundStarted
    | colony.RoundAudited
    | colony.StopRequested
    | colony.ColonyHalted
    | colony.ColonyEnded
    | colony.ColonyImported
    | board.TaskPosted
    | board.TaskClosed
    | board.TurnOpened
    | board.TurnStepped
    | board.DependenciesInstalled
    | board.TurnEnded
    | approvals.Payload
    | build.Payload
    | documents.Payload
    | castes.Payload
    | city.Payload
    | governance.Payload
    | memory.Payload
    | quiz.Payload
    | society.Payload
    | steering.Payload
    | ants.AntBorn
    | ants.AntAssessed
    | ants.AntRepaired
    | ants.AntRetuned
    | ants.AntStopped
    | ants.AntStarted
    | ants.AntDied
    | ants.AntCleared
    | life.DnaRead
    | life.SkillChosen
    | life.NotePosted
    | life.ProposalRefused
    | life.ProjectBegun
    | life.ProjectEnded
    | life.ProjectRetired,
    Field(discriminator="type"),
]


class Event(Wire):
    colony_id: str
    seq: int
    """Counts from 1, with no gaps."""
    ts: float
    cause: int | None
    """The `seq` of the event that led to this one; null when a user's request did."""
    payload: Payload

    @computed_field  # type: ignore[prop-decorator]
    @property
    def type(self) -> str:
        return self.payload.type
