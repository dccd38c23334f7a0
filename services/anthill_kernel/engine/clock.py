"""For a scenario whose work comes with time. The round only looks again after an event, or when it is woken."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from anthill_kernel.state.colony import Colony


async def keep_time(colony: Colony[Any], moments: Callable[[], Iterable[float]]) -> None:
    """Wake the colony at each of the Unix times that `moments` gives, until cancelled. It is asked after each event."""
    while True:
        now = time.time()
        colony.wake()
        with suppress(TimeoutError):
            async with asyncio.timeout(min((moment - now for moment in moments() if moment > now), default=None)):
                await colony.reached(colony.state.seq + 1)
