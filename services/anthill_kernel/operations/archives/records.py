"""A colony's metadata in an archive, and the functions that find the commits and bodies that its events name."""

import re
from collections.abc import Iterator
from typing import Self

from pydantic import model_validator

from anthill.base.wire import ObjectId, Wire
from anthill.contracts.kernel.costs import Entry
from anthill.contracts.turn.models import Spend
from anthill.events import Event, Payload, board, build

_COMMIT_FIELDS = ("base", "origin", "commit", "old", "new", "stubs", "foothold", "foothold_base")
_BODY_FIELDS = ("spec", "outcome", "result", "answers", "dna", "body")
_BODY_NAME = re.compile(r"[0-9a-f]{32}")
_MOST_TOKENS, _MOST_USD = 10**14, 10**8  # so that the ledger's sums stay exact


class ColonyRecord(Wire):
    created_at: float
    """Together with the id, this identifies the colony."""
    events: int
    foreign: list[ObjectId]
    """Commits from a user's own repository, whose parents are not in the pack."""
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


def commits_in(event: Event) -> list[str]:
    payload = event.payload
    if not isinstance(payload, build.Payload | board.TurnOpened):
        return []
    return [commit for name, commit in payload if name in _COMMIT_FIELDS and commit]


def bodies_in(payload: Payload | build.Score) -> Iterator[str]:
    for name, value in payload:
        if isinstance(value, build.Score):
            yield from bodies_in(value)
        elif name in _BODY_FIELDS and isinstance(value, str) and _BODY_NAME.fullmatch(value):
            yield value
