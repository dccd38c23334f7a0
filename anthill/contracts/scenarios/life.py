"""Requests and responses of the kernel's lifecycle routes. They keep Ant Colony's names, in which an ant is a cell."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, RootModel, StringConstraints

from anthill.base.wire import ColonyId, Wire, example
from anthill.contracts.kernel.colonies import MAX_ANTS, Status
from anthill.contracts.turn.models import Spend

DEFAULT_TRAITS = {
    "creativity": 0.7,
    "exploration": 0.6,
    "patience": 0.6,
    "replication_threshold": 0.4,
    "repair_persistence": 0.5,
}
MAX_NOTE = 300
MAX_TRAITS = 32

_Word = Annotated[str, StringConstraints(max_length=200)]


def _in_range(traits: dict[str, Any]) -> dict[str, Any]:
    for name in DEFAULT_TRAITS.keys() & traits.keys():
        if isinstance(traits[name], str) or not 0 <= traits[name] <= 1:
            raise ValueError(f"{name} must be a number from 0 to 1")
    return traits


Traits = Annotated[
    dict[_Word, Annotated[float, Field(allow_inf_nan=False)] | bool | _Word],
    Field(max_length=MAX_TRAITS),
    AfterValidator(_in_range),
]
MAX_MEMORY = 8
"""How many lessons an ant keeps."""


class InitRequest(Wire):
    model_config = example(ants=2, max_total_tokens=50_000)  # a misspelt budget must not mean the default one

    max_total_tokens: int | None = Field(None, ge=1, le=10**10)
    """For the colony and all its projects. By default, LIFE_MAX_TOKENS."""
    ants: int = Field(1, ge=1, le=MAX_ANTS)
    """How many it starts with."""


class Initialized(Wire):
    status: Literal["initialized", "already_initialized"]
    experiment: str
    """The colony's id, as in /api/v1/colonies."""
    cell_id: str
    alive_cells: int


class SpawnRequest(Wire):
    parent_id: ColonyId | None = None
    traits: Traits | None = None
    """Those that are left out get their defaults."""
    experiment_id: ColonyId | None = None
    """Refuse, rather than start a colony, unless this one is running."""


class ReplicateRequest(Wire):
    parent_id: ColonyId
    traits: Traits | None = None
    """What to mutate, in place of the parent's own."""


class HealthRequest(Wire):
    delta: int = Field(ge=-1_000_000, le=1_000_000)


class RepairRequest(Wire):
    reason: _Word = "manual"
    health: int = Field(60, ge=1, le=100)
    """It gets at least this much."""


class StartRequest(Wire):
    cell_id: ColonyId
    traits: Traits | None = None
    """Replaces those of its traits."""


class Cell(Wire):
    cell_id: str
    parent_id: str | None
    status: Literal["alive", "repairing", "dead"]
    """It is `repairing` from a repair until it has finished a turn."""
    health: int
    created_at: float
    traits: Traits


class RuntimeCell(Wire):
    cell_id: str
    traits: Traits
    health: int
    cycle: int
    """Turns that it has finished, in its projects too."""
    consecutive_failures: int
    total_repairs: int
    status: Literal["idle", "thinking", "acting", "repairing", "dead"]
    memory: list[str]
    died_at: float | None
    project: str | None
    """What it is building, or else the last thing that it served."""
    waiting_for: Literal["rest", "start", "slot", "model", "approval"] | None
    """Why no progress is expected now: it rests, was stopped, or waits for a slot, the model server or an approval."""
    progressed_at: float
    """When it last made progress."""


class RuntimeCells(RootModel[dict[str, RuntimeCell]]):
    pass


class LifeEvent(Wire):
    ts: float
    type: str
    detail: dict[str, Any]


class ProjectView(Wire):
    name: str
    owner: str
    status: Literal["building", "served", "unserved", "failed", "dropped"]
    """`unserved` passed its tests and is not running. `dropped` was interrupted, and did not fail."""
    colony_id: str
    """Its build, as in /api/v1/colonies."""
    url: str | None


class State(Wire):
    experiment_id: str | None
    """The latest life colony; null before the first."""
    status: Status | None = None
    cells: dict[str, Cell] = {}
    generation: int = 0
    """How many ants it has ever had."""
    events: list[LifeEvent] = []
    """The latest 50."""
    projects: list[ProjectView] = []
    spend: Spend = Spend()
    max_total_tokens: int = 0


class NoteRequest(Wire):
    message: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NOTE)]


class Note(Wire):
    ts: float
    author: str
    """An ant's id, or `operator`."""
    text: str


class Board(Wire):
    notes: list[Note]
    """The latest 50, oldest first."""
