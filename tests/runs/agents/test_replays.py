"""What a large hosted model replied, through a relay, on small projects of our own."""

import json
from pathlib import Path

import pytest

from tests.harness.model import by_step, calling, tool
from tests.harness.play import play


@pytest.mark.needs("node")
@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("replays").iterdir()), ids=lambda path: path.stem)
def test_a_recorded_conversation_gives_the_same_result(stack, agent, path):
    case = json.loads(path.read_text())
    replies = [
        calling(
            *(tool(call["name"], **call["arguments"]) for call in reply["tool_calls"]), text=reply.get("content", "")
        )
        for reply in case["replies"]
    ]
    agent.script = by_step(*replies)
    run = play(stack, case["files"], task=case["goal"], check=case["check"])
    assert (run.status, run["files"], len(agent.calls)) == (case["status"], case["changed"], len(replies)), run
