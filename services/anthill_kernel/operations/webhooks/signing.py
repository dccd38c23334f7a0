"""Signs webhooks by the Standard Webhooks convention, which covers the delivery's id and the time of sending."""

import hmac
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress

from redis.asyncio import Redis

from anthill.base.settings import Settings
from anthill.base.wire import Wire
from anthill.contracts.kernel.webhooks import SigningSecret
from anthill_kernel.web.keys.store import KeyStore

_PREFIX = "whsec_"
_READERS = "anthill:webhooks:readers"


class Reader(Wire):
    """A key that has been shown an owner's signing secret."""

    owner: str | None
    key_id: str


async def readers(redis: Redis) -> list[Reader]:
    return [Reader.model_validate_json(stored) for stored in await redis.smembers(_READERS)]


async def add_readers(redis: Redis, new: Iterable[Reader]) -> None:
    if members := [reader.model_dump_json() for reader in new]:
        await redis.sadd(_READERS, *members)


class Signer:
    def __init__(self, settings: Settings, redis: Redis) -> None:
        self._redis = redis
        self._stack_secret = settings.secret
        given = settings.anthill_webhook_secret.get_secret_value().strip() if settings.anthill_webhook_secret else ""
        # Every receiver holds the key, and none may hold the stack's secret.
        self._given = _key_in(given) if given != settings.secret else b""

    async def secret(self, owner: str | None, key_id: str | None = None) -> SigningSecret:
        """`key_id` is the caller's API key."""
        if self._given:
            return SigningSecret(source="setting", secret=None)
        if key_id:
            await add_readers(self._redis, [Reader(owner=owner, key_id=key_id)])
        # A key that is revoked during this call gets the old secret, which its revocation retires.
        revoked = await self._revoked_readers(owner) - {key_id}
        return SigningSecret(source="derived", secret=_PREFIX + b64encode(self._derive(owner, revoked)).decode())

    async def headers(self, owner: str | None, delivery_id: str, now: int, body: str) -> dict[str, str]:
        key = self._given or self._derive(owner, await self._revoked_readers(owner))
        signature = hmac.digest(key, f"{delivery_id}.{now}.{body}".encode(), "sha256")
        return {
            "webhook-id": delivery_id,
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }

    async def _revoked_readers(self, owner: str | None) -> set[str]:
        key_ids = [reader.key_id for reader in await readers(self._redis) if reader.owner == owner]
        return {key_id for key_id in key_ids if await KeyStore(self._redis).find(key_id) is None}

    def _derive(self, owner: str | None, revoked: set[str]) -> bytes:
        """One key for each owner, so that none can forge another's webhooks. It changes when a reader is revoked."""
        label = "anthill webhooks" if owner is None else f"anthill webhooks of {owner}"
        return hmac.digest(self._stack_secret.encode(), "\n".join([label, *sorted(revoked)]).encode(), "sha256")


def _key_in(secret: str) -> bytes:
    if secret.startswith(_PREFIX):
        with suppress(ValueError):
            return b64decode(secret.removeprefix(_PREFIX), validate=True)
    return secret.encode()
