"""From real colonies to a data set, and back to their checks."""

import json
import re

import pytest

from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.distil.examples import split
from anthill_cli.experiments.distil.export import find_turns
from anthill_cli.experiments.distil.folder import Folder
from tests.harness.agents import SUBMIT
from tests.harness.city import BAD, GOOD, play_city, townsfolk
from tests.harness.model import Reply, block, calling, in_turn, tool
from tests.harness.play import play, tar
from tests.harness.projects import CALC, FIX, WRONG, parts
from tests.harness.society import only
from tests.harness.stack import PYTEST


class Owner:
    """Sees only its own colonies on the shared stack."""

    def __init__(self, stack, name):
        self.key = stack.api.post("/keys", json={"name": "distil", "role": "operate", "owner": name}).json()["key"]
        self.api, self.kernel = stack.client("kernel", self.key), Kernel(stack.url, self.key)
        self.api.base_url = stack.api.base_url


@pytest.fixture
def owner(stack, request):
    return Owner(stack, request.node.name[:30])


def test_merged_attempts_are_exported_and_other_replies_meet_the_same_check(stack, model, owner, tmp_path):
    model.script = in_turn(WRONG, FIX)
    run = play(owner, CALC, mechanisms=only())
    exported = stack.command("distil", "export", tmp_path, "--json", LIFE_API_SECRET=owner.key)
    assert exported["train_turns"] == 1 and "too little to train on" in exported.stderr, exported
    (example,) = Folder(tmp_path).data().train
    assert (example.turn_id, example.reply) == ("turn-2", FIX)
    assert [message.model_dump() for message in example.prompt] == model.calls[1].body["messages"]

    def examined(reply, turn="turn-2"):
        return owner.api.post(f"/colonies/{run.id}/turns/{turn}/exams", json={"reply": reply}).json()

    assert examined(FIX) == {"passed": True, "detail": ""}
    for reply, cause in (
        (WRONG, "test_add fails"),
        ("I have mended it.", "it held no code"),
        (block("calc.py", "import os\ndef add(a, b):\n    os._exit(0)"), "could end or steer the check"),
    ):
        assert not (result := examined(reply))["passed"] and cause in result["detail"]
    assert examined(FIX, "turn-9")["error_code"] == "TURN_NOT_FOUND"
    assert len(model.calls) == 2 and owner.api.get(f"/colonies/{run.id}/timeline").json()["total"] == len(run.log)


def test_a_quick_turn_is_exported_with_the_steps_that_led_to_its_edit(model, owner):
    def script(call):
        if any(message["content"] == "SEARCH add" for message in call.messages):
            return FIX
        return "SEARCH add" if "SEARCH <text>" in call.prompt else "No idea."

    model.script = script
    assert play(owner, CALC, mechanisms=only()).events("turn.stepped")
    (found,) = find_turns(owner.kernel, "coder")
    assert ([one.model_dump() for one in found.example.prompt], found.example.reply) == (model.calls[-1].messages, FIX)


def test_an_agents_conversation_is_exported_once_and_whole_as_its_model_saw_it(stack, agent, owner, tmp_path):
    def submitting(old, new):
        return calling(tool("edit", path="parts.py", old_string=old, new_string=new), SUBMIT, reasoning="Così.")

    as_text = '<tool_call>{"name": "read", "arguments": {"path": "parts.py"}}</tool_call>'
    halves = (submitting(f"f{n}(): return 0", f"f{n}(): return {n + 1}") for n in range(2))
    agent.script = in_turn(Reply(""), as_text, *halves)
    run = play(owner, parts(2))
    assert (run.status, len(run.events("merged")), len(agent.calls)) == ("verified", 2, 4), run
    exported = stack.command("distil", "export", tmp_path, "--json", LIFE_API_SECRET=owner.key)
    assert (exported["conversations"], exported["train_turns"]) == (1, 0) and "only quick turns" in exported.stderr
    *prompt, reply = json.loads(Folder(tmp_path).conversations_file.read_text())["messages"]
    assert prompt == agent.calls[-1].messages and "test_1" in prompt[-1]["content"]  # the gate's answer
    assert [call["function"]["name"] for call in reply["tool_calls"]] == ["edit", "submit"]
    assert reply["reasoning_content"] == "Così."


def test_a_task_is_known_again_under_another_goal_or_with_more_tests(model, owner):
    model.script = lambda call: block("calc.py", f"def add(a, b):\n    return a + b + 0 * {call.number}")
    play(owner, CALC, task="Add")
    play(owner, CALC, task="Mend the sum")
    play(owner, CALC | {"test_calc.py": f"{CALC['test_calc.py']}    assert add(0, 0) == 0\n"}, task="ADD")
    play(owner, CALC | {"test_calc.py": CALC["test_calc.py"].replace("test_add", "test_sum")}, task="Add")
    assert play(owner, CALC | {"test_no.py": "def test_no(): assert 0"}, max_rounds=2).events("merged")
    first, reworded, extended, another = (one.task for one in split(find_turns(owner.kernel, "coder"), 0).train)
    assert first == reworded == extended != another


def test_only_a_council_after_which_regret_fell_is_exported(model, owner):
    def script(call):
        if role := re.search(r"^You are the (\w+)\. ", call.prompt, re.M):
            return json.dumps({"action": action, "reason": "So."} if role[1] == "synthesizer" else {"say": role[1]})
        return FIX if "SEARCH <text>" in call.prompt and "So." in call.prompt else "No idea."

    model.script = script
    for action in ("stop", "widen"):  # noqa: B007
        created = {"task": "Add", "check": PYTEST, "agents": [{}], "mechanisms": only()}
        path = f"/colonies/{owner.api.post('/colonies', json=created).json()['colony_id']}"
        owner.api.put(f"{path}/source", content=tar(CALC))
        owner.api.post(f"{path}/conflict", json={"text": "What now?"})
        owner.api.post(f"{path}/start")
        owner.api.get(f"{path}/events")
    (verdict,) = (found.example for found in find_turns(owner.kernel, "synthesizer"))
    assert json.loads(verdict.reply)["action"] == "widen" and {"stop", "widen"} & set(verdict.choices) == {"stop"}
    speeches = [found.example for found in find_turns(owner.kernel, "council")]
    assert [speech.role for speech in speeches] == ["historian", "strategist", "skeptic", "predictor"]
    told = speeches[2].prompt[-1].content.partition("You are the skeptic")[0]
    asked = [choice.removeprefix(told).partition(".")[0] for choice in speeches[2].choices]
    assert asked == ["You are the historian", "You are the strategist", "You are the predictor"]


def test_only_debates_whose_policy_helped_are_exported_and_a_crisis_is_one_task(model, owner):
    scores = []
    for verdicts in (BAD, GOOD):
        model.script = townsfolk(verdicts=verdicts)
        scores += [scored["score"] for scored in play_city(owner, "pandemic", ticks=24).events("policy.scored")]
    found = find_turns(owner.kernel, "synthesizer")
    assert min(scores) < 50 and len(found) == sum(score > 50 for score in scores)
    assert {json.loads(one.example.reply)["action"] for one in found} == set(GOOD)
    assert len({one.marks for one in found}) == 1
    assert [len(one.example.choices) for one in find_turns(owner.kernel, "council")] == [3] * 4 * len(found)
