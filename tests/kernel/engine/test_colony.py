import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from redis.exceptions import ConnectionError as RedisConnectionError

from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.society import SWITCHES
from anthill.contracts.turn.models import Spend
from anthill.events import board, build, colony
from anthill.store.event_log import EventLog, StaleWriter
from anthill.store.redis import connect
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony

CREATED = colony.ColonyCreated(request=ColonyRequest(task="x"), ants=["a", "b"], mechanisms=list(SWITCHES))
SCORE = build.Score(passing=1, failing=["t"], result="r")


def possible_events(state, work):
    """Whatever may happen next."""
    yield [colony.RoundStarted(round=state.round + 1)] * 60  # many at once, so that snapshots are reached
    yield [board.TaskPosted(task_id=f"task-{len(state.tasks)}", title="t")]
    for task in state.open_tasks:
        yield [board.TaskClosed(task_id=task.id, reason="solved")]
        for ant in state.idle_ants:
            turn = f"turn-{state.turns_opened}"
            yield [
                board.TurnOpened(
                    turn_id=turn, task_id=task.id, ant_id=ant, purpose="fix", commit="c", window=1, spec=""
                )
            ]
    for name, turn in state.turns.items():
        task = turn.opened.task_id
        ended = board.TurnEnded(turn_id=name, task_id=task, kind="answered", detail="", outcome="", spend=Spend())
        yield [ended, build.CandidateSubmitted(candidate_id=name, task_id=task, kind="code", base="b", commit="c")]
    for name in work.candidates:
        yield [build.Merged(candidate_ids=[name], old=work.head, new=name, score=SCORE)]
        yield [build.CandidateRejected(candidate_id=name, reason="no_gain", detail="", foothold="c", foothold_base="b")]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(choices=st.lists(st.integers(0, 50), min_size=10, max_size=60))
async def test_a_reloaded_colony_is_the_colony_that_was_running(redis_url, tmp_path, choices):
    async with connect(redis_url) as redis:
        log, name = EventLog(redis, tmp_path), uuid.uuid4().hex
        live = await Colony.create(log, name, CREATED, BuildState)
        for choice in choices:
            options = list(possible_events(live.state, live.work))
            await live.record(*options[choice % len(options)], cause=live.state.seq)
        loaded = await Colony.load(log, name, {"build": BuildState})
        events = [event async for event in log.read(name)]
    assert (loaded.state.model_dump(), loaded.work.model_dump()) == (live.state.model_dump(), live.work.model_dump())
    assert loaded.folds.model_dump() == live.folds.model_dump()
    assert [event.seq for event in events] == list(range(1, live.state.seq + 1))
    assert all(event.cause < event.seq for event in events[1:])


async def test_a_writer_that_is_behind_cannot_append_but_a_repeat_is_harmless(redis_url, tmp_path):
    async with connect(redis_url) as redis:
        log = EventLog(redis, tmp_path)
        first = await Colony.create(log, "one", CREATED, BuildState)
        second = await Colony.load(log, "one", {"build": BuildState})
        await first.record(colony.ColonyStarted(), cause=None)
        with pytest.raises(StaleWriter):
            await second.record(colony.StopRequested(), cause=None)
        await log.append([event async for event in log.read("one", after=1)])
        assert [event.type async for event in log.read("one")] == ["colony.created", "colony.started"]


async def test_an_append_whose_answer_was_lost_is_found_before_the_next(redis_url, tmp_path):
    class CutOff(EventLog):
        async def append(self, events):
            await super().append(events)
            if events[0].type == "colony.started":
                raise RedisConnectionError

    async with connect(redis_url) as redis:
        live = await Colony.create(CutOff(redis, tmp_path), "one", CREATED, BuildState)
        with pytest.raises(RedisConnectionError):
            await live.record(colony.ColonyStarted(), cause=None)
        await live.record(colony.StopRequested(), cause=None)
    assert (live.state.seq, live.state.status, live.state.stopping) == (3, "running", True)
