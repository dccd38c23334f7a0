"""Teams and advice, from the request to the model server. tests/proxy/test_routing.py has a user's own castes file."""

from tests.harness.play import play
from tests.harness.projects import CALC, FIX, fix_part, parts
from tests.harness.society import only

ALONE = {name: on for name, on in only().items() if name != "advice"}
"""Leaves advice to the team."""


def turns(run):
    return [(turn["caste"], turn["purpose"]) for turn in run.events("turn.opened")]


def is_from(words, call):
    return words in call.body["messages"][0]["content"]


def test_a_researcher_finds_what_a_team_without_one_never_does(stack, model):
    def script(call):
        told = [message["content"] for message in call.body["messages"][3::2]]
        if is_from("find out why", call):
            return ["RUN cat hint.txt", "READ hint.txt", *told[1:]][len(told)]
        return FIX if "What a researcher found: Use a plus sign." in call.prompt else "("

    model.script, files, fix = script, CALC | {"hint.txt": "Use a plus sign."}, ("coder", "fix")
    run = play(stack, files, task="Find out why add is wrong", team="auto", mechanisms=ALONE)
    assert (run.status, turns(run)) == ("verified", [*[fix] * 4, ("researcher", "research"), fix]), run.result
    assert [(team["team"], team["ants"]) for team in run.events("team.formed")] == [("debug", 1)]
    *_, research, last = run.events("turn.opened")
    assert last["sources"] == [f"advice:{research['turn_id']}"]
    granted = stack.api.get(f"/colonies/{run.id}/bodies/{research['spec']}").json()["actions"]
    assert granted == ["read", "search"] and "RUN" not in model.calls[4].prompt
    assert model.calls[5].prompt.endswith("Refused: RUN is not among your tools. You may use READ, SEARCH.")

    run = play(stack, files, team="solo", mechanisms=only("advice"), max_rounds=14)
    assert (run.status, turns(run)) == ("budget_exhausted", [fix] * 14), run.result  # a manager plans after 12


def test_every_task_waits_for_the_design_and_follows_it(stack, model):
    def script(call):
        if is_from("architect", call):
            return design
        return fix_part(call) if "The design to follow: Count from one.\n" in call.prompt else "("

    model.script, design = script, "Count from one.\n```\nf0 = 1\n```"
    expected = [("architect", "design"), ("coder", "fix"), ("coder", "fix")]
    run = play(stack, parts(2), ants=2, team="full", mechanisms=ALONE)
    assert (run.status, turns(run)) == ("verified", expected), run.result

    run = play(stack, parts(2), ants=2, team="full", mechanisms=only(), max_rounds=1)
    assert (run.status, turns(run)) == ("budget_exhausted", expected[1:]), run.result

    design = "```\nf0 = 1\n```"
    run = play(stack, parts(2), ants=2, mechanisms=only("advice"), max_rounds=1)
    assert (run.status, turns(run)) == ("budget_exhausted", expected), run.result
    assert (len(run.events("advice.discarded")), run.events("advice.given")) == (1, [])


def test_the_api_lists_castes_and_teams_and_suggests_one_with_no_model_call(stack, model):
    assert stack.api.get("/castes").json()["researcher"]["tools"] == ["read", "search", "fetch"]
    assert stack.api.get("/teams").json()["pair"]["castes"] == ["coder", "tester"]
    suggestion = stack.api.post("/suggest-team", json={"task": "Count words"}).json()
    assert (suggestion["team"], suggestion["reason"]) == ("pair", "There is no check, which calls for the tester.")
    assert stack.api.post("/colonies", json={"task": "Count words", "team": "full"}).json()["agent_count"] == 6
    refusal = stack.api.post("/colonies", json={"task": "Count words", "team": "duo", "colony_id": "no-such-team"})
    assert refusal.status_code == 422 and "solo, pair, careful, debug, full, auto" in refusal.json()["detail"]
    assert (stack.api.get("/colonies/no-such-team").status_code, model.calls) == (404, [])
