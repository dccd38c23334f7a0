"""Checks for `anthill diag` that Redis takes writes and is durable."""

import asyncio

from redis.asyncio import Redis
from redis.exceptions import RedisError

from anthill.contracts.findings import Finding

_SECONDS = 2


async def examine_redis(redis: Redis) -> list[Finding]:
    try:
        async with asyncio.timeout(_SECONDS):
            await redis.set("anthill:diagnostics", 1)
            info = await redis.info()
    except (TimeoutError, RedisError) as error:
        detail = f"It takes no writes ({str(error) or f'no answer in {_SECONDS} s'})."
        fix = "Read Redis's log. Free some of its disk or memory, or start it again."
        return [Finding(name="redis", status="fault", detail=detail, fix=fix)]
    detail = f"Version {info['redis_version']}, using {info['used_memory_human']}."
    durability = Finding(name="durability", status="ok", detail="Redis has an append-only file, and evicts nothing.")
    if not info["aof_enabled"] or info["maxmemory_policy"] != "noeviction":
        fix = "Give it `appendonly yes` and `maxmemory-policy noeviction`."
        durability = Finding(name="durability", status="fault", detail="Redis may lose events.", fix=fix)
    return [Finding(name="redis", status="ok", detail=detail), durability]
