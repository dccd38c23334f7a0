"""The model server's slots, shared among colonies."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager


class Slots:
    """First come, first served. A colony asks for one slot at a time, so colonies that are waiting take turns."""

    def __init__(self) -> None:
        self._size = 0
        self._taken = 0
        self.waiting = 0
        """How many are in line for one."""
        self.away = 0
        """How many turns wait for a tool, and have lent theirs."""
        self._line = asyncio.Lock()
        self._freed = asyncio.Event()

    @property
    def busy(self) -> int:
        return self._taken

    @property
    def total(self) -> int:
        return self._size

    def resize(self, size: int) -> None:
        self._size = size
        self._freed.set()

    async def take(self) -> None:
        self.waiting += 1
        try:
            async with self._line:
                while self._taken >= self._size:
                    self._freed.clear()
                    await self._freed.wait()
                self._taken += 1
        finally:
            self.waiting -= 1

    async def lend(self, meanwhile: Awaitable[None]) -> None:
        """Let others use the caller's slot for a while. However this ends, the caller has one to give back."""
        self.give_back()
        try:
            await meanwhile
            await self.take()
        except asyncio.CancelledError:
            self._taken += 1
            raise

    @contextmanager
    def lent_while_away(self) -> Iterator[Callable[[bool], None]]:
        """Gives what to tell when the caller's turn goes and comes. It has its slot back at once, even if that is one
        too many, since its cell does not wait: the proxy keeps the server to its size."""
        lent = False

        def tell(away: bool) -> None:
            nonlocal lent
            self._taken -= away - lent
            self.away += away - lent
            lent = away
            self._freed.set()

        try:
            yield tell
        finally:
            tell(False)

    def give_back(self) -> None:
        self._taken -= 1
        self._freed.set()
