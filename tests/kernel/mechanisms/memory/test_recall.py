"""Memory and skills through whole runs, with the real embedding model."""

import re
from types import SimpleNamespace

from anthill.contracts.attention.indexes import key_of
from tests.harness.model import block
from tests.harness.play import play
from tests.harness.projects import CALC
from tests.harness.society import only

GOAL = "Bring the shop's prices up to date with the new tax table"
SECRET = 'RATES["standard"]'


def shop(name, imports=""):
    """It uses a key that was renamed, to a name that the model cannot guess."""
    return {
        "taxes.py": 'RATES = dict.fromkeys(["standard"], 2)\n',
        "basket.py": 'from taxes import RATES\n\nRATE = RATES["vat"]\n',
        f"{name}.py": f'from taxes import RATES\n\n\ndef {name}(net):\n    return net + RATES["vat"]\n',
        "test_shop.py": f"{imports}from {name} import {name}\n\n\ndef test_{name}():\n    assert {name}(10) == 12\n",
    }


def knows_only_the_basket(call):
    if not (asked := re.search(r"def test_(\w+)", call.prompt)) or "import basket" in call.prompt:
        return block("basket.py", f"RATE = {SECRET}")
    rate = SECRET if SECRET in call.prompt else 'RATES["tax"]'
    return block(f"{asked[1]}.py", f"def {asked[1]}(net):\n    return net + {rate}")


def sources(run):
    return [turn["sources"] for turn in run.events("turn.opened")]


def held(stack, namespace):
    answer = stack.client("attention").post(f"/indexes/{namespace}/search", json={"queries": [{"text": "x"}]})
    return set(answer.json()["cosines"][0])


def test_an_episode_changes_a_run_and_its_skill_changes_the_next(embedding_stack, model):
    stack, api, model.script = embedding_stack, embedding_stack.api, knows_only_the_basket
    stack.client("attention").post("/indexes/open", timeout=None)
    both = shop("invoice", "import basket\n")  # the second fault hides behind the first

    forgetful = play(stack, both, task=GOAL, max_rounds=2, mechanisms=only("skills"))
    assert (forgetful.status, len(forgetful.events("merged"))) == ("budget_exhausted", 1)
    assert api.get("/skills").json()["total"] == 0, "work merged, but the colony was not verified"

    mindful = play(stack, both, task=GOAL, max_rounds=2, mechanisms=only("memory", "skills"))
    assert (mindful.status, sources(mindful)) == ("verified", [[], ["episode:turn-1"]]), mindful.events("recall.missed")
    assert f'`RATE = RATES["vat"]` became `RATE = {SECRET}`' in model.calls[-1].prompt
    skills = api.get("/skills").json()["items"]
    assert [(skill["source_colony"], SECRET in skill["content"]) for skill in skills] == [(mindful.id, True)] * 2

    unskilled = play(stack, shop("receipt"), task=GOAL, max_rounds=1, mechanisms=only("memory"))
    assert (unskilled.status, sources(unskilled)) == ("budget_exhausted", [[]]), "episodes stay in their colony"
    skilled = play(stack, shop("receipt"), task=GOAL, max_rounds=1, mechanisms=only("skills"))
    assert skilled.status == "verified"
    [[source]] = sources(skilled)
    used = api.get(f"/skills/{source.removeprefix('skill:')}").json()
    assert (used["retrieval_count"], used["success_count"]) == (1, 1)

    key = api.post("/keys", json={"name": "other", "owner": "other", "role": "operate"}).json()
    with stack.client("kernel", key["key"]) as theirs:
        theirs.base_url = api.base_url
        foreign = play(SimpleNamespace(api=theirs), shop("receipt"), task=GOAL, max_rounds=1, mechanisms=only("skills"))
        assert (foreign.status, sources(foreign)) == ("budget_exhausted", [[]]), "skills stay with their owner"
        assert theirs.get("/skills").json()["total"] == 0
        assert theirs.get(f"/skills/{used['skill_id']}").status_code == 404

    model.script = lambda call: "("
    advice = {"trigger": "Make a test of adding numbers pass", "content": "Look at the signs."}
    written = api.post("/skills", json=advice).json()["skill_id"]
    unrelated = play(stack, CALC, max_rounds=3, mechanisms=only("skills"))
    assert sources(unrelated) == [[f"skill:{written}"]] * 2 + [[]], "twice at most, and the shop's are below the floor"
    assert api.get(f"/skills/{written}").json().items() >= {"retrieval_count": 1, "success_count": 0}.items()

    indexes_follow_the_log(stack, mindful.id, unskilled.id)
    assert (
        api.post("/skills/rebuild").json()["indexed"]
        == len(held(stack, "skills"))
        == api.get("/skills").json()["total"]
    )


def indexes_follow_the_log(stack, colony_id, other_id):
    def search(colony_id, **more):
        answer = stack.api.get(f"/colonies/{colony_id}/memory/search", params={"query": "basket KeyError", **more})
        return [found["episode"] for found in answer.json()["items"]]

    namespace = f"colony:{colony_id}"
    summaries = [episode["summary"] for episode in stack.api.get(f"/colonies/{colony_id}/episodes").json()["items"]]
    keys = {key_of(namespace, summary) for summary in summaries}
    assert held(stack, namespace) == set(), "it was dropped when the colony ended"
    found = search(colony_id)
    assert found[0]["episode_id"] == "turn-1" and held(stack, namespace) == keys
    assert search(other_id) and not any("basket" in episode["summary"] for episode in search(other_id))

    damage = {"add": ["basket KeyError, which never happened"], "remove": sorted(keys)[:2]}
    for mend in (lambda: search(colony_id), lambda: stack.api.post(f"/colonies/{colony_id}/memory/rebuild")):
        stack.client("attention").patch(f"/indexes/{namespace}", json=damage)
        assert held(stack, namespace) != keys
        mend()
        assert held(stack, namespace) == keys and search(colony_id) == found
    assert "task-2" not in [episode["episode_id"] for episode in search(colony_id, about="task-2")]
