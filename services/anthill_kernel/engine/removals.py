"""Removes colonies in the background, and retries each removal until it succeeds."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from anthill.store.event_log import EventLog

logger = logging.getLogger(__name__)
_FIRST_PAUSE, _LONGEST_PAUSE = 2, 60
_WAIT_SECONDS = 20


class Removals:
    def __init__(self, log: EventLog, on_erased: Callable[[str], None]) -> None:
        self.under_way: dict[str, asyncio.Task[None]] = {}
        self._log = log
        self._on_erased = on_erased

    def begin(self, colony_id: str, remove_parts: Callable[[], Awaitable[None]]) -> None:
        if colony_id not in self.under_way:
            self.under_way[colony_id] = asyncio.create_task(self._remove(colony_id, remove_parts))

    async def is_done(self, colony_id: str, within: float | None = _WAIT_SECONDS) -> bool:
        erasure = self.under_way.get(colony_id)
        return erasure is None or bool((await asyncio.wait([erasure], timeout=within))[0])

    async def _remove(self, colony_id: str, remove_parts: Callable[[], Awaitable[None]]) -> None:
        """The log is erased last, so that a removal can resume after a crash."""
        pause = _FIRST_PAUSE
        while True:
            try:
                await self._log.mark_for_removal(colony_id)
                await remove_parts()
                await self._log.erase(colony_id)
            except Exception:
                logger.exception("Colony %s is not yet all removed. The next try is in %d s", colony_id, pause)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                del self.under_way[colony_id]
                self._on_erased(colony_id)
                return
