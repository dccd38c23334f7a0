"""A turn's transcript through the API, and what the other views make of an agent's steps."""

from tests.harness.model import AGENT_PROPS, by_step, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import CALC, FIX


def submits(old, new):
    return calling(tool("edit", path="calc.py", old_string=old, new_string=new), tool("submit", summary=f"Use {new}"))


def parts(stack, run, turn_id, **query):
    return stack.api.get(f"/colonies/{run.id}/turns/{turn_id}/transcript", params=query).json()["parts"]


def test_a_later_turn_has_its_whole_conversation_as_the_model_was_sent_it(stack, model):
    model.props = AGENT_PROPS
    model.script = by_step(
        calling(tool("read", path="calc.py"), reasoning="Look first."), submits("-", "*"), submits("*", "+")
    )
    run = play(stack, CALC, mechanisms={"review": False})
    first, second = (turn["turn_id"] for turn in run.events("turn.opened"))
    whole = parts(stack, run, second)
    assert [part["kind"] for part in whole] == ["prompt", "step", "step", "gate", "step", "ending"]
    messages = [message for part in whole[:4] for message in part["messages"]]
    assert [message.pop("provider_fields", {}) | message for message in messages] == model.calls[-1].messages
    assert [part["kind"] for part in parts(stack, run, first)] == ["prompt", "step", "step", "ending"]
    assert parts(stack, run, second, after=whole[0]["seq"]) == whole[4:]
    assert parts(stack, run, second, after=whole[-1]["seq"]) == []

    assert stack.api.get(f"/colonies/{run.id}/metrics").json()["steps"] == 3
    paper = stack.api.get(f"/colonies/{run.id}/chronicle").json()
    assert {"label": "Steps with tools", "value": "3"} in paper["figures"]
    assert [(quote["speaker"], quote["text"]) for quote in paper["quotes"]] == [("ant-1", "Use +")]
    found = stack.client("monitor").get(f"/signatures/{run.id}").json()
    assert (found["writers"], found["answers"], found["correct"], found["parse_success"]) == (1, 2, 1, 1)


def test_a_quick_turns_answer_is_its_ending_and_an_unknown_turn_is_named(stack, model):
    model.script = in_turn(FIX)
    run = play(stack, CALC)
    prompt, ending = parts(stack, run, "turn-1")
    assert (prompt["kind"], ending["kind"]) == ("prompt", "ending") and "a + b" in ending["messages"][0]["content"]
    missing = stack.api.get(f"/colonies/{run.id}/turns/turn-9/transcript")
    assert (missing.status_code, missing.json()["error_code"]) == (404, "TURN_NOT_FOUND")
