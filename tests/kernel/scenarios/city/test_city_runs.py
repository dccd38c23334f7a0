"""Whole cities in lockstep: debates, verdicts, talk, and what reaches the model."""

import json
from contextlib import closing
from random import Random

import pytest

from tests.harness.city import BAD, GOOD, ONE_COUNCIL, asked, begin, finish, history, logged, play_city, townsfolk
from tests.harness.model import Reply, ScriptedModel
from tests.harness.stack import wait_for
from tests.harness.towns import LARKFORD

ROLES = ["historian", "strategist", "skeptic", "predictor", "synthesizer"]


def one_room():
    """Everyone is talkative, and never leaves the hospital."""
    world = LARKFORD.model_dump()
    for citizen in world["citizens"].values():
        citizen |= {"sociability": 1, "routine": {"00:00": "hospital"}}
    return world


@pytest.mark.parametrize(("verdicts", "side"), [(GOOD, 1), (BAD, -1)])
def test_good_and_bad_verdicts_score_on_opposite_sides_of_neutral(stack, model, verdicts, side):
    model.script = townsfolk(verdicts=verdicts)
    run = play_city(stack, "pandemic", ticks=60)
    assert run.status == "completed" and "2 of 2 debates reached a verdict" in run["summary"]
    assert [tick["tick"] for tick in run.events("city.ticked")] == list(range(1, 61))
    assert [spoke["role"] for spoke in run.events("council.spoke")] == ROLES * 2
    assert [enacted["policy"] for enacted in run.events("policy.enacted")] == list(verdicts)
    assert [side * (scored["score"] - 50) > 0 for scored in run.events("policy.scored")] == [True, True]
    assert run.events("citizen.spoke") and run.events("citizen.reflected") and len(model.calls) <= 48
    assert len(run.events("round.started")) == 1 and len(run.events("task.posted")) == 3
    councils = stack.api.get(f"/colonies/{run.id}/councils").json()["councils"]
    assert [council["action"] for council in councils] == list(verdicts)


def prompts(model, kind):
    return [call.prompt for call in model.calls if asked(call) == kind]


def test_an_unusable_reply_is_logged_and_yields_nothing(stack, model):
    model.script = lambda call: '{"action": "martial_law", "reason": "Why not.", "stance": "sulk", "thought": " "}'
    run = play_city(stack, ONE_COUNCIL)
    assert run.status == "completed" and "0 of 1 debates" in run["summary"]
    assert [spoke["usable"] for spoke in run.events("council.spoke")] == [False] * 5
    assert "unusable" in run.events("council.adjourned")[0]["reason"]
    assert len(run.events("citizen.unheard")) == len(run.events("citizen.prompted")) > 0
    assert not any(map(run.events, ["citizen.spoke", "council.decided", "policy.enacted", "policy.scored"]))


def test_a_city_is_exported_and_imported_whole(stack, model):
    model.script = townsfolk()
    run = play_city(stack, ONE_COUNCIL, ticks=6)
    file = stack.api.get(f"/colonies/{run.id}/export").content
    copy = stack.api.post(f"/colonies/import?new_id={run.id}-copy", content=file).raise_for_status().json()["colony_id"]
    assert history(finish(stack, copy)) == history(run) and run.events("policy.scored")
    for route in ("councils", "city/track-record", "city/graph"):
        ours, theirs = (stack.api.get(f"/colonies/{one}/{route}").raise_for_status().json() for one in (run.id, copy))
        assert ours == theirs


def test_a_small_budget_is_kept_for_councils_and_the_clock_outlasts_it(stack, model):
    model.script = townsfolk()
    run = play_city(stack, "pandemic", budget_constraints={"max_total_tokens": 8500})
    assert run.status == "completed" and "citizens were silent" in run["summary"]
    assert len(run.events("city.hushed")) == 1 and len(model.calls) == 5 and len(run.events("policy.enacted")) == 1
    assert "A debate needs 8,000 tokens" in run.events("council.adjourned")[0]["reason"]


def test_citizens_speak_again_once_the_budget_is_extended(stack, model):
    model.script = townsfolk()
    small = {"max_total_tokens": 1000}
    colony_id = begin(stack, citizens=100, ticks=10_000, lockstep=False, tick_seconds=0.1, budget_constraints=small)
    assert wait_for(lambda: logged(stack, colony_id, "city.hushed")) and not model.calls
    stack.api.post(f"/colonies/{colony_id}/extend", json={"tokens": 100_000}).raise_for_status()
    assert wait_for(lambda: logged(stack, colony_id, "citizen.spoke"))


def test_a_request_that_is_sent_again_founds_no_second_city(stack):
    headers = {"Idempotency-Key": "one-city"}
    first, again = (stack.api.post("/cities?paused=true", json={}, headers=headers).json() for _ in range(2))
    assert first["colony_id"] == again["colony_id"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [({"crisis": {"key": "plague"}}, "pandemic"), ({"crisis": {}}, "key"), ({"citizens": 501}, "500")],
)
def test_a_bad_request_names_its_cause(stack, body, cause):
    refused = stack.api.post("/cities", json=body)
    assert refused.status_code == 422 and cause in refused.text


def test_the_same_seed_and_replies_give_the_same_history_whatever_their_delays(stack, model):
    recorded, dice = {}, Random(1)

    def improvising(call):
        reply = townsfolk(dice.choice(["reassure", "agree", "alarm", "argue"]), dice.choice([GOOD, BAD]))(call)
        return recorded.setdefault((call.prompt, call.body["seed"]), reply)

    model.script = improvising
    first = play_city(stack, "pandemic", ticks=40, citizens=20)
    model.script = lambda call: Reply(recorded[call.prompt, call.body["seed"]], seconds=dice.random() / 10)
    assert history(play_city(stack, "pandemic", ticks=40, citizens=20)) == history(first)
    assert len({spoke["stance"] for spoke in first.events("citizen.spoke")}) == 4
    model.script = townsfolk()
    other = play_city(stack, "pandemic", ticks=10, citizens=20, seed=2)
    assert other.events("citizen.prompted")[:5] != first.events("citizen.prompted")[:5]


def test_alarming_talk_alone_brings_a_crisis_which_a_council_then_debates(stack, model):
    model.script = townsfolk("alarm")
    run = play_city(stack, ticks=330, citizens=4, world=one_room())
    assert run.events("crisis.began")[0]["origin"] == "emergent" and run.events("policy.enacted")
    assert "because fear stayed high" in prompts(model, "verdict")[0]
    assert len(run.events("round.started")) <= 4


def test_what_is_said_makes_allies_and_rivals_and_a_later_council_hears_of_it_all(stack, model):
    friends = {"Imani Okoro", "Tomas Reyl"}
    model.script = townsfolk(lambda *pair: "agree" if set(pair) == friends else "argue")
    colony_id = begin(stack, ONE_COUNCIL, citizens=3, world=one_room(), ticks=10_000)
    path = f"/colonies/{colony_id}"
    wait_for(lambda: logged(stack, colony_id, "factions.changed") and logged(stack, colony_id, "policy.scored"), 300)
    stack.api.post(f"{path}/city/crises", json={"text": "The wells are foul.", "institutions": ["healthcare"]})
    wait_for(lambda: len(logged(stack, colony_id, "policy.enacted")) == 2, 300)
    stack.api.post(f"{path}/stop")
    run, told = finish(stack, colony_id), prompts(model, "verdict")[1]
    assert run.events("factions.changed")[0]["factions"] == [["imani", "tomas"]]
    score = round(run.events("policy.scored")[0]["score"])
    for fact in (
        "cares about: Lives first",
        "Allies: Imani Okoro, Tomas Reyl.",
        "Rivals: Greta Lindqvist",
        "Earlier came: Pandemic",
        f"record: against Pandemic it chose clinics, which lowered fear (score {score})",
        "A citizen remembers: ",
        "The skeptic said: The skeptic has weighed it.",
    ):
        assert fact in told
    for fact in (
        "You have come to think: Imani Okoro must hold on.",
        "You remember: Board of Health decided",
        "dislike",
    ):
        assert any(fact in prompt for prompt in prompts(model, "talk"))


def test_citizens_debaters_and_verdicts_use_their_own_tiers(idle, model):
    with closing(ScriptedModel()) as light, closing(ScriptedModel()) as heavy:
        urls = {"light": light.url, "heavy": heavy.url}
        plan = {
            "backends": {tier: {"url": url} for tier, url in urls.items()},
            "models": {f"{tier}-one": {"backends": {tier: "scripted"}} for tier in urls},
            "tiers": {tier: f"{tier}-one" for tier in urls},
        }
        (models := idle.folder / "models.yaml").write_text(json.dumps(plan))
        idle.environment["ANTHILL_MODELS"] = str(models)
        light.script = model.script = heavy.script = townsfolk()
        with idle:
            play_city(idle, "pandemic", ticks=24)
    kinds = [{asked(call) for call in server.calls} for server in (light, model, heavy)]
    assert kinds == [{"talk", "reflect"}, {"speech"}, {"verdict"}]
