"""A semaphore for the model server's slots, which all colonies share."""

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
        """How many callers are waiting for a slot."""
        self.away = 0
        """How many turns are waiting for a tool, and have lent their slot."""
        self._lock = asyncio.Lock()
        self._freed = asyncio.Event()

    @property
    def busy(self) -> int:
        return self._taken

    @property
    def total(self) -> int:
        return self._size

    def join(self, colony_id: str, size: int) -> None:
        """There are as many slots as the largest model in use has. The proxy enforces each server's own limit."""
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
            async with self._lock:
                while self._taken >= self._size:
                    self._freed.clear()
                    await self._freed.wait()
                self._taken += 1
        finally:
            self.waiting -= 1

    async def lend(self, meanwhile: Awaitable[T]) -> T:
        """Lend the caller's slot while `meanwhile` runs. However this ends, the caller has a slot to give back."""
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
        """Yields a callback that lends the caller's slot while its turn waits for a tool, and then takes it back.

        The slot is taken back at once, even if that is one too many, since the cell does not wait for it. The proxy
        enforces the server's limit.
        """
        lent = False

        def set_away(away: bool) -> None:
            nonlocal lent
            self._taken -= away - lent
            self.away += away - lent
            lent = away
            self._freed.set()

        try:
            yield set_away
        finally:
            set_away(False)

    def give_back(self) -> None:
        self._taken -= 1
        self._freed.set()
