"""The model server's slots, shared among colonies."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Slots:
    """First come, first served. A colony asks for one slot at a time, so colonies that are waiting take turns."""

    def __init__(self) -> None:
        self._size = 0
        self._sizes: dict[str, int] = {}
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

    def join(self, colony_id: str, size: int) -> None:
        """There are as many as the largest model in use has. The proxy keeps each server to its own size."""
        self._sizes[colony_id] = size
        self._resize()

    def update(self, colony_id: str, size: int) -> None:
        if colony_id in self._sizes:
            self.join(colony_id, size)

    def leave(self, colony_id: str) -> None:
        self._sizes.pop(colony_id, None)
        self._resize()

    def _resize(self) -> None:
        self._size = max(self._sizes.values(), default=self._size)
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

    async def lend(self, meanwhile: Awaitable[T]) -> T:
        """Let others use the caller's slot for a while. However this ends, the caller has one to give back."""
        self.give_back()
        try:
            result = await meanwhile
            await self.take()
        except BaseException:
            self._taken += 1
            raise
        return result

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
