"""Stores webhook deliveries in Redis and in memory. They are made from colonies' logs, with a cursor for each log."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Callable, Sequence

from pydantic import BaseModel
from redis.asyncio import Redis

from anthill.contracts.kernel.colonies import Failure
from anthill.contracts.kernel.evidence import ShortEvidence
from anthill.contracts.kernel.webhooks import ApprovalNews, Delivery, EndingNews, News, origin_of
from anthill.events import Event
from anthill.events.approvals import ApprovalRequested
from anthill.events.colony import ColonyEnded, RoundStarted
from anthill.store.event_log import colony_key
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.operations.webhooks.retries import RETRY_SECONDS

logger = logging.getLogger(__name__)
MAX_DELIVERIES = 1000
"""For each owner, so that one owner's dead receiver cannot push out another's deliveries."""
_KEY = "anthill:webhooks"
_LONGEST_SUMMARY = 2000
_MOST_EVIDENCE = 50


class _Cursor(BaseModel):
    seq: int = 0
    round: int = 0


class Outbox:
    def __init__(self, redis: Redis, colonies: Colonies) -> None:
        self._redis = redis
        self._colonies = colonies
        self._deliveries: dict[str, Delivery] | None = None
        self._writing = asyncio.Lock()

    async def deliveries(self) -> list[Delivery]:
        """Oldest first."""
        async with self._writing:
            return list((await self._loaded()).values())

    async def collect(self, colony_id: str) -> None:
        """Add deliveries for the colony's events past the cursor. It is safe at any time, and after any crash."""
        async with self._writing:
            url = await self._colonies.webhook_url(colony_id)
            if not url or not (colony := await self._colonies.find(colony_id)):
                return
            place = colony_key(colony_id, "webhook-cursor")
            cursor, fresh = _Cursor.model_validate_json(await self._redis.get(place) or "{}"), []
            async for event in self._colonies.log.read(colony_id, cursor.seq):
                cursor.seq = event.seq
                if isinstance(event.payload, RoundStarted):
                    cursor.round = event.payload.round
                elif news := _news(event, colony.state.owner, cursor.round):
                    fresh.append(_delivery(news, origin_of(url)))
            known = await self._loaded()
            if fresh := [delivery for delivery in fresh if delivery.delivery_id not in known]:
                owned = [delivery for delivery in known.values() if delivery.body.client_id == colony.state.owner]
                await self._write(fresh, _surplus([*owned, *fresh]), {place: cursor.model_dump_json()})

    async def change(self, delivery_id: str, how: Callable[[Delivery], Delivery]) -> Delivery | None:
        """None if the delivery no longer exists."""
        async with self._writing:
            if delivery := (await self._loaded()).get(delivery_id):
                await self._write([delivery := how(delivery)], [], {})
            return delivery

    async def forget(self, colony_id: str) -> None:
        async with self._writing:
            known = (await self._loaded()).values()
            await self._write([], [delivery for delivery in known if delivery.colony_id == colony_id], {})

    async def _loaded(self) -> dict[str, Delivery]:
        if self._deliveries is None:
            stored = map(Delivery.model_validate_json, await self._redis.hvals(_KEY))
            ordered = sorted(stored, key=lambda delivery: delivery.created_at)
            self._deliveries = {delivery.delivery_id: delivery for delivery in ordered}
        return self._deliveries

    async def _write(self, kept: Sequence[Delivery], dropped: Sequence[Delivery], cursors: dict[str, str]) -> None:
        """Write everything in one transaction."""
        known = await self._loaded()
        async with self._redis.pipeline() as transaction:
            for delivery in kept:
                transaction.hset(_KEY, delivery.delivery_id, delivery.model_dump_json())
            for delivery in dropped:
                transaction.hdel(_KEY, delivery.delivery_id)
            for place, cursor in cursors.items():
                transaction.set(place, cursor)
            await transaction.execute()
        known.update({delivery.delivery_id: delivery for delivery in kept})
        for delivery in dropped:
            del known[delivery.delivery_id]


def is_news(event: Event) -> bool:
    return isinstance(event.payload, ColonyEnded | ApprovalRequested)


def _news(event: Event, owner: str | None, rounds: int) -> News | None:
    about = {"colony_id": event.colony_id, "client_id": owner, "seq": event.seq, "timestamp": event.ts}
    match event.payload:
        case ColonyEnded(ending=ending, spend=spend):
            summary = ending.summary[:_LONGEST_SUMMARY]
            failure = Failure(code=ending.code, detail=summary) if ending.code else None
            return EndingNews(
                **about,
                status=ending.status,
                summary=summary,
                evidence=ShortEvidence.of(ending.evidence, _MOST_EVIDENCE),
                failure=failure,
                rounds_completed=rounds,
                metrics=spend,
            )
        case ApprovalRequested(request_id=request_id, ant_id=ant_id, ask=ask, summary=summary):
            asked = {"action": ask.action, "tool": ask.tool, "summary": summary[:_LONGEST_SUMMARY]}
            return ApprovalNews(**about, **asked, request_id=request_id, agent_id=ant_id)
    return None


def _delivery(news: News, destination: str) -> Delivery:
    now = time.time()
    event = f"{news.colony_id} {news.seq} {news.timestamp}"  # with the time, since a colony's id can be used again
    return Delivery(
        delivery_id=f"msg_{hashlib.sha256(event.encode()).hexdigest()[:24]}",
        colony_id=news.colony_id,
        destination=destination,
        body=news,
        status="pending",
        created_at=now,
        next_attempt_at=now,
        retry_until=now + RETRY_SECONDS,
    )


def _surplus(deliveries: list[Delivery]) -> list[Delivery]:
    """The deliveries to drop: the oldest, and pending ones only when there is no other."""
    surplus = sorted(deliveries, key=lambda delivery: delivery.status == "pending")[:-MAX_DELIVERIES]
    for delivery in surplus:
        if delivery.status == "pending":
            logger.warning("Webhook %s is dropped: its owner has %d pending", delivery.delivery_id, MAX_DELIVERIES)
    return surplus
