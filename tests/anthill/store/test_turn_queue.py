import asyncio
from contextlib import asynccontextmanager

from docket.execution import Execution
from redis.exceptions import ConnectionError as RedisConnectionError

from anthill.contracts.turn.turns import EditsFormat, Outcome, TurnSpec
from anthill.store.redis import connect
from anthill.store.turn_queue import MAX_DELIVERIES, Fenced, open_turn_queue

SPEC = TurnSpec(
    messages=[], reply=EditsFormat(targets=[]), commit="", max_reply_tokens=1, window=1, temperature=0, seed=0
)


@asynccontextmanager
async def worked_by(redis_url, play):
    async with open_turn_queue(redis_url) as kernel, open_turn_queue(redis_url) as cell:
        worker = asyncio.create_task(cell.work(play, 4))
        yield kernel
        worker.cancel()
        await asyncio.wait([worker])


async def test_a_turn_that_is_queued_again_runs_once(redis_url):
    played = []

    async def play(delivery):
        played.append(delivery.token)
        return Outcome(kind="answered")

    async with worked_by(redis_url, play) as queue:
        outcomes = [await queue.run("turn", SPEC, "token") for _ in range(3)]
        await queue.run("another", SPEC, "other")
    assert (played, outcomes) == (["token", "other"], [Outcome(kind="answered")] * 3)


async def test_a_turn_that_always_crashes_its_cell_is_given_up(redis_url):
    played = []

    async def play(delivery):
        played.append(delivery)
        raise RuntimeError("a bug")

    async with worked_by(redis_url, play) as queue:
        assert (await queue.run("turn", SPEC, "")).kind == "lost"
    assert len(played) == MAX_DELIVERIES


async def test_the_kernel_hears_when_a_turn_goes_away_for_long_and_when_it_is_back(redis_url):
    heard = asyncio.Queue()

    async def play(delivery):
        assert await delivery.away(asyncio.sleep(0, "quick")) == "quick"
        return Outcome(kind="answered", data=[await delivery.away(heard.get()), await heard.get()])

    async with worked_by(redis_url, play) as queue:
        assert (await queue.run("turn", SPEC, "", heard.put_nowait)).data == [True, False]


async def test_closing_a_turn_interrupts_it(redis_url):
    started, interrupted = asyncio.Event(), asyncio.Event()

    async def play(delivery):
        started.set()
        try:
            await asyncio.sleep(600)
        finally:
            interrupted.set()

    async with worked_by(redis_url, play) as queue:
        waiting = asyncio.create_task(queue.run("turn", SPEC, ""))
        await started.wait()
        waiting.cancel()
        await queue.close("turn")
        assert await asyncio.wait_for(interrupted.wait(), 60)


async def test_a_turn_whose_cancellation_never_reached_the_log_is_run_again(redis_url):
    async def play(delivery):
        return Outcome(kind="answered")

    async with worked_by(redis_url, play) as queue:
        await queue.close("turn")
        assert (await asyncio.wait_for(queue.run("turn", SPEC, ""), 60)).kind == "answered"


async def test_a_long_turn_holds_up_no_other_after_redis_has_dropped_its_connections(redis_url):
    began, may_end = asyncio.Event(), asyncio.Event()

    async def play(delivery):
        if delivery.token == "long":
            began.set()
            await may_end.wait()
        return Outcome(kind="answered")

    async with worked_by(redis_url, play) as queue, connect(redis_url) as redis:
        long = asyncio.create_task(queue.run("long", SPEC, "long"))
        await began.wait()
        await redis.client_kill_filter(_type="normal")
        try:
            async with asyncio.timeout(60):
                # The cell has noticed once it watches a new connection.
                while "blpop" not in {client["cmd"] for client in await redis.client_list()}:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                await queue.run("next", SPEC, "next")
        finally:
            may_end.set()
        assert (await long).kind == "answered"


async def test_a_turn_that_a_cell_took_just_as_it_lost_redis_does_not_wait_for_a_long_turn(redis_url, monkeypatch):
    started, released, claim = asyncio.Event(), asyncio.Event(), Execution.claim

    async def play(delivery):
        if delivery.token == "long":
            started.set()
            await released.wait()
        return Outcome(kind="answered")

    async def lose_redis(*_):
        monkeypatch.setattr(Execution, "claim", claim)
        async with connect(redis_url) as redis:
            await redis.client_kill_filter(_type="normal", skipme=True)
        await asyncio.sleep(0.5)  # the worker has begun to wind down
        raise RedisConnectionError

    async with worked_by(redis_url, play) as queue:
        long = asyncio.create_task(queue.run("long", SPEC, "long"))
        await started.wait()
        monkeypatch.setattr(Execution, "claim", lose_redis)
        try:
            assert (await asyncio.wait_for(queue.run("short", SPEC, "short"), 60)).kind == "answered"
        finally:
            released.set()
        assert (await long).kind == "answered"


async def test_a_turn_whose_lease_lapses_goes_on_in_its_cell(redis_url):
    played, may_end = asyncio.Queue(), asyncio.Event()

    async def play(delivery):
        played.put_nowait(delivery)
        await may_end.wait()
        return Outcome(kind="answered")

    async with worked_by(redis_url, play) as queue, connect(redis_url) as redis:
        running = asyncio.create_task(queue.run("turn", SPEC, ""))
        await played.get()
        stream = "anthill:turns:stream"
        group = (await redis.xinfo_groups(stream))[0]["name"]
        while (entry := (await redis.xpending_range(stream, group, "-", "+", 1))[0])["times_delivered"] < 100:
            await redis.xclaim(
                stream, group, "nobody", 0, [entry["message_id"]], idle=10**6, retrycount=99, justid=True
            )
            await asyncio.sleep(0.5)
        may_end.set()
        assert (await running).kind == "answered"
    assert played.empty()


async def test_deliveries_that_were_overtaken_do_not_count_as_crashes(redis_url):
    played = []

    async def play(delivery):
        played.append(delivery)
        if len(played) <= MAX_DELIVERIES:
            raise Fenced
        return Outcome(kind="answered")

    async with worked_by(redis_url, play) as queue:
        assert (await queue.run("turn", SPEC, "")).kind == "answered"
