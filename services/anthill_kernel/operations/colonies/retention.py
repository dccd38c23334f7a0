"""Destroys colonies in which nothing has happened for ANTHILL_RETENTION_DAYS."""

import asyncio
import logging
import time

from anthill.base.cancelling import raise_if_cancelled
from anthill_kernel.engine.colonies import Colonies

logger = logging.getLogger(__name__)
_EVERY_SECONDS = 3600


async def retain(colonies: Colonies, days: float) -> None:
    while True:
        try:
            await expire(colonies, time.time() - days * 86_400)
        except Exception:
            logger.exception("Old colonies are kept for another hour")
        raise_if_cancelled()
        await asyncio.sleep(_EVERY_SECONDS)


async def expire(colonies: Colonies, before: float) -> None:
    """A colony that is queued, running or paused stays. A project is destroyed with its life colony."""
    ids = await colonies.ids()
    for colony_id in ids:
        if (colony := await colonies.find(colony_id)) is None:
            continue
        state = colony.state
        is_idle = state.ending is not None or state.status == "created"
        is_old = max(state.updated, state.imported or 0) < before
        if is_idle and is_old and not (state.parent and state.parent.colony_id in ids):
            logger.info("Colony %s is older than ANTHILL_RETENTION_DAYS, and is destroyed", colony_id)
            await colonies.destroy(colony)
