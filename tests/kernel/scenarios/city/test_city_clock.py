"""A city's clock, whatever the model, the operator and the kernel do."""

import threading
from itertools import combinations

import pytest

from tests.harness.city import ONE_COUNCIL, asked, begin, finish, history, logged, play_city, townsfolk
from tests.harness.model import Reply
from tests.harness.quiz import one_at_a_time
from tests.harness.stack import wait_for

LIVE = {"lockstep": False, "tick_seconds": 0.1}


def held(stack, colony_id):
    """The tick at which it comes to rest."""
    wait_for(lambda: stack.api.get(f"/colonies/{colony_id}").json()["held"])
    return len(logged(stack, colony_id, "city.ticked"))


def test_a_model_that_never_answers_holds_up_no_tick_and_no_talk_piles_up(stack, model):
    model.script = lambda call: Reply(seconds=600)
    colony_id = begin(stack, "pandemic", paused=True, citizens=500, ticks=10, **LIVE)
    wait_for(lambda: logged(stack, colony_id, "model.found"))
    stack.api.post(f"/colonies/{colony_id}/resume").raise_for_status()
    run = finish(stack, colony_id)
    assert run.status == "completed" and len(run.events("city.ticked")) == 10
    assert len(run.events("citizen.prompted")) == 2
    assert [one["reason"] for one in run.events("council.adjourned")] == ["The city's last tick came first."] * 2


@pytest.mark.parametrize("lockstep", [True, False])
def test_a_step_is_one_tick_and_its_replies(stack, model, lockstep):
    model.script = townsfolk()
    colony_id = begin(stack, ONE_COUNCIL, paused=True, lockstep=lockstep, tick_seconds=60)
    wait_for(lambda: logged(stack, colony_id, "model.found"))  # a live city would tick without it
    path, ticks = f"/colonies/{colony_id}", [held(stack, colony_id)]
    for unit in ("round", "round", "phase", "phase", "phase", "round"):
        stack.api.post(f"{path}/step", json={"unit": unit}).raise_for_status()
        ticks.append(held(stack, colony_id))
        assert logged(stack, colony_id, "policy.enacted")
    assert ticks == [0, 1, 2, 2, 2, 3, 3]


def test_a_new_speed_takes_hold_at_once_and_a_pause_stops_the_clock(stack, model):
    model.script = townsfolk()
    colony_id = begin(stack, lockstep=False, tick_seconds=60, ticks=10_000)
    path = f"/colonies/{colony_id}"
    stack.api.put(f"{path}/city/speed", json={"tick_seconds": 0.1}).raise_for_status()
    wait_for(lambda: len(logged(stack, colony_id, "city.ticked")) >= 3)
    stack.api.post(f"{path}/pause").raise_for_status()
    at = held(stack, colony_id)
    play_city(stack, ticks=5, **LIVE)  # time passes
    assert held(stack, colony_id) == at
    stack.api.post(f"{path}/resume").raise_for_status()
    wait_for(lambda: len(logged(stack, colony_id, "city.ticked")) > at)


def test_with_one_slot_debates_go_one_after_the_other_and_before_small_talk(stack, model):
    one_at_a_time(model)
    model.script = townsfolk()
    colony_id = begin(stack, "pandemic", citizens=100, ticks=10_000, **LIVE)
    wait_for(lambda: logged(stack, colony_id, "citizen.spoke"))
    assert list(map(asked, model.calls[:10])) == (["speech"] * 4 + ["verdict"]) * 2
    assert "Already, in this crisis: Board of Health chose clinics." in model.calls[9].prompt


def test_of_two_councils_that_sit_at_once_only_one_gets_the_last_of_the_money(stack, model):
    both = threading.Barrier(2)
    model.script = lambda call: [asked(call) == "verdict" and both.wait(60), townsfolk()(call)][1]
    world = stack.api.get("/city/world").json() | {"treasury": 40}
    colony_id = begin(stack, "pandemic", world=world, lockstep=False, ticks=10_000)
    (adjourned,) = wait_for(lambda: logged(stack, colony_id, "council.adjourned"))
    assert "the treasury has only" in adjourned["payload"]["reason"]
    assert len(wait_for(lambda: logged(stack, colony_id, "council.decided"))) == 1


def test_a_debate_ends_with_its_crisis(stack, model):
    model.script = lambda call: Reply(seconds=600)
    colony_id = begin(stack, ONE_COUNCIL, citizens=1)
    wait_for(lambda: model.calls)
    stack.api.post(f"/colonies/{colony_id}/city/crises/pandemic/resolve").raise_for_status()
    run = finish(stack, colony_id)
    assert run.status == "completed" and run.events("council.adjourned")[0]["reason"] == "The crisis ended first."


def test_with_no_model_a_city_goes_on_unless_it_is_in_lockstep(idle, model):
    model.loading_for = 10**9
    with idle:
        run = play_city(idle, "pandemic", ticks=20, **LIVE)
        assert run.status == "completed" and "The model could not be reached." in run["summary"]
        assert len(run.events("city.ticked")) == 20 and not run.events("citizen.prompted")
        colony_id = begin(idle, "pandemic", ticks=10_000, **LIVE)
        wait_for(lambda: len(logged(idle, colony_id, "city.ticked")) > 3)
        model.script, model.loading_for = townsfolk(), 0
        wait_for(lambda: logged(idle, colony_id, "policy.enacted"))
        idle.api.post(f"/colonies/{colony_id}/stop")
        model.script = lambda call: Reply("Wrong key.", status=401)
        assert play_city(idle, "pandemic").status == "failed"


def test_a_crash_changes_no_history_and_brings_no_burst_of_ticks(idle, model):
    with idle:
        model.script = townsfolk()
        expected = history(play_city(idle, "pandemic", ticks=30))
        live = begin(idle, citizens=1, ticks=10_000, lockstep=False, tick_seconds=0.3)
        crashed = threading.Event()

        def crashing(call):
            if "You are the skeptic" in call.prompt and not crashed.is_set():
                idle.service("anthill_kernel").kill()
                crashed.set()
            return townsfolk()(call)

        model.script = crashing
        colony_id = begin(idle, "pandemic", ticks=30)
        assert crashed.wait(60)
        wait_for(idle._count_colonies)
        assert history(finish(idle, colony_id)) == expected
        before = len(logged(idle, live, "city.ticked"))
        wait_for(lambda: len(logged(idle, live, "city.ticked")) > before + 2)
        ticks = logged(idle, live, "city.ticked")
    assert [tick["payload"]["tick"] for tick in ticks] == list(range(1, len(ticks) + 1))
    # A tick is logged some time after it is due, but always before the next one is due.
    for (first, earlier), (last, later) in combinations(enumerate(ticks), 2):
        assert later["ts"] - earlier["ts"] >= 0.299 * (last - first - 1)
