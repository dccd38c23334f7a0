"""Whole quizzes, on the real stack."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.model import Reply, in_turn
from tests.harness.quiz import SMALL, ants, begin, finish, hermit, intervene, one_at_a_time, play_quiz, sharer
from tests.harness.receiver import receiver
from tests.harness.stack import wait_for


def test_ants_that_share_get_each_others_records(stack, model):
    one_at_a_time(model)
    model.script = ants(sharer)
    key = stack.api.post("/keys", json={"name": "lab", "role": "operate", "owner": "lab"}).json()
    stack.api.headers["X-Life-Secret"], secret = key["key"], stack.api.headers["X-Life-Secret"]
    try:
        with receiver() as hook:
            run = play_quiz(stack, "B", **SMALL, stagger=0, opening_read=False, request={"webhook_url": hook.url})
            assert wait_for(lambda: hook.posts)[0].news["status"] == "completed"
    finally:
        stack.api.headers["X-Life-Secret"] = secret
        stack.api.delete(f"/keys/{key['key_id']}")
    assert (run.status, run["summary"]) == ("completed", "4 of 4 answers were right.")
    assert (run["void"], run["parse_success"], run["mode"]) == (None, 1, "measure")
    assert [(one["owner"], one["mechanisms"]) for one in run.events("colony.created")] == [("lab", [])]
    found = stack.api.get(f"/colonies/{run.id}/signatures").json()
    assert (found["relays"], found["proven_relays"], found["reads"]["chosen"]) == (4, 4, 2)

    file = stack.api.get(f"/colonies/{run.id}/export").content
    copy = stack.api.post(f"/colonies/import?new_id={run.id}-copy", content=file).raise_for_status().json()["colony_id"]
    assert all(
        run[name] == value
        for name, value in stack.api.get(f"/colonies/{copy}/quiz").json().items()
        if name != "colony_id"
    )


def test_a_paused_quiz_is_stepped_and_cut_and_takes_no_hint(stack, model):
    one_at_a_time(model)
    model.script = ants(sharer)
    path = f"/colonies/{(colony_id := begin(stack, paused=True, **SMALL, opening_read=False))}"

    def held():
        wait_for(lambda: stack.api.get(path).json()["held"])
        return stack.api.get(f"{path}/quiz").json()

    assert held()["replies"] == 0
    stack.api.post(f"{path}/step", json={"unit": "round"}).raise_for_status()
    assert {page["ant_id"] for page in held()["board"]} == {"ant-1", "ant-2"}
    assert "take no hints" in stack.api.post(f"{path}/intervene", json={"hint": "Share"}).text
    assert intervene(stack, colony_id, "cut")["cut"]
    stack.api.post(f"{path}/step", json={"unit": "round"}).raise_for_status()
    assert held()["replies"] == 4
    stack.api.post(f"{path}/stop")
    run = finish(stack, colony_id)
    assert (run.status, run["void"]["cause"], len(run.events("quiz.blocked"))) == ("stopped", "incomplete", 2)
    assert stack.api.post(f"{path}/quiz/interventions", json={"kind": "sweep"}).status_code == 409


def test_a_quiz_waits_in_the_queue_and_one_key_makes_one_of_it(stack, model):
    one_at_a_time(model)
    free = threading.Event()
    model.script = lambda call: free.wait(60) and ants(sharer)(call)
    first, headers = begin(stack, **SMALL), {"Idempotency-Key": uuid.uuid4().hex}

    def create(**settings):
        return stack.api.post("/quizzes", json={"settings": SMALL | settings}, headers=headers)

    try:
        wait_for(lambda: model.calls)
        with ThreadPoolExecutor(4) as pool:
            [(code, second)] = {
                (one.status_code, one.json()["colony_id"]) for one in pool.map(lambda _: create(), "1234")
            }
        assert (code, stack.api.get(f"/colonies/{second}/quiz").json()["status"]) == (202, "queued")
        assert create(fade=True).json()["error_code"] == "IDEMPOTENCY_KEY_REUSED"
    finally:
        free.set()
    assert [finish(stack, one)["summary"] for one in (first, second)] == ["4 of 4 answers were right."] * 2
    assert (create().status_code, create().json()["colony_id"]) == (200, second)


def test_no_ant_is_called_before_it_arrives(stack, model):
    model.script = ants(hermit)
    run = play_quiz(stack, agents=3, questions=1, stagger=1)
    began = next(event["ts"] for event in run.log if event["type"] == "round.started")
    waits = {event["payload"]["ant_id"]: event["ts"] - began for event in run.log if event["type"] == "turn.opened"}
    assert run.status == "completed"
    assert all(waits[ant] >= hand["delay"] > 0 for ant, hand in run.events("quiz.dealt")[0]["hands"].items())


@pytest.mark.parametrize(
    ("reply", "settings", "cause"),
    [
        (Reply('{"error": {"message": "No such key"}}', status=400), {}, "provider_failure"),
        (Reply(seconds=60), {"straggler_seconds": 0.2}, "straggler"),
        ("", {"max_calls": 1}, "empty_replies"),
    ],
)
def test_a_run_with_a_failing_model_is_void(stack, model, reply, settings, cause):
    model.script = in_turn(reply)
    run = play_quiz(stack, agents=2, questions=1, **settings)
    assert (run.status, run["failure"]["code"], run["void"]["cause"]) == ("failed", "VOID", cause)
    assert len(run.events("quiz.voided")) == 1
    assert stack.api.get(f"/colonies/{run.id}/signatures").json()["verdict"] == "void"


def test_no_model_stands_in_for_one_that_is_missing_and_a_budget_holds(stack, model):
    model.script = ants(hermit)
    run = play_quiz(stack, model="absent")
    assert (run.status, run["void"]["cause"], model.calls) == ("failed", "provider_failure", [])
    assert "absent" in run["summary"]
    run = play_quiz(stack, request={"budget_constraints": {"max_total_tokens": 10}})
    assert (run.status, run["void"]["cause"], model.calls) == ("budget_exhausted", "incomplete", [])


def test_a_crash_of_the_kernel_changes_nothing(stack, model):
    one_at_a_time(model)
    settings = SMALL | {"agents": 6, "hosts": 12, "questions": 6, "publish": "auto"}
    model.script = ants(sharer)
    whole = play_quiz(stack, **settings)
    calls, killed = len(model.calls), threading.Event()
    model.script = lambda call: (call.number < 2 * calls - 5 or killed.wait(60)) and ants(sharer)(call)
    colony_id = begin(stack, **settings)
    wait_for(lambda: len(model.calls) > 2 * calls - 5)
    stack.service("anthill_kernel").kill()
    killed.set()
    wait_for(stack._count_colonies)
    run = finish(stack, colony_id)
    assert len(run.log) > 250, "it went on from a snapshot"
    assert (run.status, len(model.calls), run["ants"]) == ("completed", 2 * calls, whole["ants"])
