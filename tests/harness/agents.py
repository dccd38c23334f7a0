"""Calls and checks that the tests of agents share."""

import itertools

from tests.harness.model import calling, tool

EDIT = tool("edit", path="calc.py", old_string="a - b", new_string="a + b")
SUBMIT = tool("submit", summary="Add, as the name says.")
FIX_AND_SUBMIT = calling(EDIT, SUBMIT)


def lines(run):
    return [line for step in run.events("turn.stepped") for line in step["lines"]]


def kinds(run):
    """Of the agents' own turns."""
    reviews = {turn["turn_id"] for turn in run.events("turn.opened") if turn["aside"]}
    return [turn["kind"] for turn in run.events("turn.ended") if turn["turn_id"] not in reviews]


def result_file(stack, run, path):
    return stack.api.get(f"/colonies/{run.id}/workspace/file", params={"path": path}).raise_for_status().json()["text"]


def assert_well_formed(messages):
    """What strict servers demand of a history."""
    open_calls = []
    for before, message in itertools.pairwise(messages):
        if message["role"] == "tool":
            open_calls.remove(message["tool_call_id"])
            continue
        assert not open_calls
        assert message["role"] != before["role"] and (message["role"], before["role"]) != ("user", "tool")
        open_calls = [call["id"] for call in message.get("tool_calls", [])]
        assert message["content"] or open_calls
    assert not open_calls
