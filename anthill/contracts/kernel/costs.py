"""Token and money costs: the proxy's ledger totals, and the report of the kernel's /api/v1/costs."""

from pydantic import Field

from anthill.base.wire import ColonyId, Page, Wire
from anthill.contracts.kernel.colonies import Status
from anthill.contracts.turn.models import Spend


class CostBreakdownRequest(Wire):
    colonies: list[ColonyId] = Field(max_length=100_000)
    """The colonies whose entries are wanted."""


class Total(Wire):
    spend: Spend
    max_tokens: int | None
    max_usd: float | None


class Entry(Wire):
    turn: str | None
    caste: str | None
    model: str
    spend: Spend


class CostBreakdown(Wire):
    date: str
    day: Total
    stack: Total
    operator: Spend
    entries: list[Entry]
    """The whole stack's entries, not split by turn."""
    colonies: dict[str, list[Entry]]
    """Each colony's own entries, without its projects'."""


class Share(Wire):
    name: str | None
    """Null for the caste of calls that no ant made."""
    spend: Spend


class Change(Wire):
    commit: str
    tasks: list[str]
    """The titles of the tasks that it merged work for."""
    turns: int
    spend: Spend
    """Of every attempt at those tasks, failed and cancelled ones included."""


class ColonyCost(Wire):
    colony_id: str
    parent_id: str | None
    """The life colony whose project this is."""
    task: str
    status: Status
    spend: Spend
    """Its own spend. A life colony's projects are listed separately, although they share its caps."""
    max_tokens: int
    max_usd: float | None
    changes: list[Change]
    unmerged: Spend
    """The part of `spend` that has led to no merge."""


class CostReport(Wire):
    date: str
    """Today, in UTC."""
    day: Total | None
    """Of the whole stack. This and the next two are null, except for an admin."""
    stack: Total | None
    operator: Spend | None
    """Calls made with the secret, which belong to no colony."""
    spend: Spend
    """What `castes` and `models` each add up to: the colony asked for and its projects, or all the caller may see."""
    castes: list[Share]
    models: list[Share]
    colonies: Page[ColonyCost]
    """The one that was asked for and its projects, or all, newest first."""
