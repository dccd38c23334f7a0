"""Moves the bodies that release 0.1.0 kept in Redis to disk."""

import logging
from contextlib import suppress
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from anthill.store.bodies import Bodies
from anthill.store.event_log import colony_key

logger = logging.getLogger(__name__)
_BATCH = 64


async def move_bodies(redis: Redis, bodies: Bodies) -> None:
    """Call it before any colony is loaded. A body leaves Redis only once it is on disk, so a crash loses none."""
    before, _, after = (pattern := colony_key("*", "bodies")).partition("*")
    keys = {str(key) async for key in redis.scan_iter(pattern, count=10_000, _type="hash")}
    if not keys:
        return
    logger.warning("Moving prompts, replies and check results from Redis to disk. Colonies: %d", len(keys))
    for key in keys:
        cursor: Any = None
        while cursor != 0:
            batch: Any
            cursor, batch = await redis.hscan(key, cursor or 0, count=_BATCH)
            if batch:
                await bodies.put(key.removeprefix(before).removesuffix(after), [one.encode() for one in batch.values()])
                await redis.hdel(key, *batch)
    with suppress(ResponseError):  # a rewrite is under way, or this Redis does not allow one
        await redis.bgrewriteaof()  # or its file would keep them, and load them again at each start
