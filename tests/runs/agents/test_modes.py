"""The choice of mode, and what happens when a model proves unable to be an agent."""

import json

import pytest

from tests.harness.agents import EDIT, kinds
from tests.harness.model import AGENT_PROPS, Reply, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX

NO_TOOLS = {"chat_template_caps": {"supports_tools": False, "supports_tool_calls": False}}


@pytest.mark.parametrize(
    ("props", "request_", "reason"),
    [
        ({"default_generation_settings": {"n_ctx": 8192}}, {}, "the window is 8,192 tokens"),
        (NO_TOOLS, {}, "cannot call tools"),
        ({}, {"budget_constraints": {"max_total_tokens": 20_000}}, "the budget is 20,000 tokens"),
        ({}, {"mode": "quick"}, "it was asked for"),
    ],
)
def test_quick_is_chosen_with_its_reason_and_its_limits(stack, model, props, request_, reason):
    model.props, model.script = AGENT_PROPS | props, in_turn(FIX)
    run = play(stack, CALC, **request_)
    (chosen,) = run.events("mode.chosen")
    assert (run.status, chosen["mode"], chosen["max_rounds"]) == ("verified", "quick", 20), run
    assert reason in chosen["reason"] and chosen["max_total_tokens"] in (20_000, 100_000)
    assert "tools" not in model.calls[0].body


def test_a_server_that_refuses_tools_gets_them_described_in_the_prompt(stack, agent):
    def script(call):
        if "tools" in call.body:
            return Reply(json.dumps({"error": {"message": "tools param requires --jinja flag"}}), status=500)
        assert '"name": "edit"' in call.messages[0]["content"]
        return f'<tool_call>{{"name": "edit", "arguments": {EDIT[1]}}}</tool_call>' if not call.step else "Done."

    agent.script = script
    run = play(stack, CALC)
    assert (run.status, run["mode"], kinds(run)) == ("verified", "agent", ["no_tools", "answered"]), run
    assert agent.calls[-1].told.startswith("<tool_response>\nEdited calc.py")


def talk_unless_quick(call):
    return "The function subtracts." if "through tools" in call.prompt else FIX


def test_auto_falls_back_to_quick_for_a_model_that_only_talks(stack, agent):
    agent.script = talk_unless_quick
    run = play(stack, CALC)
    assert (run.status, run["mode"], kinds(run)) == ("verified", "quick", ["no_tools", "no_tools", "answered"]), run
    assert "unable to call tools" in run.events("mode.chosen")[1]["reason"]
    assert run.events("mode.chosen")[1]["max_total_tokens"] < 120_000 and len(agent.calls) == 7


def test_an_agent_that_was_asked_for_and_only_talks_ends_with_the_cause(stack, agent):
    agent.script = talk_unless_quick
    run = play(stack, CALC, mode="agent", ants=4)
    assert (run.status, len(agent.calls)) == ("failed", 6) and "--mode quick" in run["summary"], run
