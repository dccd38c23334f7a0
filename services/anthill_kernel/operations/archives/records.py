"""A colony's metadata in an archive."""

from typing import Self

from pydantic import model_validator

from anthill.base.wire import ObjectId, Wire
from anthill.contracts.kernel.costs import Entry
from anthill.contracts.turn.models import Spend

_MOST_TOKENS, _MOST_USD = 10**14, 10**8  # so that the ledger's sums stay exact


class ColonyRecord(Wire):
    created_at: float
    """Together with the id, this identifies the colony."""
    events: int
    foreign: list[ObjectId]
    """Commits from a user's own repository, whose parents are not in the pack."""
    overlay: ObjectId | None = None
    """The commit with the ignored, submodules' and LFS files that the check gets. No event names it."""
    spend: list[Entry]
    lacking: list[str] = []
    """Uploads that had not arrived. The colony cannot start without them."""

    @property
    def total(self) -> Spend:
        return sum((entry.spend for entry in self.spend), Spend())

    @model_validator(mode="after")
    def _fits_the_ledger(self) -> Self:
        amounts = (amount for entry in self.spend for _, amount in entry.spend)
        if not all(0 <= amount <= _MOST_TOKENS for amount in amounts) or self.total.usd > _MOST_USD:
            raise ValueError("an amount in spend is out of range")
        if any(amount > _MOST_TOKENS for _, amount in self.total):
            raise ValueError("spend adds up to too much")
        return self
