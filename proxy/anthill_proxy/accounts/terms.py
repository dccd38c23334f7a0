"""The ledger's value types: accounts, prices and reservations. Money is kept in whole nanodollars, rounded up."""

import math
from dataclasses import dataclass
from typing import Any

NANO = 10**9
_MAX_NANO = 10**15  # the largest cap, and still exact in Lua's floats


@dataclass(frozen=True)
class Account:
    name: str
    """A colony's id, or a name that no colony can have."""
    tokens: int | None = None
    usd: float | None = None


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def nano(self, prompt: int, written: int) -> int:
        pico = prompt * _round_up(self.input * 10**6) + written * _round_up(self.output * 10**6)
        return min(-(-pico // 1000), _MAX_NANO)


@dataclass(frozen=True)
class Call:
    colony: str | None
    turn: str | None
    caste: str | None
    model: str
    price: Price | None
    """None if it is not known."""
    conversation: str | None = None


class Reservation:
    """The caller keeps `prompt` and `written` up to date. They are charged when the call ends, however it ends."""

    def __init__(self, price: Price | None, prompt: int, reply_tokens: int, choices: int = 1) -> None:
        self.reply_tokens = reply_tokens
        """How long each choice may be."""
        self.prompt = self.written = 0
        self.estimated = True
        self.usd: float | None = None
        """The provider's own figure, if it gave one."""
        self.reply: dict[str, Any] | None = None
        """Recorded together with the charge."""
        self.last_prompt: str | None = None
        """Recorded with the reply, for the conversation's next call."""
        self.most_written = reply_tokens * choices
        self._price = price
        self._most_read = prompt

    def charge_all(self) -> None:
        self.prompt, self.written = self._most_read, self.most_written
        self.estimated, self.usd = True, None

    @property
    def tokens(self) -> int:
        return self.prompt + self.written

    @property
    def nano(self) -> int | None:
        if self.usd is not None and 0 <= self.usd <= _MAX_NANO / NANO:
            return _round_up(self.usd * NANO)
        return self._price.nano(self.prompt, self.written) if self._price else None

    @property
    def cost(self) -> float | None:
        """In US dollars, if that is known."""
        return None if (nano := self.nano) is None else nano / NANO


def _round_up(amount: float) -> int:
    """Rounded up, but not for the noise in a float's last digits."""
    return math.ceil(amount * (1 - 1e-15))
