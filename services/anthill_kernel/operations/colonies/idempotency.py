"""Handles `Idempotency-Key`, so that a request that is sent twice creates one colony."""

import asyncio
import hashlib
import json
import secrets
import time
from typing import Annotated
from weakref import WeakValueDictionary

from fastapi import Header
from pydantic import BaseModel
from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill_kernel.engine.colonies import DEFAULT_SETUP, AnyColony, Colonies, ScenarioSetup

KEPT_SECONDS = 24 * 3600
IdempotencyKey = Annotated[
    str | None,
    Header(pattern=r"^[ -~]{1,255}$", description="For 24 hours, the same key and body give the same colony."),
]


class _Receipt(Wire):
    request: str
    """The request's digest."""
    colony_id: str
    asked: float
    created: float | None = None
    """Set once creation has finished. It also distinguishes the colony from a later one with the same id."""


class IdempotentCreator:
    def __init__(self, colonies: Colonies, redis: Redis) -> None:
        self._colonies = colonies
        self._redis = redis
        self._locks = WeakValueDictionary[str, asyncio.Lock]()

    async def create(
        self,
        request: ColonyRequest,
        owner: str | None,
        key: str | None,
        setup: ScenarioSetup = DEFAULT_SETUP,
        body: BaseModel | None = None,
    ) -> AnyColony:
        """`body` is what the caller sent, if `request` was made from it and may differ each time."""
        if key is None:
            return await self._colonies.create(request, owner, setup)
        name = f"anthill:idempotency:{_digest([owner, key])}"
        digest = _digest((body or request).model_dump(mode="json", exclude_unset=True))
        async with self._locks.setdefault(name, asyncio.Lock()):
            if stored := await self._redis.get(name):
                receipt = _Receipt.model_validate_json(stored)
                if receipt.request != digest:
                    cause = "This Idempotency-Key came with another request. Send a new key."
                    raise AnthillError(cause, "IDEMPOTENCY_KEY_REUSED")
                if colony := await self._made(receipt, owner):
                    return colony
            receipt = _Receipt(request=digest, colony_id=request.colony_id or secrets.token_hex(4), asked=time.time())
            await self._keep(name, receipt)  # first, or a crash could leave a colony that no retry finds
            named = request.model_copy(update={"colony_id": receipt.colony_id})
            try:
                colony = await self._colonies.create(named, owner, setup)
            except AnthillError:
                await self._redis.delete(name)  # a request that is refused does not use up its key
                raise
            await self._keep(name, receipt.model_copy(update={"created": colony.state.created}))
            return colony

    async def _made(self, receipt: _Receipt, owner: str | None) -> AnyColony | None:
        colony = await self._colonies.find(receipt.colony_id)
        if colony is None or colony.state.owner != owner:
            return None
        if receipt.created is not None:
            return colony if colony.state.created == receipt.created else None
        return colony if colony.state.created >= receipt.asked else None

    async def _keep(self, name: str, receipt: _Receipt) -> None:
        await self._redis.set(name, receipt.model_dump_json(), ex=KEPT_SECONDS)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
