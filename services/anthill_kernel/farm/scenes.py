"""A colony's scene at any event. Every so often one is stored, so that none is far from the last."""

import base64
import zlib
from collections.abc import AsyncIterable, AsyncIterator

from pydantic import TypeAdapter
from redis.asyncio import Redis

from anthill.errors import AnthillError
from anthill.event_log import EventLog, colony_key
from anthill.events import Event
from anthill_kernel.farm import fold
from anthill_kernel.farm.records import FORMAT, Scene

STORED_EVERY = 2000
_SCENE = TypeAdapter(Scene)


def scenes_key(colony_id: str) -> str:
    return colony_key(colony_id, f"scenes:{FORMAT}")


class Scenes:
    def __init__(self, redis: Redis, log: EventLog) -> None:
        self._redis = redis
        self._log = log

    async def at(self, colony_id: str, seq: int) -> Scene:
        """Just after event `seq`, or after the last if the log is shorter."""
        key = scenes_key(colony_id)
        stored = min(seq // STORED_EVERY, await self._redis.hlen(key))  # they are stored in order, with no gaps
        packed = await self._redis.hget(key, str(stored))
        scene = _SCENE.validate_json(zlib.decompress(base64.b64decode(packed))) if packed else Scene()
        async for event in self._log.read(colony_id, scene.colony.seq, until=seq):
            fold.apply(scene, event)
            if event.seq % STORED_EVERY == 0:
                saved = base64.b64encode(zlib.compress(_SCENE.dump_json(scene), 1))
                await self._redis.hset(key, str(event.seq // STORED_EVERY), saved)
        return scene

    async def frames(self, colony_id: str, after: int, events: AsyncIterable[Event]) -> AsyncIterator[tuple[int, str]]:
        """What each of `events`, which follow `after`, changes."""
        scene = await self.at(colony_id, after)
        if scene.colony.seq < after:
            raise AnthillError(f"Colony {colony_id} has no event {after}.", "EVENT_NOT_FOUND", 404)
        return ((event.seq, fold.apply(scene, event).frame()) async for event in events)
