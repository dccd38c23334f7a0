"""The turn queue between the kernel and the cells. The only module that uses pydocket.

Delivery is at least once. Each delivery takes a new epoch, and only the latest epoch may report steps, and an outcome
once. A turn that the kernel has closed accepts no outcome at all. Steps pass through here too, since a cell on another
host cannot reach the kernel, and each is deleted once the kernel has answered it.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

from docket import Docket, Worker
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import RedisError

from anthill.base.cancelling import cancel
from anthill.contracts.turn.turns import Directions, Outcome, Report, TurnSpec
from anthill.store.redis import BLOCK_MS, open_store

T = TypeVar("T")
MAX_DELIVERIES = 4
"""For one step."""
_EPOCHS = "anthill:epochs"
_LEASE = timedelta(seconds=5)
_FENCE_SECONDS = 1
_RECONNECT_SECONDS = 0.5
_SLOW_SECONDS = 1
_KEEP_CLOSED_SECONDS = 3600

_BEGIN = """
if redis.call('HEXISTS', KEYS[1], 'closed') == 1 or redis.call('EXISTS', KEYS[2]) == 1 then return {0, 0, 0} end
local epoch = redis.call('INCR', KEYS[5])
redis.call('HSET', KEYS[1], 'epoch', epoch)
return {epoch, redis.call('HINCRBY', KEYS[1], 'deliveries', 1), tonumber(redis.call('HGET', KEYS[1], 'overtaken') or 0)}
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
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] then return nil end
if ARGV[4] == '1' then redis.call('HSET', KEYS[1], 'overtaken', redis.call('HGET', KEYS[1], 'deliveries') - 1) end
return redis.call('XADD', KEYS[3], '*', ARGV[2], ARGV[3])
"""
_ANSWER = """
if redis.call('XDEL', KEYS[3], ARGV[1]) == 1 then
  redis.call('XADD', KEYS[4], 'MAXLEN', 1, '*', 'to', ARGV[1], 'directions', ARGV[2])
end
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
    epoch: int
    """Higher than that of any earlier delivery, of any turn."""
    is_repeat: bool
    fence: Callable[[], Awaitable[None]]
    """Raises `Fenced` if this delivery no longer counts."""
    away: "Away"
    report: Callable[[Report], Awaitable[Directions]]
    """Waits for the kernel, for as long as that is down."""


class Away(Protocol):
    async def __call__(self, call: Awaitable[T], /) -> T:
        """Waits for something other than the model. If that is slow, other turns may use this one's slot meanwhile."""


async def _keep_nothing(report: Report) -> Directions:
    return Directions(index=report.index + bool(report.step))


async def _turn(key: str, spec: str, token: str) -> None:
    raise RuntimeError("only `TurnQueue.work` runs turns")  # pydocket needs a signature on the sending side too


class TurnQueue:
    def __init__(self, redis: Redis, docket: Docket) -> None:
        self._redis = redis
        self._docket = docket
        self._begin, self._give_way, self._note, self._answer, self._finish, self._close = map(
            redis.register_script, (_BEGIN, _GIVE_WAY, _NOTE, _ANSWER, _FINISH, _CLOSE)
        )
        docket.register(_turn, names=["turn"])

    async def run(
        self,
        key: str,
        spec: TurnSpec,
        token: str,
        on_away: Callable[[bool], None] = lambda _: None,
        on_report: Callable[[Report], Awaitable[Directions]] = _keep_nothing,
    ) -> Outcome:
        """Have a cell run the turn. After a crash, calling this again picks up the same turn or its outcome."""
        (turn, outcomes, notes, _), last_note = _keys(key), "0"
        await self._redis.hdel(turn, "closed")  # a kernel died after it cancelled the turn, and before it logged that
        streams: Any = []
        queued = time.monotonic()
        while True:
            # Adding is idempotent. Doing it after every silence also replaces an entry that the queue lost.
            try:
                if not streams:
                    put = self._docket.add("turn", key=key)
                    # A worker that lost Redis as it took the turn renews its lease until its other turns end.
                    if time.monotonic() - queued > _LEASE.total_seconds():
                        queued = time.monotonic()
                        if not await self._redis.hexists(turn, "epoch"):
                            put = self._docket.replace("turn", datetime.now(UTC), key)
                    await put(key, spec.model_dump_json(), token)
            except RedisConnectionError:
                await self._redis.ping()  # waits for Redis to come back
                continue
            streams = await self._redis.xread({outcomes: "0", notes: last_note}, block=BLOCK_MS)
            for stream, entries in streams:
                if stream == outcomes:
                    return Outcome.model_validate_json(entries[0][1]["outcome"])
                for last_note, note in entries:
                    on_away(note.get("away") == "1")
                    if "report" in note:
                        directions = await on_report(Report.model_validate_json(note["report"]))
                        await self._answer(_keys(key), [last_note, directions.model_dump_json()])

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
        epoch, deliveries, overtaken = await self._begin([*_keys(key), _EPOCHS])
        if not epoch:
            return

        async def fence() -> None:
            if await self._redis.hget(_keys(key)[0], "epoch") != str(epoch):
                raise Fenced

        try:
            if deliveries - overtaken > MAX_DELIVERIES:
                outcome = Outcome(kind="lost", detail=f"its cell failed {MAX_DELIVERIES} times; see the cells' log")
            else:
                away, report = partial(self._away, key, epoch), partial(self._report, key, epoch)
                delivery = Delivery(
                    TurnSpec.model_validate_json(spec), token, epoch, deliveries > 1, fence, away, report
                )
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

    async def _report(self, key: str, epoch: int, report: Report) -> Directions:
        """A step is progress, so the deliveries that died before it are forgiven."""
        sent = await self._note(_keys(key), [epoch, "report", report.model_dump_json(), int(bool(report.step))])
        if sent is None:
            raise Fenced
        last = "0"
        while True:
            streams: Any = await self._redis.xread({_keys(key)[3]: last}, block=BLOCK_MS)
            for _, entries in streams:
                last, answer = entries[-1]
                if answer["to"] == sent:
                    return Directions.model_validate_json(answer["directions"])

    async def _away(self, key: str, epoch: int, call: Awaitable[T]) -> T:
        task = asyncio.ensure_future(call)
        try:
            if not (await asyncio.wait([task], timeout=_SLOW_SECONDS))[0]:
                await self._note(_keys(key), [epoch, "away", 1])
                await asyncio.wait([task])
                await self._note(_keys(key), [epoch, "away", 0])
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
    return [f"anthill:turn:{key}{part}" for part in ("", ":outcome", ":notes", ":directions")]
