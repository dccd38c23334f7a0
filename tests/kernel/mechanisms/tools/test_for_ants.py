"""Ants' calls to MCP tools, against real servers."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from anthill.contracts.turn.approvals import Ask, Clearance
from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill.contracts.turn.tools import RECEIPT_KEY_HEADER
from tests.harness.approvals import watched
from tests.harness.compose import ROOT
from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX
from tests.harness.society import only
from tests.harness.stack import API_KEY, SECRET, wait_for

SERVER = ["-P", str(ROOT / "tests/harness/mcp_server.py")]
TOKEN = "tok-of-the-operator"


@pytest.fixture
def connect(stack):
    """Gives the stack these servers, until the test ends."""

    def connect(**servers):
        Path(stack.environment["ANTHILL_MCP_SERVERS"]).write_text(json.dumps({"mcpServers": servers}, indent="\t"))
        return stack.api.post("/mcp/reconnect")

    yield connect
    connect().raise_for_status()


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "ledger").touch()
    return tmp_path / "ledger"


@pytest.fixture
def http_url(ledger):
    with socket.create_server(("127.0.0.1", 0)) as listening:
        server = subprocess.Popen(
            [sys.executable, *SERVER, str(listening.fileno())],
            pass_fds=[listening.fileno()],
            env=os.environ | {"LEDGER": str(ledger)},
            start_new_session=True,
        )
        yield f"http://127.0.0.1:{listening.getsockname()[1]}/mcp"
    os.killpg(server.pid, signal.SIGKILL)
    server.wait()


def caller(stack, colony_id):
    """Calls as a turn's token would."""

    def call(tool, turn="turn-90", actions=("call",), caste="coder", clearance=None, key=None, **arguments):
        ids = {"colony_id": colony_id, "ant_id": "ant-90", "turn_id": turn, "commit": "0" * 40}
        grant = Grant(**ids, actions=actions, caste=caste, clearance=clearance or Clearance(), max_total_tokens=1)
        headers = {"Authorization": f"Bearer {GrantSigner(SECRET).sign(grant)}"} | (
            {RECEIPT_KEY_HEADER: key} if key else {}
        )
        return guardians.post("/mcp/call", json={"tool": tool, "arguments": arguments}, headers=headers).json()

    guardians = stack.client("guardians", secret=None)
    return call


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_tool_changes_a_run_for_the_caste_that_has_it_and_outlives_its_crash(stack, model, connect, ledger):
    def script(call):
        told = [message["content"] for message in call.body["messages"][3::2]]
        if "find out why" in call.prompt:
            return ["CALL my-office.charge {\"cents\": 1}", 'CALL my-office.rule {"topic": "sums"}', *told[1:]][len(told)]  # fmt: skip
        if "What a researcher found" in call.prompt and "use a plus sign." in call.prompt:
            return FIX
        return "(" if told else 'CALL my-office.rule {"topic": "sums"}'

    tools = {"rule": ["researcher"], "charge": ["coder"], "inspect": None, "typo": None}
    office = {"command": sys.executable, "args": SERVER, "env": {"LEDGER": str(ledger)}, "castes": ["tester"]}
    office, gone = connect(**{"my office": office | {"tools": tools}, "gone": {"command": "./none"}}).json()["items"]
    assert (office["state"], office["detail"]) == ("connected", "The file names tools that it lacks: typo.")
    assert [tool["castes"] for tool in office["tools"]] == [["researcher"], ["coder"], ["tester"], []]
    assert office["tools"][0]["arguments"] == '{"topic": string, "year"?: integer}'
    assert (gone["state"], gone["tools"]) == ("down", []) and "command was not found" in gone["detail"]
    findings = stack.client("guardians").get("/diagnostics").json()["findings"]
    assert [finding["name"] for finding in findings if "mcp" in finding["name"]] == ["mcp gone"]

    model.script = script
    run = play(stack, CALC, team="debug", mechanisms=only("advice", "tools"))
    assert (run.status, [turn["caste"] for turn in run.events("turn.opened")]) == (
        "verified",
        [*["coder"] * 4, "researcher", "coder"],
    ), run.result
    first, refused = model.calls[0].prompt, model.calls[1].prompt
    assert '\nCALL my-office.charge {"cents": integer, "then"?: string} # Has an effect' in first
    assert "my-office.rule" not in first
    assert refused.endswith("Refused: my-office.rule is not among the coder's tools in this turn")
    assert "\nCALL office.charge" not in model.calls[8].prompt and "house rule" in model.calls[8].prompt
    assert ledger.read_text() == ""
    research = run.events("turn.opened")[4]
    rows = stack.client("guardians").get("/audit", params={"cell_id": research["ant_id"], "limit": 1000}).json()
    ours = [row for row in rows if (row["guardian"], row["colony_id"], row["turn_id"]) == ("mcp", run.id, research["turn_id"])]  # fmt: skip
    assert [(row["params"]["tool"], row["outcome"]) for row in ours if row["outcome"] != "begun"] == [
        ("my-office.charge", "refused"),
        ("my-office.rule", "ok"),
    ]

    call = caller(stack, run.id)
    assert call("my-office.charge", cents=7, then="die")["status"] == "unknown"
    again = call("my-office.charge", then="die", cents=7)
    assert (again["status"], again["replayed"], ledger.read_text()) == ("unknown", True, "7\n")
    seen = call("my-office.inspect", caste="tester")["text"]
    assert str(ledger) in seen and not any(secret in seen for secret in (SECRET, API_KEY, "redis://", "ANTHILL_"))
    connect()
    wait_for(lambda: is_gone(json.loads(seen)["child"]))


def test_calls_over_http_are_checked_bounded_and_never_repeated(stack, connect, ledger, http_url):
    office = {"type": "http", "url": f"{http_url}?key={TOKEN}", "headers": {"Authorization": f"Bearer {TOKEN}"}}
    listed = connect(office=office)
    assert listed.json()["items"][0]["state"] == "connected" and TOKEN not in listed.text
    assert "mcpServers.office: there is no key 'header'" in connect(office=office | {"header": {}}).json()["detail"]
    assert stack.api.get("/tools").json() == listed.json()

    call = caller(stack, stack.api.post("/colonies", json={"task": "Charge"}).json()["colony_id"])
    assert "not among the coder's tools" in call("office.charge", cents=1, actions=["read"])["detail"]
    assert "cents: 'one' is not of type 'integer'" in call("office.charge", cents="one")["detail"]
    assert "no tool named refund" in call("office.refund")["detail"]
    assert "over 16 KiB" in call("office.rule", topic="x" * 20_000)["detail"]
    assert call("office.blurt")["text"].endswith("Bad token: *** ***")

    gated = Clearance(gated=["mcp_tool"])
    assert call("office.charge", cents=1, clearance=gated)["error_code"] == "APPROVAL_NEEDED"
    permit = Ask(action="mcp_tool", tool="office.charge", arguments={"cents": 1}).permit
    approved = Clearance(gated=["mcp_tool"], permits=[permit])
    assert [call("office.charge", cents=1, clearance=approved)["replayed"] for _ in range(2)] == [False, True]

    assert [call("office.charge", cents=2, then="die")["status"] for _ in range(2)] == ["unknown"] * 2
    assert call("office.charge", cents=1, turn="turn-91") == {"status": "ok", "text": "Charged.", "replayed": False}
    assert call("office.charge", cents=9000)["text"] == "Charged." * 2000 + "\n[cut short]"
    assert ledger.read_text().split() == ["1", "2", "1", "9000"]
    assert [call("office.charge", cents=4, key=key)["replayed"] for key in ("1.0", "1.0", "2.0")] == [
        False,
        True,
        False,
    ]
    assert ledger.read_text().split()[4:] == ["4", "4"]
    (charge,) = (tool for tool in listed.json()["items"][0]["tools"] if tool["name"] == "office.charge")
    assert charge["input_schema"]["properties"]["cents"]["type"] == "integer"

    connect(office=office | {"timeout": 0.2})
    assert call("office.charge", cents=3, then="hang")["text"] == "No answer came in 0.2 s."


def test_a_turn_that_waits_for_a_slow_tool_leaves_its_slot_to_another(stack, model, connect, ledger, http_url):
    connect(office={"url": http_url, "timeout": 600})
    model.props["total_slots"] = 1
    model.script = in_turn('CALL office.charge {"cents": 1, "then": "hang"}', FIX)
    with watched(stack, CALC, mechanisms=only("tools")):
        wait_for(ledger.read_text)
        wait_for(lambda: stack.api.get("/slots").json() == {"busy": 0, "total": 1})
        assert play(stack, CALC).status == "verified"
    wait_for(lambda: stack.api.get("/slots").json()["busy"] == 0)
