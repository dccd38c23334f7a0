"""The queue's rules, retention and crashes, on a real log. The colonies wait for a model that never comes."""

import asyncio
import time
from contextlib import asynccontextmanager
from unittest.mock import AsyncMock

import pytest

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import load_castes
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.queue import ReuseRequest
from anthill.contracts.turn.grants import Budget
from anthill.contracts.turn.models import Spend
from anthill.events import Event
from anthill.events.build import SourceReceived
from anthill.events.colony import ColonyCreated, ColonyEnded, ColonyQueued
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_kernel.engine.colonies import Colonies, Kind, Listeners
from anthill_kernel.engine.slots import Slots
from anthill_kernel.engine.turn_services import TurnServices
from anthill_kernel.operations.colonies.gpu import Gpu
from anthill_kernel.operations.colonies.idempotency import IdempotentCreator
from anthill_kernel.operations.colonies.queue import AGEING_SECONDS, Queue
from anthill_kernel.operations.colonies.retention import expire
from anthill_kernel.operations.colonies.reuse import reuse
from anthill_kernel.operations.system.colony_counts import ColonyCounts
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.scenarios.life.state import LifeState
from anthill_kernel.state.core import STOPPED

REQUEST = ColonyRequest(task="x")


async def never(*_, **__):
    await asyncio.Event().wait()


@pytest.fixture
async def redis(redis_url):
    async with connect(redis_url) as redis:
        yield redis


@pytest.fixture
def log(redis, tmp_path):
    return EventLog(redis, tmp_path)


@asynccontextmanager
async def kernel(log):
    turn_services = TurnServices(AsyncMock(), AsyncMock(model=never), None, Slots(), 1)
    kinds = {"build": BuildState, "life": LifeState}
    kinds = {name: Kind(work, lambda *_: AsyncMock(), lambda *_: []) for name, work in kinds.items()}
    colonies = Colonies(log, turn_services, lambda _: AsyncMock(), kinds, load_castes(None))
    await colonies.resume()
    try:
        yield colonies
    finally:
        await colonies.suspend()


async def found(colonies, name, **fields):
    return await colonies.create_log(name, ColonyCreated(request=REQUEST, ants=["a"], **fields))


async def erased(colonies):
    async with asyncio.timeout(60):
        while await colonies.log.marked_for_removal():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@pytest.mark.parametrize(
    ("most", "least_vram", "free_vram", "shortage"),
    [(1, 256, None, "colonies"), (2, 256, 10, "vram"), (2, 256, None, None), (2, 256, 256, None), (2, 0, 0, None)],
)
async def test_only_a_running_build_can_keep_another_waiting(log, most, least_vram, free_vram, shortage):
    async with kernel(log) as colonies:
        queue = Queue(colonies, most, least_vram, AsyncMock(return_value=free_vram))
        await colonies.start(await found(colonies, "life", scenario="life"))
        assert not await queue.start(await found(colonies, "paused"), paused=True)
        first, second = await found(colonies, "first"), await found(colonies, "second")
        assert not await queue.start(first)
        assert await queue.shortage() == shortage
        assert await queue.start(second) == bool(shortage)

        moving = asyncio.create_task(queue.run())
        await colonies.destroy(first)
        await asyncio.wait_for(second.until(lambda: second.state.status == "running"), 60)
        moving.cancel()


async def test_life_that_fills_every_slot_still_lets_builds_run_one_at_a_time(log):
    async with kernel(log) as colonies:
        queue = Queue(colonies, 32, 0, AsyncMock())
        await colonies.start(await found(colonies, "life", scenario="life"))
        colonies.slots.join("any", 1)
        await colonies.slots.take()
        assert [await queue.start(await found(colonies, name)) for name in ("first", "second")] == [False, True]
        assert await queue.shortage() == "slots"
        await colonies.destroy(await colonies.get("first"))
        assert await queue.shortage() is None


async def test_a_long_wait_outranks_a_better_priority(log):
    now = time.time()
    for name, priority, waited in [("urgent", 1, 0), ("old", 100, 100), ("usual", 10, 0), ("patient", 10, 8)]:
        created = ColonyCreated(request=ColonyRequest(task="x", priority=priority), ants=["a"])
        since, payloads = now - waited * AGEING_SECONDS, enumerate([created, ColonyQueued(priority=priority)], 1)
        await log.append(
            [Event(colony_id=name, seq=seq, ts=since, cause=None, payload=payload) for seq, payload in payloads]
        )
    async with kernel(log) as colonies:
        line = Queue(colonies, 1, 0, AsyncMock()).line
    assert [colony.state.id for colony in line] == ["old", "urgent", "patient", "usual"]


@pytest.mark.parametrize(
    ("script", "free"),
    [
        ("echo A, 120, 9000; echo B, 8000, 9000", 8000),
        ("echo 'A, [N/A], [N/A]'", None),
        ("echo A, 5, 9; exit 9", None),
        (None, None),
    ],
)
async def test_free_vram_is_the_best_cards_or_unknown(tmp_path, monkeypatch, script, free):
    if script:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert await Gpu().free_mb() == free


async def test_a_restart_finishes_destroying_a_life_colony_and_its_projects(redis, log):
    async with kernel(log) as colonies:
        life = await found(colonies, "life", scenario="life")
        project = await found(colonies, "project", parent=Budget(colony_id="life", max_total_tokens=1))
        await found(colonies, "life-2")
        for colony in (life, project):
            await colonies.start(colony)
            await colony.keep(REQUEST)
        await colonies.log.mark_for_removal("life")  # and then the kernel dies

    async with kernel(log) as colonies:
        assert await colonies.find("life") is None
        with pytest.raises(AnthillError, match="still being destroyed"):
            await found(colonies, "life")
        await erased(colonies)
        assert (await colonies.ids(), colonies.at_work) == (["life-2"], [])
        assert await redis.keys("anthill:colony:*") == ["anthill:colony:life-2:events"]
        assert not list(log.bodies.folder.iterdir())


async def test_retention_takes_only_old_colonies_that_are_idle(log):
    async with kernel(log) as colonies:
        queue = Queue(colonies, 1, 0, AsyncMock())
        await found(colonies, "unstarted")
        for name in ("running", "queued", "ended"):
            await queue.start(await found(colonies, name))
        await colonies.stop(await colonies.get("ended"))
        await colonies.start(await found(colonies, "life", scenario="life"))
        await found(colonies, "project", parent=Budget(colony_id="life", max_total_tokens=1))
        before = time.time()
        await found(colonies, "recent")
        await expire(colonies, before)
        assert await colonies.ids() == ["running", "queued", "life", "project", "recent"]


async def test_a_key_is_its_owners_own_and_completes_a_creation_that_a_crash_cut_short(redis, log):
    async with kernel(log) as colonies:
        reached = asyncio.Event()
        colonies.listeners = Listeners(after_create=[AsyncMock(side_effect=lambda *_: reached.set()), never])
        creating = asyncio.create_task(IdempotentCreator(colonies, redis).create(REQUEST, "ada", "key"))
        await reached.wait()
        creating.cancel()

    async with kernel(log) as colonies:
        await erased(colonies)
        colonies.listeners = Listeners(after_create=[populate := AsyncMock()])
        creator = IdempotentCreator(colonies, redis)
        made = [(await creator.create(REQUEST, owner, "key")).state.id for owner in ("ada", "ada", "bob")]
        assert made[0] == made[1] and await colonies.ids() == made[1:] and populate.await_count == 2
        assert await colonies.ids(lambda owner: owner == "bob") == made[2:]

        populate.side_effect = AnthillError("No room.")
        with pytest.raises(AnthillError, match="No room"):
            await colonies.create(REQUEST)
        assert await colonies.ids() == made[1:]


async def test_a_reuse_that_a_crash_cuts_short_leaves_no_colony(log):
    wish = ReuseRequest(task="y", colony_id="new")
    async with kernel(log) as colonies:
        old, copying = await colonies.create(ColonyRequest(task="x", colony_id="old")), asyncio.Event()
        await old.record(SourceReceived(base="1" * 40), ColonyEnded(ending=STOPPED, spend=Spend()), cause=None)

        async def copy_from(*_):
            copying.set()
            await never()

        colonies.workspace = lambda _: AsyncMock(copy_from=copy_from)
        reusing = asyncio.create_task(reuse(colonies, old, wish))
        await copying.wait()
        reusing.cancel()

    async with kernel(log) as colonies:
        await erased(colonies)
        assert await colonies.ids() == ["old"]
        await reuse(colonies, await colonies.get("old"), wish)
    async with kernel(log) as colonies:
        assert (await colonies.get("new")).work.head == "1" * 40


async def test_a_colony_that_cannot_be_read_stops_no_start_list_or_retention_and_can_be_destroyed(redis, log, caplog):
    async with kernel(log) as colonies:
        for name in ("broken", "torn", "old"):
            await found(colonies, name)
    await redis.xadd("anthill:colony:broken:events", {"event": "{"}, "2-0")
    await redis.set("anthill:colony:torn:snapshot", '{"state": {"id')

    async with kernel(log) as colonies:
        assert await colonies.ids() == ["torn", "old"] and "torn cannot be read from its snapshot" in caplog.text
        assert [entry.colony_id for entry in await ColonyCounts(colonies).entries()] == ["torn", "old"]
        await expire(colonies, time.time())
        assert await colonies.log.colony_ids() == ["broken"]
        with pytest.raises(AnthillError, match="log of colony broken cannot be read"):
            await colonies.get("broken")
        assert await colonies.discard("broken") and await redis.keys("anthill:colon*") == []
        assert (await found(colonies, "broken")).state.seq == 1


async def test_a_look_at_a_colony_that_is_being_destroyed_does_not_bring_it_back(log, monkeypatch):
    async with kernel(log) as colonies:
        read, removing, looking = colonies.log.read, asyncio.Event(), asyncio.Event()

        async def remove(_):
            removing.set()
            await looking.wait()

        async def read_slowly(*arguments):
            events = [event async for event in read(*arguments)]
            looking.set()
            await destroying
            for event in events:
                yield event

        colonies.listeners = Listeners(on_destroy=[remove])
        destroying = asyncio.create_task(colonies.destroy(await found(colonies, "doomed")))
        await removing.wait()
        monkeypatch.setattr(colonies.log, "read", read_slowly)
        assert await colonies.find("doomed") is None
        looking.set()
        assert await destroying
