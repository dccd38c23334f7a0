"""The farm's scene: applying its frames gives the scene that a viewer who joins later is sent."""

import json
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from anthill.contracts.turn.models import Spend
from anthill.events import Event, Payload, board, build
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_kernel.kernel import SCENE_FOLDS
from anthill_kernel.views.scene.editor import MAX_POINTS, snapshot
from anthill_kernel.views.scene.fold import PLAIN_SCENE
from anthill_kernel.views.scene.lines import line_of
from anthill_kernel.views.scene.records import Scene
from anthill_kernel.views.scene.scenes import STORED_EVERY, Scenes
from tests.harness.logs import made_up_log

PAYLOADS = get_args(get_args(Payload)[0])


def as_seen(scene):
    return {name: dict(table) for name, table in json.loads(snapshot(scene)).items()}


def folded(events):
    scene = Scene()
    for event in events:
        PLAIN_SCENE.apply(scene, event)
    return scene


def applied(seen, frames):
    for frame in map(json.loads, frames):
        seen["colony"] |= frame.pop("colony")
        for table in frame.keys() - {"seq"}:
            for key, record in frame[table].items():
                seen[table].pop(key, None) if record is None else seen[table].update({key: record})
    return seen


@settings(max_examples=15)
@given(st.integers(1, 700), st.integers(0, 300), st.integers(1, 12), st.integers(0, 99), st.booleans())
def test_frames_bring_any_scene_up_to_any_later_one(start, more, population, seed, agents):
    log = made_up_log("c", start + more, population, seed, agents)
    scene = folded(log[:start])
    seen = applied(as_seen(scene), [PLAIN_SCENE.apply(scene, event).frame() for event in log[start:]])
    assert seen == as_seen(scene)
    states = [turn["state"] for turn in seen["turns"].values()]
    assert sum(task["working"] for task in seen["tasks"].values()) == states.count("working")
    assert sum(task["at_gate"] for task in seen["tasks"].values()) == states.count("at_gate") + states.count("passed")
    assert sum(ant["state"] == "working" for ant in seen["ants"].values()) == states.count("working")
    assert all(ant["state"] == "working" for ant in seen["ants"].values() if ant["doing"])


def test_a_long_turn_has_one_line_in_the_feed_and_a_pause_is_no_failure():
    ids = {"turn_id": "turn-1", "task_id": "task-1"}
    opened = board.TurnOpened(**ids, ant_id="ant-1", purpose="fix", commit="", window=1, spec="", conversation="c")
    scene = folded(made_up_log("c", 3))

    def after(*payloads):
        for payload in payloads:
            seq = scene.colony.seq + 1
            PLAIN_SCENE.apply(scene, Event(colony_id="c", seq=seq, ts=0, cause=seq - 1, payload=payload))
        return scene.ants["ant-1"]

    def step(number):
        return board.TurnStepped(**ids, ant_id="ant-1", step=number, lines=[f"read {number}.py"], commit="", body="")

    def ended(kind):
        return board.TurnEnded(**ids, kind=kind, detail="", outcome="", spend=Spend(), cost=Spend())

    ant = after(board.TaskPosted(task_id="task-1", title="Mend"), opened, *map(step, range(1, 501)))
    assert (ant.state, ant.doing, ant.misses) == ("working", "read 500.py", 0)
    assert [line.text for line in scene.lines.values()][5:] == ["ant-1 step 500: read 500.py"]

    ant = after(ended("paused"))
    assert (ant.state, ant.doing, ant.misses, scene.turns["turn-1"].state) == ("idle", None, 0, "paused")
    assert {line.tone for line in scene.lines.values()} == {"plain"}

    ids["turn_id"] = "turn-2"
    ant = after(
        opened.model_copy(update=ids | {"continues": "turn-1"}),
        ended("stalled"),
        build.CandidateSubmitted(candidate_id="last", task_id="task-1", kind="code", base="", commit=""),
        build.CandidateRejected(candidate_id="last", reason="no_gain", detail="its tests still fail"),
    )
    assert (ant.misses, scene.tasks["task-1"].attempts, scene.turns["turn-2"].state) == (1, 1, "rejected")


async def test_a_long_run_is_bounded_and_its_stored_scenes_change_nothing(redis_url, tmp_path):
    events = made_up_log("c", 3 * STORED_EVERY + 300)
    async with connect(redis_url) as redis:
        await (log := EventLog(redis, tmp_path)).append(events)
        scenes = Scenes(redis, log, SCENE_FOLDS)
        whole = as_seen(await scenes.at("c", 10**9))
        assert all(len(whole[table]) <= kept + 200 for table, kept in (Scene.KEPT | {"points": MAX_POINTS}).items())
        assert next(iter(whole["points"])) == "2" and whole["colony"]["seq"] == len(events)

        middle = as_seen(await scenes.at("c", STORED_EVERY + 7))
        assert middle == as_seen(folded(events[: STORED_EVERY + 7]))
        frames = await scenes.frames("c", STORED_EVERY + 7, log.read("c", STORED_EVERY + 7))
        assert applied(middle, [frame async for _, frame in frames]) == whole

        await redis.xtrim("anthill:colony:c:events", maxlen=300, approximate=False)  # so none of the rest is read
        assert as_seen(await scenes.at("c", 10**9)) == whole


def example(kind):
    """The plainest value of a type, with text that a template would trip over."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return kind.model_construct(
            **{name: example(field.annotation) for name, field in kind.model_fields.items() if field.is_required()}
        )
    if (origin := getattr(kind, "__origin__", None)) in (list, dict):
        return origin()
    return (
        example(get_args(kind)[0])
        if get_args(kind)
        else {str: "{p} <b>", int: 1, float: 0.5, bool: True}.get(kind, kind)
    )


def test_every_kind_of_event_has_a_sentence():
    lines = [line_of(Event.model_construct(seq=1, ts=0, payload=example(kind))) for kind in PAYLOADS]
    assert len({line.type for line in lines if line.text}) == len(PAYLOADS) > 60
    assert "Guidance for every task ({p} <b>): {p} <b>" in [line.text for line in lines]
