"""Events of governance and councils."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.society import Role

Finding = Literal["stall", "loop", "convergence", "tunnel_vision"]
Remedy = Literal["yield", "start_afresh", "diversify", "look_elsewhere"]
"""What governance can order."""
Action = Literal["split", "widen", "escalate", "reassign", "revise_tests", "stop"]
"""What a build's council can decide."""


class TaskDiagnosed(Wire):
    type: Literal["task.diagnosed"] = "task.diagnosed"
    task_id: str
    finding: Finding
    reason: str
    evidence: list[int]
    """The `seq` of each failure that supports the finding."""


class TaskOrdered(Wire):
    type: Literal["task.ordered"] = "task.ordered"
    task_id: str
    order: Remedy | Action
    reason: str
    attempts: int = 0
    """How many of the task's next attempts it governs. It replaces any order that has some left."""
    rounds: int = 0
    """How long a task yields."""
    suspect: int | None = None
    """Where to look, by its rank among the suspects."""
    ant_id: str | None = None
    """The ant that the task goes to."""
    council_id: str | None = None
    """Null if governance gave it."""


class ConflictInjected(Wire):
    type: Literal["conflict.injected"] = "conflict.injected"
    conflict_id: str
    text: str
    task_id: str | None = None


class CouncilCalled(Wire):
    type: Literal["council.called"] = "council.called"
    council_id: str
    task_id: str
    reason: str
    regret: float
    facts: list[str]
    """What its members are told about the task."""
    actions: list[str]
    """The actions that it may choose from: a build's actions, or a city's policies."""
    conflict_id: str | None = None


class CouncilSpoke(Wire):
    type: Literal["council.spoke"] = "council.spoke"
    council_id: str
    role: Role
    usable: bool
    text: str
    """What was said, or else what was wrong with the reply."""


class CouncilDecided(Wire):
    type: Literal["council.decided"] = "council.decided"
    council_id: str
    action: str
    reason: str


class CouncilAdjourned(Wire):
    """The council ended without a verdict."""

    type: Literal["council.adjourned"] = "council.adjourned"
    council_id: str
    reason: str


class CouncilMeasured(Wire):
    type: Literal["council.measured"] = "council.measured"
    council_id: str
    regret_before: float
    regret_after: float


Payload = (
    TaskDiagnosed
    | TaskOrdered
    | ConflictInjected
    | CouncilCalled
    | CouncilSpoke
    | CouncilDecided
    | CouncilAdjourned
    | CouncilMeasured
)
