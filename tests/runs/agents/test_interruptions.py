"""Guidance, pauses, stops and crashes in the middle of an agent's turn."""

import json
import sys
import threading
from contextlib import closing

import pytest

from tests.harness.agents import EDIT, FIX_AND_SUBMIT, SUBMIT, assert_well_formed, kinds, lines, result_file
from tests.harness.approvals import watched
from tests.harness.compose import ROOT
from tests.harness.model import Reply, ScriptedModel, by_step, calling, in_turn, tool
from tests.harness.projects import BROKEN, CALC, FIXED
from tests.harness.sleepers import finish_waking, sleepers
from tests.harness.stack import git, wait_for

WRITE = calling(tool("write", path="notes.txt", content="one\n"))


def charge(cents):
    return tool("office__charge", cents=cents)


@pytest.fixture
def charges(stack, tmp_path):
    """Connects an MCP server, and gives the charges that it has been asked for."""
    (ledger := tmp_path / "ledger").touch()
    server = ["-P", str(ROOT / "tests/harness/mcp_server.py")]
    office = {"command": sys.executable, "args": server, "env": {"LEDGER": str(ledger)}, "tools": {"charge": ["coder"]}}

    def connect(**servers):
        (stack.folder / "mcp.yaml").write_text(json.dumps({"mcpServers": servers}))
        stack.api.post("/mcp/reconnect").raise_for_status()

    connect(office=office)
    yield lambda: ledger.read_text().split()
    connect()


def test_guidance_and_a_pause_take_effect_between_steps(stack, agent):
    steered = threading.Event()
    agent.script = lambda call: steered.wait(60) and by_step(WRITE, FIX_AND_SUBMIT)(call)
    with watched(stack, CALC) as colony:
        wait_for(lambda: agent.calls)
        stack.api.post(f"{colony.path}/intervene", json={"hint": "Mind the sign."}).raise_for_status()
        stack.api.post(f"{colony.path}/conflict", json={"text": "Is the test right?"}).raise_for_status()
        stack.api.post(f"{colony.path}/pause").raise_for_status()
        steered.set()
        wait_for(lambda: '"turn.ended"' in stack.api.get(f"{colony.path}/timeline").text)
        assert len(agent.calls) == 1
        stack.api.post(f"{colony.path}/resume").raise_for_status()
        run = colony.played()
    assert (run.status, kinds(run), len(agent.calls)) == ("verified", ["paused", "answered"], 2), run
    assert agent.calls[1].told.count("Mind the sign.") == agent.calls[1].prompt.count("Mind the sign.") == 1
    assert agent.calls[1].prompt.count("Is the test right?") == 1
    assert_well_formed(agent.calls[1].messages)
    assert result_file(stack, run, "notes.txt") == "one\n"


def test_a_stop_ends_the_command_and_an_extension_repeats_no_outside_effect(stack, agent, charges):
    agent.script = by_step(WRITE, calling(charge(1), tool("bash", command="sleep 600")))
    with watched(stack, CALC) as colony:
        wait_for(lambda: sleepers(stack))
        stack.api.post(f"{colony.path}/stop").raise_for_status()
        run = colony.played()
        assert (run.status, len(agent.calls), len(run.events("candidate.submitted"))) == ("stopped", 2, 1)
        wait_for(lambda: not sleepers(stack))
        agent.script = in_turn(calling(charge(1), EDIT, SUBMIT))
        stack.api.post(f"{colony.path}/extend", json={"tokens": 1}).raise_for_status()
        wait_for(lambda: stack.api.get(colony.path).json()["status"] == "verified")
    assert charges() == ["1"] and result_file(stack, run, "notes.txt") == "one\n"


def test_a_conversation_outlives_kills_during_a_model_call_and_at_the_gate(stack, agent, calc):
    def script(call):
        if call.number == 1:
            stack.service("anthill_cells").kill()
            return Reply(seconds=600)
        slow = tool("write", path="calc.py", content="import os\nos.system('sleep 600')\n" + BROKEN)
        return by_step(WRITE, calling(slow, SUBMIT), calling(tool("write", path="calc.py", content=FIXED), SUBMIT))(
            call
        )

    agent.script = script
    process = stack.begin(calc)
    wait_for(lambda: len(agent.calls) == 3 and sleepers(stack))
    stack.service("anthill_kernel").kill()
    run = finish_waking(stack, process, but=[])
    assert (run["status"], [call.step for call in agent.calls]) == ("verified", [0, 1, 1, 2]), run
    assert "Not accepted" in agent.calls[3].told and run["files"] == ["calc.py", "notes.txt"]


def test_a_denied_merge_returns_to_the_conversation(stack, agent):
    agent.script = by_step(FIX_AND_SUBMIT, calling(tool("write", path="NEWS", content="Adds.\n"), SUBMIT))
    with watched(stack, CALC, approvals=["merge"]) as colony:
        colony.decide(colony.waiting()[0], False, reason="Mention it in NEWS.")
        colony.decide(wait_for(lambda: [one for one in colony.pending() if "NEWS" in one["diff"]])[0], True)
        run = colony.played()
    assert (run.status, run["files"]) == ("verified", ["NEWS", "calc.py"]) and "in NEWS" in agent.calls[1].told, run


@pytest.mark.parametrize(
    "victim", ["anthill_cells", "anthill_kernel", "anthill_guardians", "anthill_proxy", "redis-server"]
)
def test_a_turn_goes_on_from_its_last_step_after_a_kill(stack, agent, calc, charges, victim):
    slow = tool("bash", command="echo two >> notes.txt; sleep 600; echo three >> notes.txt")
    agent.script = by_step(WRITE, calling(charge(1), slow), calling(charge(1), EDIT, SUBMIT))
    process = stack.begin(calc)
    interrupted = wait_for(lambda: sleepers(stack))
    stack.service(victim).kill()
    run = finish_waking(stack, process, but=interrupted * (victim in ("anthill_cells", "anthill_guardians")))
    assert (run["status"], run["model_calls"], len(agent.calls)) == ("verified", 4, 3), run
    assert git(calc, "show", f"{run['branch']}:notes.txt") == "one\ntwo\nthree\n"
    assert charges() == ["1", "1"] and [step["step"] for step in stack.events(run, "turn.stepped")] == [1, 2, 3]
    assert [turn["purpose"] for turn in stack.events(run, "turn.opened")] == ["fix", "review"] and not sleepers(stack)


def test_each_gated_call_needs_its_own_approval_and_a_denial_returns_to_the_conversation(stack, agent, charges):
    both = calling(tool("bash", command="echo one >> notes.txt"), charge(1))
    agent.script = by_step(
        both, calling(charge(1)), calling(charge(1), tool("office__rule", topic="sums")), FIX_AND_SUBMIT
    )
    with watched(stack, CALC, approvals=["mcp_tool"]) as colony:
        (first,) = colony.waiting()
        assert (first["tool"], charges()) == ("office.charge", [])
        colony.decide(first, True)
        second = wait_for(lambda: [one for one in colony.pending() if one["request_id"] != first["request_id"]])
        colony.decide(second[0], False, reason="Once is enough.")
        run = colony.played()
    assert (run.status, len(agent.calls), charges()) == ("verified", 4, ["1"]), run
    assert "Charged." in agent.calls[1].told and "Once is enough." in agent.calls[2].told
    assert "Once is enough." in agent.calls[3].told and "not among the coder's tools" in agent.calls[3].told
    assert [one["function"]["name"] for one in agent.calls[0].body["tools"]][-2:] == ["write", "office__charge"]
    assert result_file(stack, run, "notes.txt") == "one\n" and 'office__charge {"cents": 1}' in lines(run)


def test_an_agent_can_fetch_from_the_allowlist_and_nowhere_else(idle, agent, calc):
    with closing(ScriptedModel()) as site:
        allowed, refused = f"{site.url}/models", f"{agent.url}/models"
        agent.script = in_turn(calling(tool("fetch", url=allowed), tool("fetch", url=refused)), FIX_AND_SUBMIT)
        run = idle.build(calc, NURSE_ALLOWLIST=f"127.0.0.1:{site.server_port}")
    fetched, error = (message["content"] for message in agent.calls[1].messages[-2:])
    assert run["status"] == "verified" and '"scripted"' in fetched and error.startswith("Error: "), run
