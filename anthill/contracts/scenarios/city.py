"""Requests of the kernel's city routes. docs/city.md explains them."""

from typing import Annotated

from pydantic import Field

from anthill.base.wire import ColonyId, example
from anthill.contracts.kernel.colonies import DEFAULT_PRIORITY, BudgetConstraints, Priority, StrictRequest, WebhookUrl
from anthill.contracts.scenarios.worlds import MAX_CITIZENS, Key, Prose, Share, World

MAX_TICKS = 10_000
TICKS_PER_DAY = 96
DEFAULT_CITY_TOKENS = 200_000

TickSeconds = Annotated[float, Field(ge=0.1, le=60)]


class CrisisRequest(StrictRequest):
    """A preset, or free text. The other fields replace the preset's."""

    model_config = example(key="pandemic")

    key: Key | None = None
    text: Prose | None = None
    severity: Share | None = None
    institutions: list[Key] | None = Field(None, max_length=20)
    """The institutions whose councils debate it. For free text, the default is the world's first."""
    closes: list[Key] | None = Field(None, max_length=200)


class CityRequest(StrictRequest):
    model_config = example(crisis={"key": "pandemic"}, ticks=200, seed=1)

    colony_id: ColonyId | None = None
    """Generated if left out."""
    world: World | None = None
    """Replaces the configured world."""
    citizens: int | None = Field(None, ge=1, le=MAX_CITIZENS)
    """By default, as many as the world has. Any more are generated from those."""
    crisis: CrisisRequest | None = None
    """It begins at the first tick."""
    ticks: int = Field(MAX_TICKS, ge=1, le=MAX_TICKS)
    """The city ends after this many."""
    tick_seconds: TickSeconds = 1
    lockstep: bool = False
    """The clock runs at full speed and waits for every reply, so that the same replies give the same history."""
    seed: int | None = Field(None, ge=0, lt=2**31)
    budget_constraints: BudgetConstraints = BudgetConstraints(max_total_tokens=DEFAULT_CITY_TOKENS)
    priority: Priority = DEFAULT_PRIORITY
    """Its rank in the queue, if it has to wait. 1 goes first."""
    webhook_url: WebhookUrl | None = None
    """Where to post when it ends."""


class SpeedRequest(StrictRequest):
    model_config = example(tick_seconds=0.5)

    tick_seconds: TickSeconds
