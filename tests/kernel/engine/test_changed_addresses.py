"""A colony's code goes only to the model servers that were named for it, whatever stack it meets later."""

import json
import os
import shlex
import signal
import sys
import threading
import uuid
from contextlib import closing

import pytest

from tests.harness.life import is_proposal, proposal
from tests.harness.model import Reply, ScriptedModel, in_turn
from tests.harness.moved import create, started_elsewhere
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, WRONG
from tests.harness.stack import wait_for

NEVER = Reply(seconds=600)


@pytest.fixture
def other():
    with closing(ScriptedModel()) as server:
        server.script = in_turn(FIX)
        server.props = {"total_slots": 1, "default_generation_settings": {"n_ctx": 4096}}
        yield server


def logged(stack, colony_id, kind):
    page = stack.api.get(f"/colonies/{colony_id}/timeline", params={"type": kind}).json()
    return [event["payload"] for event in page["items"]]


def ending(stack, colony_id):
    stack.api.get(f"/colonies/{colony_id}/events")
    return stack.api.get(f"/colonies/{colony_id}/results").json()


def test_under_a_later_stack_a_colony_waits_for_its_users_word_and_keeps_its_approvals_and_caps(idle, model, other):
    stack, model.script = idle, in_turn(NEVER)
    own = dict(stack.environment)
    with_password = model.url.replace("//", "//me:" + "hunter2@")
    stack.environment = own | {
        "OPENAI_BASE_URL": with_password,
        "ANTHILL_APPROVALS": "merge",
        "ANTHILL_DAY_MAX_TOKENS": "50000",
    }
    with stack:
        for name in ("running", "paused", "created"):
            create(stack, name)
        stack.api.post("/colonies/paused/start?paused=true").raise_for_status()
        stack.api.post("/colonies/running/start").raise_for_status()
        wait_for(lambda: model.calls)
        assert "hunter2" not in stack.api.get("/colonies/running/timeline").text

    stack.environment = own | {"OPENAI_BASE_URL": other.url}
    attached = stack.command("attach", "running", "--json")  # on a stack of its own, which ends with it
    said = attached["failure"]["detail"]
    assert (attached.exit_code, attached["failure"]["code"], other.calls) == (1, "ADDRESS_CHANGED", [])
    assert f"created for {model.url}" in said and said.endswith(f"anthill colony allow running {other.url}")

    with stack:
        stack.api.post("/colonies/paused/resume").raise_for_status()
        stack.api.post("/colonies/created/start").raise_for_status()
        baseline = stack.api.post("/colonies/paused/baseline").raise_for_status().json()["colony_id"]
        for name in ("paused", "created", baseline):
            wait_for(lambda: logged(stack, name, "servers.awaited"))  # noqa: B023
        assert said in stack.command("colony", "list").stderr
        stack.api.put("/backends/default", json={"url": other.url, "slots": 1}).raise_for_status()
        refused = stack.api.post("/colonies/running/allow", json={"addresses": [model.url + "/else"]})
        assert (refused.status_code, other.calls) == (409, [])

        other.script = in_turn(Reply(FIX, prompt_tokens=60_000), FIX)
        assert (play(stack, CALC).status, len(other.calls)) == ("verified", 1)  # those that wait take no slot

        assert stack.command(*shlex.split(said.rpartition(": anthill ")[2])).exit_code == 0
        capped = ending(stack, "running")
        assert (capped["status"], len(other.calls)) == ("budget_exhausted", 1)
        assert "keeps the ANTHILL_DAY_MAX_TOKENS" in capped["summary"]
        assert [found["model"]["window"] for found in logged(stack, "running", "model.found")] == [8192, 4096]
        stack.api.post("/colonies/running/extend", json={"tokens": 1}).raise_for_status()
        [asked] = wait_for(lambda: logged(stack, "running", "approval.requested"))
        assert stack.command("approvals", "approve", asked["request_id"]).exit_code == 0
        assert stack.command("attach", "running", "--json")["status"] == "verified"  # past the wait in its log
        stack.api.post("/colonies/paused/stop").raise_for_status()
        assert stack.command("attach", "paused", "--json")["status"] == "stopped"
        stack.api.delete("/routing").raise_for_status()

    stack.environment = own
    with stack:
        assert ending(stack, "created")["status"] == "budget_exhausted"
        assert [said["detail"] for said in logged(stack, "created", "servers.allowed")] == [
            "Its own model servers are back."
        ]
    assert len(other.calls) == 2


def test_a_life_colony_and_its_project_wait_together_when_the_proxy_alone_restarts(idle, model, other, tmp_path):
    def serve_on(url):
        plan = {"backends": {"gpu": {"url": url}}, "models": {"m": {"backends": ["gpu"]}}, "tiers": {"balanced": "m"}}
        (tmp_path / "models.yaml").write_text(json.dumps(plan))

    serve_on(model.url)
    stack, other.script = idle, in_turn(NEVER)
    stack.environment |= {"ANTHILL_MODELS": str(tmp_path / "models.yaml"), "MAX_POPULATION": "1"}
    model.script = lambda call: proposal("doubler") if is_proposal(call) else NEVER
    with stack:
        life = stack.client("kernel").post("/init").json()["experiment"]
        wait_for(lambda: not all(map(is_proposal, model.calls)))
        project = logged(stack, life, "project.begun")[0]["colony_id"]
        serve_on(other.url)
        os.kill(stack.service("anthill_proxy").pid, signal.SIGKILL)
        for name in (life, project):
            [awaited] = wait_for(lambda: logged(stack, name, "servers.awaited"))  # noqa: B023
            assert awaited["change"]["detail"].endswith(f"allow {life} {other.url}")
        assert not other.calls
        stack.api.post(f"/colonies/{life}/allow", json={"addresses": [other.url]}).raise_for_status()
        wait_for(lambda: other.calls)
        assert logged(stack, project, "servers.allowed")[0]["servers"][-1] == {"backend": "gpu", "address": other.url}


def test_a_restored_tier_is_not_the_users_word_for_a_running_colony(stack, model, other):
    colony, restored = f"restored-{uuid.uuid4().hex}", threading.Event()
    model.script = lambda call: restored.wait(60) and (FIX if call.number else WRONG)
    try:
        stack.api.put("/backends/other", json={"url": other.url}).raise_for_status()
        stack.api.put("/tiers/balanced", json={"backend": "other", "model": "second"}).raise_for_status()
        backup = stack.api.get("/admin/backup").raise_for_status().content
        stack.api.delete("/routing").raise_for_status()
        create(stack, colony)
        stack.api.post(f"/colonies/{colony}/start").raise_for_status()
        wait_for(lambda: model.calls)
        assert stack.api.post("/admin/restore", content=backup).json()["added"]["tiers"] == 1
        restored.set()
        wait_for(lambda: logged(stack, colony, "servers.awaited") and len(logged(stack, colony, "turn.opened")) == 2)
    finally:
        restored.set()
        stack.api.delete("/routing").raise_for_status()
    assert (ending(stack, colony)["status"], len(model.calls), other.calls) == ("verified", 2, [])


def test_an_imported_colony_keeps_its_servers_when_it_is_extended(stack, model, other):
    model.script = in_turn(NEVER)
    create(stack, colony := f"exported-{uuid.uuid4().hex[:8]}")
    stack.api.post(f"/colonies/{colony}/start").raise_for_status()
    wait_for(lambda: model.calls)
    file, copy = stack.api.get(f"/colonies/{colony}/export").raise_for_status().content, f"{colony}-copy"
    stack.api.post(f"/colonies/{colony}/stop").raise_for_status()
    ending(stack, colony)
    try:
        stack.api.put("/backends/default", json={"url": other.url}).raise_for_status()
        stack.api.post("/colonies/import", params={"new_id": copy}, content=file).raise_for_status()
        stack.api.post(f"/colonies/{copy}/extend", json={"rounds": 2}).raise_for_status()
        wait_for(lambda: logged(stack, copy, "servers.awaited"))
        assert not other.calls
        stack.api.post(f"/colonies/{copy}/allow", json={"addresses": [other.url]}).raise_for_status()
        assert (ending(stack, copy)["status"], len(other.calls)) == ("verified", 1)
    finally:
        stack.api.delete("/routing").raise_for_status()


def test_a_queued_colony_waits_under_a_later_stack_and_holds_up_no_other(idle, model, other):
    stack, model.script = idle, in_turn(NEVER)
    stack.environment |= {"ANTHILL_MAX_COLONIES": "1"}
    with stack:
        for name in ("first", "second"):
            create(stack, name)
            stack.api.post(f"/colonies/{name}/start").raise_for_status()
        assert stack.api.get("/colonies/second").json()["status"] == "queued"
    stack.environment |= {"OPENAI_BASE_URL": other.url}
    with stack:
        wait_for(lambda: logged(stack, "second", "servers.awaited"))
        assert not other.calls
        assert play(stack, CALC).status == "verified"
        stack.api.post("/colonies/second/allow", json={"addresses": [other.url]}).raise_for_status()
        assert (ending(stack, "second")["status"], len(other.calls)) == ("verified", 2)


async def test_an_editors_agent_is_told_that_only_the_user_may_allow_it(stack, calc):
    from mcp import Client, StdioServerParameters

    ours = StdioServerParameters(command=sys.executable, args=["-P", "-m", "anthill_cli", "mcp"], env=stack.environment)
    with started_elsewhere(stack, "moved-in-an-editor") as other:
        async with Client(ours, mode="legacy") as editor:
            told = await editor.call_tool("follow_colony", {"colony_id": "moved-in-an-editor", "folder": str(calc)})
        assert told.is_error and "Only its user may" in told.content[0].text and other.url in told.content[0].text
        assert not other.calls
