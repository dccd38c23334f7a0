from unittest.mock import AsyncMock, Mock

from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.turn.models import Message, Spend
from anthill.contracts.turn.turns import Outcome, Step
from anthill.events import Event, board, build, colony
from anthill.events.governance import CouncilCalled, TaskOrdered
from anthill_kernel.scenarios.builds.mechanisms.footprints import Footprints
from anthill_kernel.state.core import ColonyState
from anthill_kernel.state.failures import FailuresState
from anthill_kernel.state.governance import GovernanceState


def test_a_task_with_a_passing_candidate_gains_no_failures_and_no_order_until_that_is_rejected():
    state = ColonyState(id="c", request=ColonyRequest(task="x"), ants=["ant"], created=0, updated=0)
    fold = GovernanceState()

    def record(*payloads):
        for payload in payloads:
            event = Event(colony_id="c", seq=state.seq + 1, ts=0, cause=state.seq, payload=payload)
            state.apply(event)
            fold.apply(event, state)
        assert GovernanceState.model_validate_json(fold.model_dump_json()) == fold
        return fold.trails.of("t").failures, fold.orders["t"].attempts if fold.orders else 0

    def attempt(kind):
        ids = {"turn_id": "turn", "task_id": "t"}
        yield board.TurnOpened(**ids, ant_id="ant", purpose="fix", commit="", window=1, spec="")
        yield board.TurnEnded(**ids, kind=kind, detail="", outcome="", spend=Spend())

    order = TaskOrdered(task_id="t", order="diversify", reason="", attempts=3)
    submitted = build.CandidateSubmitted(candidate_id="k", task_id="t", kind="code", base="a", commit="b")
    assert record(board.TaskPosted(task_id="t", title=""), order, *attempt("unusable")) == (1, 2)
    assert record(*attempt("answered"), submitted, build.CandidatePassed(candidate_id="k", fixed=1)) == (1, 0)
    assert record(*attempt("unusable"), order) == (1, 0)
    assert record(build.CandidateRejected(candidate_id="k", reason="regression", detail=""), order) == (2, 3)


def test_no_council_sits_in_a_colony_that_has_ended():
    state = ColonyState(id="c", request=ColonyRequest(task="x"), ants=["ant"], created=0, updated=0)
    fold = GovernanceState()
    called = CouncilCalled(council_id="council-1", task_id="t", reason="", regret=1, facts=[], actions=["stop"])
    failed = colony.ColonyEnded(ending=colony.Ending(status="failed", summary=""), spend=Spend())
    for seq, payload in enumerate([board.TaskPosted(task_id="t", title=""), called, failed], 1):
        state.apply(event := Event(colony_id="c", seq=seq, ts=0, cause=None, payload=payload))
        fold.apply(event, state)
    assert [session.status for session in fold.minutes.sessions.values()] == ["adjourned"]


async def test_attempts_that_used_all_their_steps_are_told_apart_by_the_last():
    def step(told):
        return Step(messages=[Message(role="user", content=told)], commit="")

    bodies = {"first": step("Nothing."), "a": step("A"), "b": step("B"), "end": Outcome(kind="unusable")}
    fold, ids, payloads = (
        FailuresState(),
        {"turn_id": "turn", "task_id": "t"},
        [board.TaskPosted(task_id="t", title="")],
    )
    for last in "aba":
        payloads += [
            board.TurnOpened(**ids, ant_id="ant", purpose="fix", commit="", window=1, spec=""),
            *(board.TurnStepped(**ids, ant_id="ant", step=1, lines=[], commit="", body=one) for one in ("first", last)),
            board.TurnEnded(**ids, kind="unusable", detail="", outcome="end", spend=Spend()),
        ]
    for seq, payload in enumerate(payloads, 1):
        fold.apply(Event(colony_id="c", seq=seq, ts=0, cause=None, payload=payload))
    footprints = Footprints(Mock(fetch=AsyncMock(side_effect=lambda name, _: bodies[name])), None)
    a, b, again = [(await footprints.footprint(miss)).answer for miss in fold.of("t").recent]
    assert a == again != b and not fold.last_steps
