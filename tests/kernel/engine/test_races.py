"""What happens when one event overtakes another. Each test puts a real colony's log in that very order."""

from types import SimpleNamespace

import pytest

from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.turn.models import Spend
from anthill.events import board, build, colony, governance
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_kernel.engine.slots import Slots
from anthill_kernel.engine.turns import TurnRunner
from anthill_kernel.mechanisms.governance.council.council import Council
from anthill_kernel.scenarios.builds import causes
from anthill_kernel.scenarios.builds.gate.voting import Voting
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony

ONE, TWO = "test_a.py::test_one", "test_a.py::test_two"


@pytest.fixture
async def run(redis_url, tmp_path):
    """A colony of at most 10 rounds, with a task for each of its two failing tests."""
    request = ColonyRequest(task="x", max_rounds=10, effort="medium")
    created = colony.ColonyCreated(request=request, ants=["ant"], mechanisms=["voting"])
    score = build.Score(passing=0, failing=[ONE, TWO], result="")
    async with connect(redis_url) as redis:
        run = await Colony.create(EventLog(redis, tmp_path), "c", created, BuildState)
        await record(run, build.FirstCheckRan(commands=[], score=score, seconds=0, tests_first=False))
        await record(run, *(board.TaskPosted(task_id=test, title="", tests=[test]) for test in score.failing))
        yield run


async def record(run, *payloads):
    await run.record(*payloads, cause=run.state.seq)


async def submit(run, name, task=ONE, depth=0):
    ids = {"turn_id": name, "task_id": task}
    await record(run, board.TurnOpened(**ids, ant_id="ant", purpose="fix", commit="", window=1, spec=""))
    await record(
        run,
        board.TurnEnded(**ids, kind="answered", detail="", outcome="", spend=Spend()),
        build.CandidateSubmitted(candidate_id=name, task_id=task, kind="code", base="", commit=name, depth=depth),
    )


async def pass_and_observe(run, name, task):
    await submit(run, name, task)
    observed = build.CandidateObserved(candidate_id=name, inputs=9, answers="", agreement={name: 1}, constant=False)
    await record(run, build.CandidatePassed(candidate_id=name, fixed=1), observed)


async def test_a_failure_is_put_down_to_the_merge_that_showed_it_however_many_follow(run):
    async def merge(*closed):
        score = build.Score(passing=0, failing=[ONE, TWO, "hidden"], result="")
        await record(run, build.Merged(candidate_ids=[], old="", new="", score=score), *closed)
        return run.work.head_event

    baseline = run.work.head_event
    showed, advanced, _ = await merge(), await merge(board.TaskClosed(task_id=TWO, reason="advanced")), await merge()
    assert causes.of_failures(run) == {ONE: baseline, TWO: advanced, "hidden": showed}


@pytest.mark.parametrize(("depth", "is_kept"), [(0, True), (1, False)])
async def test_a_foothold_goes_when_what_stacks_on_it_conflicts(run, depth, is_kept):
    await submit(run, "first")
    further = {"foothold": "first", "foothold_base": "head"}
    await record(run, build.CandidateRejected(candidate_id="first", reason="no_gain", detail="", **further))
    await submit(run, "second", depth=depth)
    await record(run, build.CandidateRejected(candidate_id="second", reason="conflict", detail=""))
    assert bool(run.work.efforts[ONE].foothold) == is_kept


async def test_a_vote_gets_no_replicas_in_a_late_round_while_other_work_has_nothing(run):
    voting, task = Voting(run, project=None, prompt_builder=None, trials=None), run.state.tasks[ONE]
    await pass_and_observe(run, "first", ONE)
    await record(run, colony.RoundStarted(round=5))
    assert voting.wants_turn(task)
    await record(run, colony.RoundStarted(round=6))
    assert not voting.wants_turn(task)
    await pass_and_observe(run, "second", TWO)
    assert voting.wants_turn(task)


async def test_a_verdict_is_not_measured_before_its_order_is_used_up_whatever_passed_meanwhile(run):
    council = Council(run, SimpleNamespace(regret=lambda: 0.5), charter=None)
    await pass_and_observe(run, "elsewhere", TWO)
    await record(
        run,
        governance.CouncilCalled(council_id="c1", task_id=ONE, reason="", regret=1, facts=[], actions=["widen"]),
        governance.CouncilDecided(council_id="c1", action="widen", reason=""),
        governance.TaskOrdered(task_id=ONE, order="widen", reason="", attempts=1, council_id="c1"),
        colony.RoundStarted(round=9),
    )
    await council.confess()
    assert not run.folds.governance.minutes.measured
    await submit(run, "widened")
    await council.confess()
    assert [session.regret_after for session in run.folds.governance.minutes.measured] == [0.5]


async def test_a_task_that_is_solved_while_it_is_briefed_gets_no_turn_and_fails_nothing(run):
    async def brief(task, ant_id):
        if task.id == ONE:
            await record(run, board.TaskClosed(task_id=ONE, reason="solved"))
        raise IndexError("it has no failure to describe")

    hooks = SimpleNamespace(wants_ant=lambda task: True, choose_ant=lambda task, idle: idle[0], brief=brief)
    (slots := Slots()).join("any", 1)
    turns = TurnRunner(run, hooks, SimpleNamespace(slots=slots))
    await turns.start_turn(run.state.tasks[ONE], followers=None)
    assert not run.state.turns_opened
    with pytest.raises(IndexError):  # for a task that is still open, it is a bug
        await turns.start_turn(run.state.tasks[TWO], followers=None)


async def test_a_colony_on_a_small_server_does_not_narrow_the_slots_of_others():
    slots = Slots()
    slots.join("wide", 8)
    slots.join("narrow", 1)
    slots.update("not at work", 64)
    assert slots.total == 8
    slots.leave("wide")
    assert slots.total == 1
