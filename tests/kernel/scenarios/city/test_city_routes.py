"""What the routes under {c}/city say of a city, and what they can do to it."""

from statistics import fmean

import pytest

from tests.harness.city import BAD, GOOD, begin, finish, play_city, townsfolk

READS = ["", "/world", "/citizens", "/graph", "/stats", "/presets", "/crises", "/debates", "/timeline", "/export"]


def reader(stack, colony_id):
    return lambda path="", **query: (
        stack.api.get(f"/colonies/{colony_id}/city{path}", params=query).raise_for_status().json()
    )


def test_the_routes_agree_with_the_log(stack, model):
    model.script = townsfolk("argue", verdicts=(BAD[0], GOOD[1]))
    run = play_city(stack, "pandemic", ticks=24)
    get, ticks, talks = reader(stack, run.id), run.events("city.ticked"), run.events("citizen.spoke")
    city, stats, keys = get(), get("/stats"), list(get("/world")["citizens"])
    assert (city["status"], city["tick"], city["day"], city["hour"]) == ("completed", 24, 1, 13)
    assert stats["fear"] == pytest.approx([fmean(tick["fear"]) for tick in ticks], abs=1e-4)
    assert (sum(stats["fear_histogram"]), stats["conversations"], stats["verdicts"]) == (10, len(talks), 2)
    assert [one["citizen_id"] for one in get("/citizens", limit=2, offset=3)["items"]] == keys[3:5]

    speaker, listener = talks[-1]["ant_id"], talks[-1]["listener"]
    citizen = get(f"/citizens/{listener}")
    assert citizen["fear_history"] == [tick["fear"][keys.index(listener)] for tick in ticks]
    assert any(talks[-1]["text"] in memory["text"] for memory in citizen["memories"]) and citizen["backstory"]
    dislike = next(one["affinity"] for one in citizen["relationships"] if one["citizen_id"] == speaker)
    assert dislike < 0 and {"source": listener, "target": speaker, "affinity": dislike} in get("/graph")["edges"]
    assert len(get("/graph", edges=1)["edges"]) == 1

    debate, scored = get("/debates/council-1"), run.events("policy.scored")[0]
    assert [speech["role"] for speech in debate["speeches"]][:4] == ["historian", "strategist", "skeptic", "predictor"]
    assert (debate["policy"], debate["score"], debate["fear"]) == (BAD[0], scored["score"], scored["fear"])
    cards = {card["institution"]: card for card in get("/track-record")["items"]}
    assert (cards["healthcare"]["harmed"], cards["healthcare"]["mean_score"]) == (1, scored["score"])
    assert cards["police"]["mean_score"] is None

    moments = {moment["seq"]: moment for moment in get("/timeline")["items"]}
    chain = [next(moment for moment in moments.values() if moment["kind"] == "score")]
    while chain[-1]["cause"]:
        chain.append(moments[chain[-1]["cause"]])
    assert [run.log[moment["seq"] - 1]["type"] for moment in chain] == [
        *("policy.scored", "policy.enacted", "debate.opened", "crisis.began")
    ]
    export = get("/export")
    assert export["debates"][0] == debate and citizen in export["citizens"] and export["stats"] == stats

    ended = stack.api.post(f"/colonies/{run.id}/city/crises", json={"key": "drought"})
    assert (ended.status_code, ended.json()["error_code"]) == (409, "INVALID_TRANSITION")
    for path in ("citizens/nobody", "debates/council-9"):
        assert stack.api.get(f"/colonies/{run.id}/city/{path}").status_code == 404


def test_a_crisis_that_is_injected_is_debated_and_can_be_resolved(stack, model):
    model.script = townsfolk()
    colony_id = begin(stack, paused=True, ticks=4)
    path, get = f"/colonies/{colony_id}", reader(stack, colony_id)
    assert [one["key"] for one in get("/presets")["items"]] == list(stack.api.get("/city/world").json()["crises"])
    for body in (
        {"key": "drought"},
        {"key": "drought"},
        {"text": "Geese"},
        {"text": "A fire", "institutions": ["police"]},
    ):
        stack.api.post(f"{path}/city/crises", json=body).raise_for_status()
    wrong = stack.api.post(f"{path}/city/crises", json={"key": "drougt"})
    assert wrong.status_code == 422 and "'drought'" in wrong.json()["detail"]
    resolved = [stack.api.post(f"{path}/city/crises/{name}/resolve") for name in ("drought", "crisis-3", "crisis-3")]
    assert [len(answer.json().get("resolved", [])) for answer in resolved] == [2, 1, 0]
    assert resolved[2].status_code == 404 and [one["name"] for one in get()["crises"]] == ["A fire"]
    assert stack.api.put(f"{path}/city/speed", json={"tick_seconds": 2}).status_code == 409  # in lockstep

    stack.api.post(f"{path}/resume").raise_for_status()
    finish(stack, colony_id)
    assert [(one["institution"], one["crisis_id"]) for one in get("/debates")["items"]] == [("police", "crisis-4")]
    assert [one["resolved_by"] for one in get("/crises")["items"]] == [None, "user", "user", "user"]


def test_a_new_speed_moves_the_clock(stack, model):
    model.script = townsfolk()
    colony_id = begin(stack, lockstep=False, tick_seconds=60, ticks=8)
    answer = stack.api.put(f"/colonies/{colony_id}/city/speed", json={"tick_seconds": 0.1})
    assert answer.json()["tick_seconds"] == 0.1 and finish(stack, colony_id).status == "completed"


def test_only_a_city_answers_and_only_to_its_owner(stack):
    build = stack.api.post("/colonies", json={"task": "Add"}).json()["colony_id"]
    refusals = {stack.api.get(f"/colonies/{build}/city{path}").json()["error_code"] for path in READS}
    assert refusals == {"NOT_A_CITY"}

    def headers(role, owner):
        key = stack.api.post("/keys", json={"name": "city", "role": role, "owner": owner}).json()["key"]
        return {"X-Life-Secret": key}

    owner, viewer, stranger = headers("operate", "ana"), headers("view", "ana"), headers("operate", "bo")
    path = f"/colonies/{stack.api.post('/cities?paused=true', json={}, headers=owner).json()['colony_id']}"
    for read in (*(f"/city{each}" for each in READS), "/chronicle", "/chronicle.md"):
        assert [stack.api.get(path + read, headers=who).status_code for who in (viewer, stranger)] == [200, 404]
    posts = [
        stack.api.post(f"{path}/city/crises", json={"text": "Fog"}, headers=who) for who in (viewer, stranger, owner)
    ]
    assert [post.status_code for post in posts] == [403, 404, 200]
    assert stack.api.get("/city/world", headers=viewer).json()["name"] == "Larkford"
