"""The turn queue between the kernel and the cells. The only module that uses pydocket.

Delivery is at least once. Each delivery takes the turn's next epoch, and only the latest epoch may report an outcome,
once. A turn that the kernel has closed accepts no outcome at all.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from docket import Docket, Worker
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import RedisError

from anthill.base.cancelling import cancel
from anthill.contracts.turn.turns import Outcome, TurnSpec
from anthill.store.redis import BLOCK_MS, open_store

MAX_DELIVERIES = 4
_LEASE = timedelta(seconds=5)
_FENCE_SECONDS = 1
_RECONNECT_SECONDS = 0.5
_SLOW_SECONDS = 1
_KEEP_CLOSED_SECONDS = 3600

_BEGIN = """
if redis.call('HEXISTS', KEYS[1], 'closed') == 1 or redis.call('EXISTS', KEYS[2]) == 1 then return {0, 0} end
return {redis.call('HINCRBY', KEYS[1], 'epoch', 1), tonumber(redis.call('HGET', KEYS[1], 'overtaken') or 0)}
"""
_GIVE_WAY = """
if redis.call('HEXISTS', KEYS[1], 'epoch') == 1 then redis.call('HINCRBY', KEYS[1], 'overtaken', 1) end
"""
_FINISH = """
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] or redis.call('EXISTS', KEYS[2]) == 1 then return 0 end
redis.call('XADD', KEYS[2], '*', 'outcome', ARGV[2])
return 1
"""
_NOTE = """
if redis.call('HGET', KEYS[1], 'epoch') == ARGV[1] then redis.call('XADD', KEYS[3], '*', 'away', ARGV[2]) end
"""
_CLOSE = """
local is_over = redis.call('EXISTS', KEYS[2])
redis.call('DEL', unpack(KEYS))
redis.call('HSET', KEYS[1], 'closed', 1)
redis.call('EXPIRE', KEYS[1], ARGV[1])
return is_over
"""


class Fenced(Exception):
    """The turn was closed, or delivered again elsewhere."""


@dataclass(frozen=True)
class Delivery:
    spec: TurnSpec
    token: str
    fence: Callable[[], Awaitable[None]]
    """Raises `Fenced` if this delivery no longer counts."""
    away: Callable[[Awaitable[str]], Awaitable[str]]
    """Waits for something other than the model. If that is slow, other turns may use this one's slot meanwhile."""


async def _turn(key: str, spec: str, token: str) -> None:
    raise RuntimeError("only `TurnQueue.work` runs turns")  # pydocket needs a signature on the sending side too


class TurnQueue:
    def __init__(self, redis: Redis, docket: Docket) -> None:
        self._redis = redis
        self._docket = docket
        self._begin, self._give_way, self._note, self._finish, self._close = map(
            redis.register_script, (_BEGIN, _GIVE_WAY, _NOTE, _FINISH, _CLOSE)
        )
        docket.register(_turn, names=["turn"])

    async def run(
        self, key: str, spec: TurnSpec, token: str, on_away: Callable[[bool], None] = lambda _: None
    ) -> Outcome:
        """Have a cell run the turn. After a crash, calling this again picks up the same turn or its outcome."""
        (_, outcomes, notes), last_note = _keys(key), "0"
        while True:
            # Adding is idempotent. Doing it on every pass also replaces an entry that the queue lost.
            try:
                await self._docket.add("turn", key=key)(key, spec.model_dump_json(), token)
            except RedisConnectionError:
                await self._redis.ping()  # waits for Redis to come back
                continue
            streams: Any = await self._redis.xread({outcomes: "0", notes: last_note}, block=BLOCK_MS)
            for stream, entries in streams:
                if stream == outcomes:
                    return Outcome.model_validate_json(entries[0][1]["outcome"])
                last_note, note = entries[-1]
                on_away(note["away"] == "1")

    async def reopen(self, key: str) -> None:
        """Forget the turn's outcome, so that it can be run again."""
        await self._redis.delete(*_keys(key))

    async def close(self, key: str) -> None:
        """Forget the turn, and interrupt it if it is still running."""
        if await self._close(_keys(key), [_KEEP_CLOSED_SECONDS]):
            return
        with suppress(RedisConnectionError):  # it is fenced already, so this only saves tokens
            await self._docket.cancel(key)

    async def forget(self, prefix: str, open_keys: list[str]) -> None:
        """Interrupt the open turns, and let every key that starts with `prefix` be used again."""
        if open_keys:
            await asyncio.gather(*map(self.close, open_keys))
            await asyncio.sleep(2 * _FENCE_SECONDS)  # or a delivery that is still going could pass a new turn's fence
        if keys := [key async for key in self._redis.scan_iter(f"{_keys(prefix)[0]}*", count=10_000)]:
            await self._redis.unlink(*keys)

    async def work(self, run_turn: Callable[[Delivery], Awaitable[Outcome]], concurrency: int) -> None:
        """Run turns until cancelled."""
        running = WeakValueDictionary[str, asyncio.Lock]()

        async def turn(key: str, spec: str, token: str) -> None:
            # A lease also expires while Redis is down. If the turn is then redelivered here, its first delivery goes
            # on.
            async with running.setdefault(key, asyncio.Lock()):
                await self._deliver(run_turn, key, spec, token)

        self._docket.register(turn)
        # A worker that loses Redis takes no new turn until its running turns end, which can take minutes. So it is
        # cancelled, which lets those turns finish, and a new worker takes its place.
        async with asyncio.TaskGroup() as workers:
            while True:
                worker = workers.create_task(self._take_turns(concurrency))
                await self._until_disconnected()
                worker.cancel()
                await asyncio.sleep(_RECONNECT_SECONDS)
                with suppress(RedisError):
                    await self._redis.ping()  # waits for Redis to come back

    async def _deliver(
        self, run_turn: Callable[[Delivery], Awaitable[Outcome]], key: str, spec: str, token: str
    ) -> None:
        epoch, overtaken = await self._begin(_keys(key))
        if not epoch:
            return

        async def fence() -> None:
            if await self._redis.hget(_keys(key)[0], "epoch") != str(epoch):
                raise Fenced

        try:
            if epoch - overtaken > MAX_DELIVERIES:
                outcome = Outcome(kind="lost", detail=f"its cell failed {MAX_DELIVERIES} times; see the cells' log")
            else:
                delivery = Delivery(TurnSpec.model_validate_json(spec), token, fence, partial(self._away, key, epoch))
                outcome = await _until_fenced(run_turn(delivery), fence)
        except Fenced:
            await self._give_way(_keys(key))  # this cell is alive, so the turn is not one that kills cells
        else:
            await self._finish(_keys(key), [epoch, outcome.model_dump_json()])

    async def _until_disconnected(self) -> None:
        with suppress(RedisError):
            async with Redis.from_url(self._docket.url, retry=Retry(NoBackoff(), 0), socket_timeout=None) as connection:
                await connection.blpop(["anthill:turns:never"])

    async def _take_turns(self, concurrency: int) -> None:
        async with Worker(
            self._docket,
            concurrency=concurrency,
            redelivery_timeout=_LEASE,
            reconnection_delay=timedelta(seconds=_RECONNECT_SECONDS),
            schedule_automatic_tasks=False,
            scheduling_resolution=_LEASE,  # no turn is scheduled for later, and looking for one is not free
        ) as worker:
            await worker.run_forever()

    async def _away(self, key: str, epoch: int, call: Awaitable[str]) -> str:
        task = asyncio.ensure_future(call)
        try:
            if not (await asyncio.wait([task], timeout=_SLOW_SECONDS))[0]:
                await self._note(_keys(key), [epoch, 1])
                await asyncio.wait([task])
                await self._note(_keys(key), [epoch, 0])
            return task.result()
        finally:
            cancel(task)


async def _until_fenced(running: Awaitable[Outcome], fence: Callable[[], Awaitable[None]]) -> Outcome:
    """Poll the fence while the turn runs, since a turn that is just starting can miss a cancellation message."""
    task = asyncio.ensure_future(running)
    try:
        while not (await asyncio.wait([task], timeout=_FENCE_SECONDS))[0]:
            await fence()
        return task.result()
    finally:
        cancel(task)


@asynccontextmanager
async def open_turn_queue(redis_url: str) -> AsyncIterator[TurnQueue]:
    async with open_store(redis_url) as redis, Docket("anthill:turns", redis_url, execution_ttl=timedelta(0)) as docket:
        yield TurnQueue(redis, docket)


def _keys(key: str) -> list[str]:
    return [f"anthill:turn:{key}", f"anthill:turn:{key}:outcome", f"anthill:turn:{key}:away"]
