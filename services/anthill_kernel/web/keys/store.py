"""Stores API keys in Redis, as hashes only."""

import asyncio
import hashlib
import hmac
import secrets
import time
from collections.abc import Sequence
from weakref import WeakValueDictionary

from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.keys import KEY_PREFIX, MAX_KEYS, Key, KeyRequest, NewKey

_KEYS, _REVOKED = "anthill:keys", "anthill:keys:revoked"


class Stored(Wire):
    about: Key
    sha256: str


def id_of(key: str) -> str:
    return _hash(key)[:16]


def _hash(key: str) -> str:
    """A key is 256 random bits, so neither a salt nor a slow hash would add anything."""
    return hashlib.sha256(key.encode()).hexdigest()


class KeyStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._changing = asyncio.Lock()
        self._revocations = WeakValueDictionary[str, asyncio.Event]()

    async def create(self, request: KeyRequest, created_by: str) -> NewKey:
        key = KEY_PREFIX + secrets.token_hex(32)
        about = Key(key_id=id_of(key), created_at=time.time(), created_by=created_by, **request.model_dump())
        async with self._changing:
            if await self._redis.hlen(_KEYS) >= MAX_KEYS:
                raise AnthillError(f"A stack has at most {MAX_KEYS} keys. Revoke one.", "TOO_MANY_KEYS", 409)
            await self._redis.hset(_KEYS, about.key_id, Stored(about=about, sha256=_hash(key)).model_dump_json())
        return NewKey(key=key, **about.model_dump())

    async def newest_first(self) -> list[Key]:
        return sorted((stored.about for stored in await self.dump()), key=lambda key: key.created_at, reverse=True)

    async def dump(self) -> list[Stored]:
        return [Stored.model_validate_json(stored) for stored in await self._redis.hvals(_KEYS)]

    async def adopt(self, keys: Sequence[Stored]) -> int:
        """Add keys from a backup, except those that were revoked here. Returns how many were new."""
        added = 0
        async with self._changing:
            for stored in keys:
                key_id = stored.about.key_id
                if not await self._redis.sismember(_REVOKED, key_id) and await self._redis.hlen(_KEYS) < MAX_KEYS:
                    added += await self._redis.hsetnx(_KEYS, key_id, stored.model_dump_json())
        return added

    async def find(self, key_id: str) -> Key | None:
        stored = await self._read(key_id)
        return stored.about if stored else None

    async def recognise(self, key: str) -> Key | None:
        stored = await self._read(id_of(key)) if key.startswith(KEY_PREFIX) else None
        return stored.about if stored and hmac.compare_digest(stored.sha256, _hash(key)) else None

    async def revoke(self, key_id: str) -> None:
        if await self.find(key_id) is None:
            raise AnthillError(f"There is no key {key_id}.", "KEY_NOT_FOUND", 404)
        async with self._changing:
            await self._redis.sadd(_REVOKED, key_id)
            await self._redis.hdel(_KEYS, key_id)
        self.revocation(key_id).set()

    def revocation(self, key_id: str) -> asyncio.Event:
        """Set when the key is revoked. Get it before looking the key up, so that no revocation is missed."""
        return self._revocations.setdefault(key_id, asyncio.Event())

    async def _read(self, key_id: str) -> Stored | None:
        stored = await self._redis.hget(_KEYS, key_id)
        return Stored.model_validate_json(stored) if stored else None
