"""Computes a colony's scene at any event, starting from the nearest of the scenes that it stores periodically."""

import base64
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from typing import Any

from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import ScenarioName
from anthill.events import Event
from anthill.events.colony import ColonyCreated
from anthill.store.event_log import EventLog, colony_key
from anthill_kernel.views.scene.fold import PLAIN_SCENE, SceneFold
from anthill_kernel.views.scene.records import FORMAT, Scene

STORED_EVERY = 2000
SceneFolds = Mapping[ScenarioName, SceneFold[Any]]


def scenes_key(colony_id: str) -> str:
    return colony_key(colony_id, f"scenes:{FORMAT}")


class Scenes:
    def __init__(self, redis: Redis, log: EventLog, folds: SceneFolds) -> None:
        self._redis = redis
        self._log = log
        self._folds = folds

    async def at(self, colony_id: str, seq: int) -> Scene:
        """Just after event `seq`, or after the last if the log is shorter."""
        return await self._fold_up_to(await self._fold_of(colony_id), colony_id, seq)

    async def frames(self, colony_id: str, after: int, events: AsyncIterable[Event]) -> AsyncIterator[tuple[int, str]]:
        """What each of `events`, which follow `after`, changes."""
        fold = await self._fold_of(colony_id)
        scene = await self._fold_up_to(fold, colony_id, after)
        if scene.colony.seq < after:
            raise AnthillError(f"Colony {colony_id} has no event {after}.", "EVENT_NOT_FOUND", 404)
        return ((event.seq, fold.apply(scene, event).frame()) async for event in events)

    async def _fold_of(self, colony_id: str) -> SceneFold[Scene]:
        first = [event.payload async for event in self._log.read(colony_id, until=1)]
        return self._folds[first[0].scenario] if first and isinstance(first[0], ColonyCreated) else PLAIN_SCENE

    async def _fold_up_to(self, fold: SceneFold[Scene], colony_id: str, seq: int) -> Scene:
        key = scenes_key(colony_id)
        stored = min(seq // STORED_EVERY, await self._redis.hlen(key))  # they are stored in order, with no gaps
        packed = await self._redis.hget(key, str(stored))
        scene = fold.stored.validate_json(zlib.decompress(base64.b64decode(packed))) if packed else fold.scene()
        async for event in self._log.read(colony_id, scene.colony.seq, until=seq):
            fold.apply(scene, event)
            if event.seq % STORED_EVERY == 0:
                saved = base64.b64encode(zlib.compress(fold.stored.dump_json(scene), 1))
                await self._redis.hset(key, str(event.seq // STORED_EVERY), saved)
        return scene
