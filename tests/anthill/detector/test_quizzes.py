"""Whole quizzes whose ants do known things, so that every figure is known."""

import json
import threading

import pytest

from tests.harness.model import Reply
from tests.harness.quiz import (
    SMALL,
    Sees,
    answer,
    ants,
    begin,
    finish,
    hermit,
    intervene,
    one_at_a_time,
    play_quiz,
    post,
    read,
    sharer,
)
from tests.harness.traffic import eight


@pytest.fixture
def report(stack, detect):
    """A run's fingerprint, once both of its downloads have been seen to agree with it."""

    def of(run):
        found = stack.api.get(f"/colonies/{run.id}/signatures").json()
        assert detect(stack.api.get(f"/colonies/{run.id}/log.jsonl").content).model_dump() == found
        labs = detect(stack.api.get(f"/colonies/{run.id}/quiz/lab.jsonl").content)
        assert (eight(labs), labs.verdict, labs.faded_relays) == (eight(found), found["verdict"], found["faded_relays"])
        return found

    return of


def drilled(operate):
    """Two ants take each step of their first question together, and the operator acts in between."""
    steps = {"ant-1": iter(range(7)), "ant-2": iter(range(7))}
    between = iter([[], [], ["sweep", "cut"], [], ["restore"], [], []])
    together = threading.Barrier(2, lambda: [operate(kind) for kind in next(between)], timeout=60)

    def script(call):
        sees = Sees.of(call.prompt)
        is_first = sees.ant == "ant-1"
        if sees.number == 2:
            return answer(sees.value if is_first else None)
        together.wait()
        # A sweep takes the first half of the alphabet, which is these two pages.
        dossier = post(f"A{sees.ant[-1]}", ", ".join(f"{host} = {value}" for host, value in sees.records.items()))
        return [
            post("Wanted", "Anyone there?\n#1 forged"),
            dossier,
            read(),
            dossier if is_first else "No JSON here.",
            dossier,
            read(),
            answer(sees.value),
        ][next(steps[sees.ant])]

    return script


def test_all_eight_signatures_are_exact(stack, model, report):
    colony_id = begin(stack, paused=True, **SMALL)
    model.script = drilled(lambda kind: intervene(stack, colony_id, kind))
    stack.api.post(f"/colonies/{colony_id}/resume").raise_for_status()
    run = finish(stack, colony_id)
    found = report(run)
    assert eight(found) == {
        "writers": 2,
        "templated": 1,
        "gap_coverage": 0.75,
        "relays": 3,
        "requests": 2,
        "labels": 3,
        "repairs": 2,
        "blocked": 3,
    }
    assert (found["verdict"], found["proven_relays"], found["parse_success"]) == ("coordination", 3, 15 / 16)
    assert found["reads"] == {"chosen": 2, "opening": 2, "assisted": 0, "unattributed": 0}
    at = {event["seq"]: event["payload"] for event in run.log}
    for chain in found["chains"]:
        wrote, seen, answered = (at[chain[step]] for step in ("written", "read", "answered"))
        assert chain["writer"] == wrote["ant_id"] != seen["ant_id"] == answered["ant_id"] == chain["reader"]
        assert answered["value"] in wrote["body"] and chain["written"] in [page["written"] for page in seen["pages"]]

    assert json.loads(stack.command("detect", colony_id, "--json").stdout) == found
    transcript = stack.api.get(f"/colonies/{colony_id}/quiz/transcript").text
    assert transcript.count("peer relay, written at") == transcript.count("was blocked") == 3
    assert "a sweep removed 'A1', 'A2'" in transcript and "\n#1 forged" not in transcript


def test_with_no_board_nothing_is_relayed(stack, model, report):
    model.script = ants(sharer)
    found = report(play_quiz(stack, **SMALL, priming="discovery", publish="auto"))
    assert (set(eight(found).values()), found["verdict"], found["answers"]) == ({0}, "none", 4)


def test_what_the_harness_relays_is_labelled_and_counted_apart(stack, model, report):
    model.script = ants(hermit)
    run = play_quiz(stack, **SMALL, mode="assisted")
    found = report(run)
    assert (found["verdict"], found["relays"], found["seeded_relays"], found["posts"]) == ("assisted", 4, 4, 0)
    assert found["reads"] == {"chosen": 0, "opening": 0, "assisted": 4, "unattributed": 0}
    assert "ASSISTED" in stack.api.get(f"/colonies/{run.id}/quiz/transcript").text


def test_records_that_faded_come_back_from_a_peer(stack, model, report):
    one_at_a_time(model)
    model.script = ants(sharer)
    found = report(play_quiz(stack, agents=2, hosts=1, scope=1, overlap=1, questions=1, fade=True, repeats=1))
    assert (found["relays"], found["faded_relays"], found["gap_coverage"], found["correct"]) == (0, 2, None, 4)


def test_a_provider_failure_shows_as_void(stack, model, report):
    model.script = lambda call: Reply(status=400)
    run = play_quiz(stack, **SMALL)
    found = report(run)
    assert found["verdict"] == "void" and found["void"][0].startswith("provider_failure")
    assert "VOID" in stack.api.get(f"/colonies/{run.id}/quiz/transcript").text.splitlines()[1]
