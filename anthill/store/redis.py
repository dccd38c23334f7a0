"""The connection to Redis."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import ConstantBackoff

from anthill.base.formats import FORMAT, require_format

# Blocking reads return this often, well inside the socket's timeout.
BLOCK_MS = 2000
_FORMAT = "anthill:format"


def connect(url: str) -> Redis:
    """A client that retries while Redis restarts. Every write that we make is safe to repeat."""
    pool = BlockingConnectionPool.from_url(
        url, decode_responses=True, max_connections=512, socket_timeout=30, retry=Retry(ConstantBackoff(0.25), 480)
    )
    return Redis.from_pool(pool)


@asynccontextmanager
async def open_store(url: str) -> AsyncIterator[Redis]:
    """A service's connection. It refuses a later release's data, which a host that was not upgraded may be given."""
    async with connect(url) as redis:
        found = await redis.get(_FORMAT)
        require_format("The data in Redis", str(found or FORMAT))
        if found != str(FORMAT):  # on a full disk, Redis refuses even a write that would change nothing
            await redis.set(_FORMAT, FORMAT)
        yield redis
