"""Every request gets one verdict, whatever the order of answers, lapses and restarts."""

import asyncio
from unittest.mock import AsyncMock, Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.base.settings import load_settings
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.keys import SECRET_HOLDER
from anthill.contracts.turn.approvals import Ask, ResolveRequest
from anthill.contracts.turn.models import Spend
from anthill.contracts.turn.turns import Outcome, TextFormat, TurnSpec
from anthill.events import approvals, board, build, colony
from anthill_kernel.engine.approval_wait import ApprovalWait
from anthill_kernel.mechanisms.approvals.resolver import Resolver, withdraw_all
from anthill_kernel.scenarios.builds.gate.consent import Consent, question_about
from anthill_kernel.scenarios.builds.gate.merge import Gate
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony
from tests.harness.diffs import changed, link, version

PATIENT, OVERDUE = Resolver(3600), Resolver(0)
SPEC = TurnSpec(messages=[], reply=TextFormat(), commit="", max_reply_tokens=1, window=1, temperature=0, seed=0)
FETCH = Ask(action="outside_http", tool="fetch", arguments={"method": "GET", "url": "http://example.test"})
SO_FAR = Outcome(kind="waiting", ask=FETCH)


class Log:
    """In memory, since a property test makes hundreds."""

    def __init__(self):
        self.events, self.bodies = [], []

    async def append(self, events):
        self.events += events

    async def read(self, colony_id, after):
        for event in self.events[after:]:
            yield event.model_validate_json(event.model_dump_json())

    async def snapshot(self, colony_id):
        return None

    async def put_body(self, colony_id, body):
        self.bodies.append(body.model_dump_json())
        return str(len(self.bodies) - 1)

    async def body(self, colony_id, name):
        return self.bodies[int(name)]


async def waiting_colony(log, turns):
    """Turn `n` waits for the request `c.n`."""
    run = await Colony.create(log, "c", colony.ColonyCreated(request=ColonyRequest(task="x"), ants=["a"]), BuildState)
    await run.record(board.TaskPosted(task_id="t", title=""), cause=1)
    about = {"task_id": "t", "ant_id": "a", "purpose": "fix", "commit": "", "window": 1, "spec": await run.keep(SPEC)}
    for name in map(str, range(1, turns + 1)):
        await run.record(board.TurnOpened(turn_id=name, **about), cause=2)
        await ApprovalWait(run, run.state.turns[name]).ask(SO_FAR)
    return run


async def answer(resolver, run, number, approved):
    try:
        await resolver.resolve(run, f"c.{number}", ResolveRequest(approved=approved), SECRET_HOLDER)
    except AnthillError as error:
        return error.status
    return 200


async def follow(steps):
    run = await waiting_colony(log := Log(), 3)
    expected = {}  # the first thing that happens to a request decides it
    for step, number in steps:
        name, everyone = f"c.{number}", [f"c.{n}" for n in (1, 2, 3)]
        if step in ("approved", "denied"):
            assert await answer(PATIENT, run, number, step == "approved") == (409 if name in expected else 200)
            expected.setdefault(name, step)
        elif step == "time passes":
            assert await answer(OVERDUE, run, number, True) == 409  # even before the sweep
            await OVERDUE.sweep(run)
            expected = dict.fromkeys(everyone, "timed_out") | expected
        elif step == "cancel" and str(number) in run.state.turns:
            ended = {"task_id": "t", "kind": "cancelled", "detail": "", "outcome": "", "spend": Spend()}
            await run.record(board.TurnEnded(turn_id=str(number), **ended), cause=1)
            expected.setdefault(name, "withdrawn")
        elif step == "stop":
            await run.record(colony.StopRequested(), cause=None)
            expected = dict.fromkeys(everyone, "withdrawn") | expected
        elif step == "restart":
            run, before = await Colony.load(log, "c", {"build": BuildState}), run.folds.approvals
            assert run.folds.approvals == before == before.model_validate_json(before.model_dump_json())
        else:
            await PATIENT.sweep(run)
        assert {one.asked.request_id for one in PATIENT.waiting(run)} == {*everyone} - {*expected}
    for name, turn in run.state.turns.items():
        spec, verdict = await ApprovalWait(run, turn).spec(), expected.get(f"c.{name}")
        assert spec.clearance.permits == [FETCH.permit] * (verdict == "approved")
        assert [*spec.clearance.denials] == [FETCH.at_any_step] * (verdict in ("denied", "timed_out"))
    await withdraw_all(run)
    verdicts = [(one.payload.request_id, one.payload.verdict) for one in log.events if one.type == "approval.resolved"]
    assert sorted(verdicts) == [(f"c.{n}", expected.get(f"c.{n}", "withdrawn")) for n in (1, 2, 3)]
    assert await answer(PATIENT, run, 4, True) == 404


STEPS = st.sampled_from(["approved", "denied", "cancel", "restart", "sweep", "stop", "time passes"])


@given(st.lists(st.tuples(STEPS, st.integers(1, 3)), max_size=8))
def test_the_first_thing_that_happens_to_a_request_is_its_only_verdict(steps):
    asyncio.run(follow(steps))


async def test_a_time_out_counts_from_the_event_and_not_from_a_restart():
    await waiting_colony(log := Log(), 2)
    log.events[3] = log.events[3].model_copy(update={"ts": log.events[3].ts - 3601})
    run = await Colony.load(log, "c", {"build": BuildState})
    await PATIENT.sweep(run)
    assert (run.folds.approvals.verdicts, log.events[-1].cause) == ({"c.1": "timed_out"}, 4)
    spec = await ApprovalWait(run, run.state.turns["1"]).spec()
    assert "Nobody answered in 3600 s" in spec.clearance.denials[FETCH.at_any_step]


async def test_a_request_is_withdrawn_when_a_flaky_test_passes_without_its_candidate():
    run = await waiting_colony(Log(), 0)
    failing, passing = (build.Score(passing=1 - len(tests), failing=tests, result="") for tests in (["flaky"], []))
    about = {"task_id": "u", "candidate_id": "k"}
    await run.record(
        board.TaskPosted(task_id="u", title="", tests=["flaky"]),
        build.HeadRechecked(score=failing),
        build.CandidateSubmitted(**about, kind="code", base="", commit="", depth=0),
        approvals.ApprovalRequested(**about, request_id="c.1", ant_id="a", ask=FETCH, summary="", body=""),
        build.FlakyFound(tests=["flaky"]),
        cause=1,
    )
    referee = AsyncMock(**{"recheck.return_value": passing})
    gate = Gate(run, Mock(), Mock(), referee, AsyncMock(), AsyncMock(), Consent(run, Mock(), []))
    await run.unless(lambda: not run.state.tasks["u"].open, gate.run())
    assert (PATIENT.waiting(run), gate.is_busy()) == ([], False)


CLASS = "import os\n\n\nclass A:\n    def f(self):\n        pass\n\n    def g(self):\n        pass\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "action", "removed"),
    [
        ("a.py", CLASS, CLASS.replace("import os", "").replace("pass", "return 1"), None, None),
        ("a.py", CLASS, CLASS.partition("\n    def g")[0], "delete", ["A.g from a.py"]),
        ("a.js", "function f() {}\nfunction g() {}\n", "function g() {}\n", "delete", ["f from a.js"]),
        ("notes.txt", "Keep me.\n", "\n", "delete", ["all of notes.txt"]),
        ("empty.py", "", None, "delete", ["all of empty.py"]),
        ("logo.png", version("", "binary"), None, "delete", ["all of logo.png"]),
        ("notes.txt", "Keep me.\n", link("other.txt"), "delete", ["all of notes.txt"]),
        ("a.py", CLASS, version(CLASS, is_executable=True), None, None),
        ("requirements.txt", "left-pad\n", None, "dependency_change", ["all of requirements.txt"]),
        ("app/requirements-dev.txt", None, "left-pad\n", "dependency_change", []),
        ("setup.py", "def f():\n    pass\n", "import os\n", "dependency_change", ["f from setup.py"]),
    ],
)
def test_what_a_change_is_asked_about_as(path, old, new, action, removed):
    question = question_about([changed(path, old, new)], ["delete", "dependency_change"])
    assert (question and question.action, question and question.removed) == (action, removed)


def test_an_unknown_action_is_refused_with_the_known_ones(monkeypatch):
    monkeypatch.setenv("ANTHILL_APPROVALS", "merge, main_branch_merge")
    with pytest.raises(AnthillError, match=r"ANTHILL_APPROVALS .*'cloud_escalation'.*'mcp_tool'"):
        load_settings()
