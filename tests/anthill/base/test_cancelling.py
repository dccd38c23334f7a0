"""Work ends when it is called off, even if a library swallows the cancellation, as redis-py can on Python 3.11."""

import asyncio
from contextlib import suppress

import pytest

from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.events.colony import ColonyCreated, StopRequested
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony


def for_ever():
    return asyncio.Event().wait()


async def in_a_group(work):
    async with asyncio.TaskGroup() as group:
        group.create_task(work)


async def itself(work):
    await work


@pytest.mark.parametrize(
    ("run", "go_on"),
    [
        pytest.param(itself, lambda colony: for_ever(), id="a turn that polls for its outcome"),
        pytest.param(in_a_group, lambda colony: colony.unless(lambda: False, for_ever()), id="a turn's follower"),
        pytest.param(in_a_group, lambda colony: colony.until(lambda: False), id="the gate"),
    ],
)
async def test_a_stop_ends_work_that_swallowed_its_cancellation(redis_url, tmp_path, run, go_on):
    began, swallowed = asyncio.Event(), []

    async def work():
        began.set()
        with suppress(asyncio.CancelledError):
            await for_ever()
        swallowed.append(True)
        await go_on(colony)

    async with connect(redis_url) as redis:
        created = ColonyCreated(request=ColonyRequest(task="x"), ants=["a"])
        colony = await Colony.create(EventLog(redis, tmp_path), "one", created, BuildState)
        others = asyncio.all_tasks()
        playing = asyncio.create_task(colony.unless(lambda: colony.state.stopping, run(work())))
        await began.wait()
        await colony.record(StopRequested(), cause=None)
        await asyncio.wait([playing], timeout=30)
        assert playing.done() and playing.result() is None and swallowed
        assert asyncio.all_tasks() <= others
