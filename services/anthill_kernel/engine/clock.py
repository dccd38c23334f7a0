"""Wakes a colony at given times, for scenarios that need it. Otherwise only an event wakes the round."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from anthill_kernel.state.colony import Colony


async def keep_time(colony: Colony[Any], moments: Callable[[], Iterable[float]]) -> None:
    """Wake the colony at each Unix time that `moments` gives, until cancelled. `moments` is called after each event."""
    while True:
        now = time.time()
        colony.wake()
        with suppress(TimeoutError):
            async with asyncio.timeout(min((moment - now for moment in moments() if moment > now), default=None)):
                await colony.reached(colony.state.seq + 1)
