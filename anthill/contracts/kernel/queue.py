"""Requests and responses of the routes for the queue, reuse and a colony's metrics. See docs/colonies.md."""

from typing import Literal

from pydantic import Field

from anthill.base.wire import ColonyId, Page, Wire, example
from anthill.contracts.kernel.colonies import MAX_ROUNDS, Priority, Status, Text
from anthill.contracts.turn.models import Spend

Shortage = Literal["slots", "colonies", "vram"]


class ReuseRequest(Wire):
    model_config = example(task="Accept fractions too", check="pytest -q")

    task: Text
    """The new goal."""
    colony_id: ColonyId | None = None
    """For the new colony. Generated if left out."""
    check: Text | None = None
    """If left out, the old colony's. With null, the new one finds the project's own."""
    setup: Text | None = None
    """By default, the old colony's."""
    max_rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS)
    """By default, the old colony's."""
    priority: Priority | None = None
    """By default, the old colony's."""
    preserve_history: bool = True
    """Copy the documents and the hints that are for all tasks, and tell the ants of the earlier goals."""
    clear_workspace: bool = False
    """Start with no files, instead of from the best commit."""
    start_immediately: bool = True
    """Start it, or queue it. Otherwise it waits for `/start`."""


class QueuedColony(Wire):
    colony_id: str
    task: str
    priority: int
    position: int
    """From 1, among all owners' colonies."""
    queued_at: float


class QueueView(Page[QueuedColony]):
    waiting_for: Shortage | None
    """What there is too little of for another colony. Null if one could start now."""
    max_colonies: int
    """ANTHILL_MAX_COLONIES."""
    free_vram_mb: int | None
    """On the GPU that has the most. Null if the kernel sees none, or ANTHILL_MIN_FREE_VRAM_MB is 0."""


class ColonyMetrics(Wire):
    colony_id: str
    status: Status
    events: int
    rounds: int
    seconds: float
    """From its start to its last event."""
    queued_seconds: float
    """How long it waited in the queue, or has so far."""
    spend: Spend
    turns: dict[str, int]
    """The number of turns that have ended, by outcome."""
    mean_turn_seconds: float | None
    """From a turn's opening to its end. Null before the first has ended."""
    steps: int = 0
    """The number of steps in all turns. A step is a reply with the results of its tool calls."""
    candidates: int
    """The number of candidates that reached the gate."""
    merged: int
    """The number of candidates that were merged."""
    rejected: dict[str, int]
    """The number of candidates that were rejected, by the gate's reason."""
    regret: float | None
    """At the last audit."""
