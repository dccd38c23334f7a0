"""Events of a colony's lifecycle, in any scenario."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.guardians.workspaces import CommitMessage
from anthill.contracts.kernel.colonies import FINISHED_STATUSES, ColonyRequest, EndStatus, OpenLimit, ScenarioName
from anthill.contracts.kernel.evidence import Evidence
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
    """Nobody is waiting for the colony, so it waits through a model server's outage instead of failing."""
    owner: str | None = None
    """The owner of the key that created it. Null if it was created with the secret."""
    mechanisms: list[Switch] = []
    """The mechanisms that are on. A later change of the defaults leaves this colony as it was."""
    pinned_model: str | None = None
    """The only model or tier that it uses, in place of its castes'. `model.found` then describes that one."""
    servers: list[ModelServer] = []
    """The model servers that it may use. Release 0.1.0 recorded none."""
    caps: StackCaps = StackCaps()
    """The stack's caps at creation. They apply under a later stack too, until the colony is extended."""
    open_limits: list[OpenLimit] = []
    """The limits that its request did not give, which follow its mode."""


class ColonyReused(Wire):
    """The colony was created from one that had ended."""

    type: Literal["colony.reused"] = "colony.reused"
    source_id: str
    history: list[str] = []
    """What its ants are told of the colonies before it, the latest first."""


class ColonyQueued(Wire):
    """The colony was asked to start, and there was no room."""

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
    """The stack would send the colony's calls to a server that it may not use, so it waits."""

    type: Literal["servers.awaited"] = "servers.awaited"
    change: AddressChange


class ServersAllowed(Wire):
    """It ends any wait that `servers.awaited` began."""

    type: Literal["servers.allowed"] = "servers.allowed"
    servers: list[ModelServer]
    """All the servers that the colony may use from now on."""
    detail: str


class ColonyDelayed(Wire):
    """The colony cannot go on for now, as with a full disk, and keeps trying."""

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
    evidence: Evidence | None = None
    """What a finished build's status rests on."""

    @property
    def headline(self) -> str:
        """The summary without a finished build's lines of evidence."""
        return self.summary.partition("\n")[0] if self.status in FINISHED_STATUSES else self.summary


class ColonyHalted(Wire):
    """No more turns are opened. The colony ends with `ending`, unless its open turns finish the work."""

    type: Literal["colony.halted"] = "colony.halted"
    ending: Ending


class ColonyEnded(Wire):
    type: Literal["colony.ended"] = "colony.ended"
    ending: Ending
    spend: Spend
    commit_message: CommitMessage | None = None
    """That of the result's commit, if there is work to deliver."""


class ColonyImported(Wire):
    """The colony was imported from a file. Earlier events come from that file, and were not checked here."""

    type: Literal["colony.imported"] = "colony.imported"
    source_id: str
    """Its id in the file."""
    restored: bool = False
    """From an admin's backup, with its owner and its links to other colonies."""
