from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.steering import ExtendRequest, InterveneRequest, PaceRequest
from anthill.contracts.turn.grants import Budget
from anthill.contracts.turn.models import Message, ModelInfo, Spend, estimate_prompt
from anthill.contracts.turn.turns import TextFormat, TurnSpec
from anthill.events import Event, board, colony
from anthill.events.steering import ColonyHeld
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.mechanisms.guidance import MAX_SHOWN, Guidance
from anthill_kernel.operations.steering import rules
from anthill_kernel.state.core import STOPPED, ColonyState

MORE = ExtendRequest(tokens=10)


def record(state, *payloads):
    for payload in payloads:
        state.apply(Event(colony_id="c", seq=state.seq + 1, ts=state.seq + 1, cause=None, payload=payload))
    return state


def running(**fields):
    state = ColonyState(id="c", request=ColonyRequest(task="x"), ants=["ant"], created=0, updated=0, **fields)
    return record(state, colony.ColonyStarted(), board.TaskPosted(task_id="task-1", title="t", tests=["a", "b"]))


def ended(status):
    return colony.ColonyEnded(ending=colony.Ending(status=status, summary="So."), spend=Spend())


def opened(turn_id):
    return board.TurnOpened(turn_id=turn_id, task_id="task-1", ant_id="ant", purpose="", commit="", window=1, spec="")


def over_budget(turn_id):
    return board.TurnEnded(turn_id=turn_id, task_id="task-1", kind="over_budget", detail="", outcome="", spend=Spend())


def guided(state, task_id, window=8192):
    messages = [Message(role="user", content="Write it.")]
    spec = TurnSpec(
        messages=messages, reply=TextFormat(), commit="", max_reply_tokens=200, window=window, temperature=0, seed=0
    )
    return Guidance(state).adjust(state.tasks[task_id], "ant", Brief("fix", spec))


MOVES = [
    rules.pause,
    rules.resume,
    lambda state: rules.step(state, "phase"),
    lambda state: rules.extend(state, MORE),
    lambda state: [ColonyHeld(phase="audit", round=1)] * state.steering.paused,
    lambda state: [colony.StopRequested()] * state.is_at_work,
    lambda state: [colony.ColonyEnded(ending=STOPPED, spend=Spend())] * (state.is_at_work and state.stopping),
]


@given(st.lists(st.sampled_from(MOVES), max_size=20))
def test_no_order_of_controls_leaves_a_colony_in_two_minds(moves):
    state = running()
    for move in moves:
        with suppress(AnthillError):
            record(state, *move(state))
        assert (state.status == "paused") == state.steering.paused
        assert state.is_at_work == (state.ending is None)
        assert state.steering.paused or not (state.steering.held or state.steering.step)
        assert state.steering.place or not state.steering.step
    assert ColonyState.model_validate_json(state.model_dump_json()).model_dump() == state.model_dump()


def test_an_extension_lifts_a_halt_that_a_turn_with_the_old_limits_cannot_bring_back():
    state = record(running(), opened("one"), opened("two"), over_budget("one"))
    assert state.halt
    record(state, *rules.extend(state, MORE), over_budget("two"))
    assert state.halt is None
    assert record(state, opened("three"), over_budget("three")).halt


@pytest.mark.parametrize(
    ("state", "more", "cause"),
    [
        (record(running(), ended("stalled")), MORE, "ended as stalled"),
        (record(running(), colony.StopRequested()), MORE, "is stopping"),
        (record(running(scenario="life"), ended("stopped")), MORE, "Start another"),
        (running(parent=Budget(colony_id="life-1", max_total_tokens=1)), MORE, "life-1 pays"),
        (running(), ExtendRequest(rounds=81), "101 in all"),
        (running(), ExtendRequest(usd_cents=1), "no such limit"),
    ],
)
def test_an_extension_that_cannot_help_is_refused(state, more, cause):
    with pytest.raises(AnthillError, match=cause):
        rules.extend(state, more)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (ExtendRequest, {"hint": "Go on."}),
        (PaceRequest, {"seconds": float("nan")}),
        (PaceRequest, {"seconds": 31}),
        (InterveneRequest, {"hint": " \r\n"}),
        (InterveneRequest, {"hint": "x" * 501}),
    ],
)
def test_nonsense_is_no_request(kind, body):
    with pytest.raises(ValidationError):
        kind(**body)


@given(st.lists(st.integers(1, 100), min_size=1, max_size=8), st.integers(250, 700))
def test_a_hint_is_shown_whole_or_named_as_left_out(sizes, window):
    state = running()
    for number, size in enumerate(sizes):
        record(state, rules.intervene(state, f"<{number}{' word' * size}>", None))
    brief = guided(state, "task-1", window)
    for hint in state.steering.guidance:
        source = f"guidance:{hint.guidance_id}"
        assert (hint.text in brief.spec.messages[-1].content) == (source in brief.sources) != (source in brief.left_out)
    assert len(brief.sources) <= MAX_SHOWN and brief.sources[-1] == f"guidance:guidance-{len(sizes)}"
    assert estimate_prompt(brief.spec.messages) + brief.spec.max_reply_tokens <= window


def test_a_hint_for_a_task_follows_its_tests():
    state = running()
    record(state, rules.intervene(state, "Mind b.", "task-1"))
    record(state, *(board.TaskPosted(task_id=test, title="t", tests=[test]) for test in "bc"))
    assert [bool(guided(state, task_id).sources) for task_id in state.tasks] == [True, True, False]


def test_guidance_has_limits():
    state = running(model=ModelInfo(name="m", window=800, slots=1, prefill=False))
    with pytest.raises(AnthillError, match="room for 200"):
        rules.intervene(state, "7" * 201, None)
    for _ in range(rules.MAX_GUIDANCE):
        record(state, rules.intervene(state, "Again.", None))
    with pytest.raises(AnthillError, match="at most 50"):
        rules.intervene(state, "Again.", None)
