"""Events of a colony's life, whatever its scenario."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import ColonyRequest, EndStatus, ScenarioName
from anthill.contracts.kernel.society import Switch
from anthill.contracts.turn.grants import Budget
from anthill.contracts.turn.models import ModelInfo, Spend
from anthill.contracts.turn.terms import AddressChange, ModelServer, StackCaps


class ColonyCreated(Wire):
    type: Literal["colony.created"] = "colony.created"
    request: ColonyRequest
    ants: list[str]
    scenario: ScenarioName = "build"
    parent: Budget | None = None
    """The colony that started it, and pays for it."""
    patient: bool = False
    """Nobody is waiting for it, so it waits out a model server's outage instead of failing."""
    owner: str | None = None
    """The owner of the key that made it. Null if the secret did."""
    mechanisms: list[Switch] = []
    """Those that are on. A later change of the defaults leaves this colony as it was."""
    pinned_model: str | None = None
    """The model or tier that it keeps to, in place of its castes'. `model.found` is then of that one alone."""
    servers: list[ModelServer] = []
    """The model servers that it may use. Release 0.1.0 recorded none."""
    caps: StackCaps = StackCaps()
    """The stack's at the time. They hold for it under a later stack too, until it is extended."""


class ColonyReused(Wire):
    """It was made from a colony that had ended."""

    type: Literal["colony.reused"] = "colony.reused"
    source_id: str
    history: list[str] = []
    """What its ants are told of the colonies before it, the latest first."""


class ColonyQueued(Wire):
    """It was asked to start, and there was no room."""

    type: Literal["colony.queued"] = "colony.queued"
    priority: int
    paused: bool = False
    """Whether it will start paused."""


class ColonyStarted(Wire):
    type: Literal["colony.started"] = "colony.started"


class ModelAwaited(Wire):
    type: Literal["model.awaited"] = "model.awaited"
    detail: str


class ServersAwaited(Wire):
    """The stack would send its calls to a server that it may not use, so it waits."""

    type: Literal["servers.awaited"] = "servers.awaited"
    change: AddressChange


class ServersAllowed(Wire):
    """It ends any wait."""

    type: Literal["servers.allowed"] = "servers.allowed"
    servers: list[ModelServer]
    """All that it may use from now on."""
    detail: str


class ColonyDelayed(Wire):
    """It cannot go on for now, as with a full disk, and keeps trying."""

    type: Literal["colony.delayed"] = "colony.delayed"
    detail: str


class ModelFound(Wire):
    type: Literal["model.found"] = "model.found"
    model: ModelInfo


class RoundStarted(Wire):
    type: Literal["round.started"] = "round.started"
    round: int


class RoundAudited(Wire):
    type: Literal["round.audited"] = "round.audited"
    regret: float


class StopRequested(Wire):
    type: Literal["colony.stop_requested"] = "colony.stop_requested"


class Ending(Wire):
    status: EndStatus
    summary: str
    code: str | None = None
    """The kind of error, when the status is `failed`."""


class ColonyHalted(Wire):
    """No more turns are opened. Unless those that are open finish the work, it ends so."""

    type: Literal["colony.halted"] = "colony.halted"
    ending: Ending


class ColonyEnded(Wire):
    type: Literal["colony.ended"] = "colony.ended"
    ending: Ending
    spend: Spend


class ColonyImported(Wire):
    """It came from a file. What the log holds before this is that file's word, and was not checked here."""

    type: Literal["colony.imported"] = "colony.imported"
    source_id: str
    """Its id in the file."""
    restored: bool = False
    """From an admin's backup, with its owner and its ties to other colonies."""
