"""Limits how long turns wait for the embedding index. After a time-out or an error, they go ahead without it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from anthill.base.errors import AnthillError
from anthill.clients.memory import IndexClient
from anthill.events import Payload
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.state.core import Task

LOADING_SECONDS = 180
"""Waited once, for the index to load, and only if the user switched on a mechanism or uploaded a document."""
_PAUSE_SECONDS = 60
T = TypeVar("T")


class IndexWait:
    def __init__(
        self, colony: AnyColony, index: IndexClient, seconds: float, missed: Callable[[str], list[Payload]]
    ) -> None:
        """`seconds` are for one lookup. `missed` is given the cause of a miss, and returns the events to record."""
        self._colony = colony
        self._index = index
        self._seconds = seconds
        self._missed = missed
        self._has_waited = False
        self._paused_until = 0.0

    async def look_up(self, task: Task, lookup: Callable[[], Awaitable[list[T]]]) -> list[T]:
        if time.monotonic() < self._paused_until:
            return []
        try:
            if not self._has_waited:
                self._has_waited = True
                await self._index.open(LOADING_SECONDS)
            async with asyncio.timeout(self._seconds):
                return await lookup()
        except (AnthillError, TimeoutError) as error:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            detail = str(error) or f"The index did not answer in {self._seconds:g} s."
            await self._colony.decide(lambda: self._missed(detail), cause=task.latest)
            return []
