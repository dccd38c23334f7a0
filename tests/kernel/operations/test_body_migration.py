"""Bodies that format 1 left in Redis. tests/release opens that release's own data."""

import itertools
import os

import pytest

from anthill.base.errors import TransientError
from anthill.store.bodies import Bodies, body_name
from anthill.store.event_log import colony_key
from anthill.store.redis import connect
from anthill_kernel.operations.body_migration import move_bodies


class Crash(BaseException):
    pass


@pytest.fixture
async def redis(redis_url):
    async with connect(redis_url) as redis:
        yield redis


async def as_released(redis, **counts):
    """Long enough for Redis to keep a real hash table, which a scan returns in pages."""
    stored = {}
    for colony_id, count in counts.items():
        texts = (f'{{"n":{n},"text":"{colony_id * 40} é\\r\\n"}}'.encode() for n in range(count))
        stored[colony_id] = {body_name(text): text for text in texts}
        await redis.hset(colony_key(colony_id, "bodies"), mapping=stored[colony_id])
    return stored


async def on_disk(bodies):
    ids = [folder.name for folder in bodies.folder.iterdir()]
    return {one: {name: await bodies.get(one, name) for name in await bodies.names(one)} for one in ids}


async def test_every_body_moves_under_its_name_and_nothing_else_changes(redis, tmp_path):
    stored = await as_released(redis, many=200, bodies=1)
    await redis.hset(colony_key("bodies", "secrets"), "webhook_url", "http://hook.example")
    await move_bodies(redis, bodies := Bodies(tmp_path))
    assert await on_disk(bodies) == stored
    assert await redis.keys() == [colony_key("bodies", "secrets")]


@pytest.mark.parametrize("call", ["fsync", "rename"])
async def test_a_crash_at_any_write_loses_nothing_and_the_next_start_finishes(redis, tmp_path, monkeypatch, call):
    real = getattr(os, call)
    for last in itertools.count():
        stored, calls = await as_released(redis, one=2, two=1), itertools.count()

        def until_the_crash(*arguments, calls=calls, last=last):
            if next(calls) >= last:
                raise Crash
            real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, call, until_the_crash)
            try:
                await move_bodies(redis, crashed := Bodies(tmp_path / str(last)))
                break
            except Crash:
                crashed._threads.shutdown()
        assert await redis.keys()
        await move_bodies(redis, bodies := Bodies(crashed.folder))
        assert (await on_disk(bodies), await redis.keys()) == (stored, [])
    assert last >= 3


async def test_a_full_disk_is_named_and_leaves_the_bodies_in_redis(redis, tmp_path, monkeypatch):
    await as_released(redis, one=3)
    monkeypatch.setattr("anthill.store.bodies.free_bytes", lambda _: 2**20)
    with pytest.raises(TransientError, match="is full"):
        await move_bodies(redis, Bodies(tmp_path))
    assert await redis.hlen(colony_key("one", "bodies")) == 3
