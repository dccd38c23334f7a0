"""Tracks the uploads that were begun for a colony and have not arrived. It cannot start without them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi.exceptions import RequestValidationError
from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.store.event_log import colony_key
from anthill_kernel.state.colony import Colony


class PendingUploads:
    """In Redis, so that a restart forgets none, and under the colony's own keys, which are erased with it."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    @asynccontextmanager
    async def receiving(self, colony: Colony[Any], what: str, *, essential: bool = False) -> AsyncIterator[None]:
        """Unless it is `essential`, a caller who is told that the file is refused may go on without it."""
        if colony.state.status != "created":
            yield
            return
        key = _key(colony)
        is_first_try = await self._redis.sadd(key, what)
        try:
            yield
        except BaseException as error:
            if colony.gone or (_is_refusal(error) and is_first_try and not essential):
                await self._redis.srem(key, what)
            raise
        await self._redis.srem(key, what)

    async def lacking(self, colony: Colony[Any]) -> list[str]:
        return sorted(map(str, await self._redis.smembers(_key(colony)))) if colony.state.status == "created" else []

    async def require_none(self, colony: Colony[Any], *, being_created: bool) -> None:
        lacking = ["its files"] if being_created else await self.lacking(colony)
        if lacking and colony.state.status == "created":
            cause = f"Colony {colony.state.id} cannot start without {', '.join(lacking)}"
            fix = "Wait for it, send it again, or destroy the colony."
            raise AnthillError(f"{cause}: the upload is under way, or it failed. {fix}", "UPLOAD_INCOMPLETE", 409)


def _is_refusal(error: BaseException) -> bool:
    """Whether the file itself was refused, rather than the request being interrupted or badly timed."""
    if isinstance(error, AnthillError):
        return error.status in (409, 413, 422)
    return isinstance(error, RequestValidationError)


def _key(colony: Colony[Any]) -> str:
    return colony_key(colony.state.id, "uploads")
