"""The event log: one Redis stream for each colony, with a snapshot, and large bodies on disk."""

from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

from redis.asyncio import Redis

from anthill.base.wire import Wire
from anthill.events import Event
from anthill.store.bodies import Bodies

MAX_SEQ = 2**53
COLONIES_KEY = "anthill:colonies"
TO_REMOVE_KEY = "anthill:colonies:doomed"
_BEING_CREATED = "anthill:colonies:making"
_PAGE = 500

# Appends only if the log ends where the writer expects. A writer that lost the response, and so sends the same events
# again, finds them in place and succeeds.
_APPEND = """
local first = tonumber(ARGV[3])
if redis.call('XLEN', KEYS[1]) ~= first - 1 then
  local found = redis.call('XRANGE', KEYS[1], first .. '-0', first .. '-0')[1]
  return (found and found[2][2] == ARGV[4]) and 1 or 0
end
for i = 4, #ARGV do redis.call('XADD', KEYS[1], (first + i - 4) .. '-0', 'event', ARGV[i]) end
redis.call('ZADD', KEYS[2], 'NX', ARGV[2], ARGV[1])
return 1
"""


class StaleWriter(Exception):
    """Someone else has appended since this writer read the log."""


class EventLog:
    def __init__(self, redis: Redis, bodies: Path) -> None:
        self.bodies = Bodies(bodies)
        self._redis = redis
        self._append = redis.register_script(_APPEND)

    async def append(self, events: Sequence[Event]) -> None:
        """Append all of `events`, or none."""
        first = events[0]
        if first.seq == 1:
            await self.clear_unused(first.colony_id)
        arguments: list[Any] = [first.colony_id, first.ts, first.seq, *(event.model_dump_json() for event in events)]
        if not await self._append([colony_key(first.colony_id, "events"), COLONIES_KEY], arguments):
            raise StaleWriter(f"the log of {first.colony_id} does not end at {first.seq - 1}")

    async def read(self, colony_id: str, after: int = 0, *, until: int = MAX_SEQ) -> AsyncIterator[Event]:
        """What the log holds now, up to and including `until`."""
        while after < until:
            entries: Any = await self._redis.xrange(
                colony_key(colony_id, "events"), f"{after + 1}-0", f"{until}-0", _PAGE
            )
            if not entries:
                return
            for _, fields in entries:
                event = Event.model_validate_json(fields["event"])
                after = event.seq
                yield event

    async def colony_ids(self) -> list[str]:
        """Oldest first."""
        return [str(colony_id) for colony_id in await self._redis.zrange(COLONIES_KEY, 0, -1)]

    async def mark_for_removal(self, colony_id: str) -> None:
        """Take the colony off the list, and mark it for erasing."""
        async with self._redis.pipeline() as both:
            both.zrem(COLONIES_KEY, colony_id)
            both.sadd(TO_REMOVE_KEY, colony_id)
            await both.execute()

    async def marked_for_removal(self) -> set[str]:
        return set(map(str, await self._redis.smembers(TO_REMOVE_KEY)))

    async def mark_creating(self, colony_id: str, *, under_way: bool) -> None:
        await (self._redis.sadd if under_way else self._redis.srem)(_BEING_CREATED, colony_id)

    async def half_created(self) -> set[str]:
        """At start-up: the colonies whose creation a crash interrupted."""
        return set(map(str, await self._redis.smembers(_BEING_CREATED)))

    async def erase(self, colony_id: str) -> None:
        """Delete the colony's bodies, and then its log and other keys in the same transaction as its marks."""
        await self.bodies.erase(colony_id)
        keys = [key async for key in self._redis.scan_iter(colony_key(colony_id, "*"), count=10_000)]
        async with self._redis.pipeline() as all_:
            all_.unlink(colony_key(colony_id, "events"), *keys)
            all_.zrem(COLONIES_KEY, colony_id)
            all_.srem(TO_REMOVE_KEY, colony_id)
            all_.srem(_BEING_CREATED, colony_id)
            await all_.execute()

    async def clear_unused(self, colony_id: str) -> None:
        """Before an id is taken. Bodies outlive their log if Redis' data was deleted, or put back from a copy."""
        if not await self._redis.exists(colony_key(colony_id, "events")):
            await self.bodies.erase(colony_id)

    async def save_snapshot(self, colony_id: str, snapshot: str) -> None:
        await self._redis.set(colony_key(colony_id, "snapshot"), snapshot)

    async def snapshot(self, colony_id: str) -> str | bytes | None:
        return await self._redis.get(colony_key(colony_id, "snapshot"))

    async def keep_secret(self, colony_id: str, name: str, value: str) -> None:
        """Stored separately from the events and bodies, which every viewer and every export gets."""
        await self._redis.hset(colony_key(colony_id, "secrets"), name, value)

    async def secret(self, colony_id: str, name: str) -> str | None:
        value = await self._redis.hget(colony_key(colony_id, "secrets"), name)
        return None if value is None else str(value)

    async def put_body(self, colony_id: str, body: Wire) -> str:
        [name] = await self.bodies.put(colony_id, [body.model_dump_json().encode()])
        return name

    async def body(self, colony_id: str, name: str) -> bytes:
        return await self.bodies.get(colony_id, name)


def colony_key(colony_id: str, part: str) -> str:
    return f"anthill:colony:{colony_id}:{part}"
