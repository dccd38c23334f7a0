"""Colonies that are saved and brought back, on a running stack."""

import json
import re
import secrets
import stat
from contextlib import ExitStack

import pytest

from tests.harness.agents import SUBMIT
from tests.harness.archives import amended, members_of, zipped
from tests.harness.model import Reply, by_step, calling, tool
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, FIXED, WRONG
from tests.harness.stack import API_KEY, PYTEST, SECRET, git, repository, wait_for


@pytest.fixture
def undo():
    with ExitStack() as undo:
        yield undo


@pytest.fixture
def new_id(stack, undo):
    def new_id():
        undo.callback(stack.api.delete, f"/colonies/{(colony_id := secrets.token_hex(5))}")
        return colony_id

    return new_id


@pytest.fixture
def ana(stack, undo):
    key = stack.api.post("/keys", json={"name": "Ana's", "owner": "ana", "role": "operate"}).json()
    undo.callback(stack.api.delete, f"/keys/{key['key_id']}")
    return {"X-Life-Secret": key["key"]}


def log_of(stack, colony_id):
    lines = stack.api.get(f"/colonies/{colony_id}/events").text.split("\n")
    return [json.loads(line[5:]) for line in lines if line.startswith("data:")]


def test_an_export_reads_as_the_original_and_one_taken_at_work_goes_on(stack, model, tmp_path, new_id, ana):
    api, first, copy, halfway = stack.api, new_id(), new_id(), new_id()
    repo = repository(tmp_path / "repo", CALC)
    git(repo, "commit", "-q", "--allow-empty", "-m", "With a parent, which stays at home")
    git(repo, "bundle", "create", "-q", "../source", "HEAD")
    taken_at_work = []

    def script(call):
        if call.number == 1:
            taken_at_work.append(api.get(f"/colonies/{first}/export").content)
        return Reply(FIX if call.number else WRONG)

    model.script = script
    notes = [{"filename": "notes.md", "content": "# Sums\nAdding gives a sum."}]
    request = {"colony_id": first, "task": "Mend add", "check": PYTEST, "agents": [{}], "injected_documents": notes}
    api.post("/colonies", json=request).raise_for_status()
    api.put(f"/colonies/{first}/source", content=(tmp_path / "source").read_bytes()).raise_for_status()
    api.post(f"/colonies/{first}/start").raise_for_status()
    log, spent = log_of(stack, first), api.get("/costs?limit=1").json()["stack"]

    file = tmp_path / "saved.anthill"
    assert stack.command("export", first, file, "--json")["colonies"] == [first]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert api.post("/colonies/import", content=file.read_bytes()).json()["error_code"] == "COLONY_CREATE_FAILED"
    assert stack.command("import", file, "--id", copy, "--json")["status"] == "verified"

    def reads(colony_id):
        candidate = next(event["payload"]["commit"] for event in log if event["type"] == "candidate.submitted")
        prompt = next(event["payload"]["spec"] for event in log if event["type"] == "turn.opened")
        routes = ["results", "results/patch", f"workspace/diff?commit={candidate}", f"bodies/{prompt}", "episodes"]
        answers = [api.get(f"/colonies/{colony_id}/{route}") for route in (*routes, "documents")]
        answers.append(api.get(f"/colonies/{colony_id}/_farm/scene?at={len(log) - 3}"))
        costs = api.get(f"/costs?colony_id={colony_id}").json()["spend"]
        texts = (answer.raise_for_status().text for answer in answers)
        return costs, [text.replace(colony_id, "ID").replace('"imported":true', '"imported":false') for text in texts]

    assert reads(copy) == reads(first)
    assert api.get(f"/colonies/{copy}").json()["imported"]
    assert [event["type"] for event in log_of(stack, copy)[len(log) :]] == ["colony.imported"]
    (tmp_path / "result").write_bytes(api.get(f"/colonies/{copy}/results/bundle").content)
    git(repo, "fetch", "-q", "../result", f"anthill/{copy}")
    assert git(repo, "show", "FETCH_HEAD:calc.py") == FIXED

    lacking = members_of(taken_at_work[0]) | {f"colonies/{first}/objects.pack": b"PACK"}
    assert api.post(f"/colonies/import?new_id={halfway}", content=zipped(lacking)).status_code == 422
    assert not list((stack.home / "colonies").glob("import-*")) and api.get(f"/colonies/{halfway}").status_code == 404
    came = api.post(f"/colonies/import?new_id={halfway}", content=taken_at_work[0], headers=ana)
    assert came.json() == {"colony_id": halfway, "source_id": first, "status": "stopped"}
    assert (len(model.calls), api.get("/costs?limit=1").json()["stack"]) == (2, spent)
    api.post(f"/colonies/{halfway}/extend", json={"rounds": 2}, headers=ana).raise_for_status()
    wait_for(lambda: api.get(f"/colonies/{halfway}").json()["status"] not in ("running", "queued"))
    result = api.get(f"/colonies/{halfway}/results", headers=ana).json()
    assert (result["status"], result["model_calls"]) == ("verified", 2)


def test_an_agents_steps_and_their_commits_travel_and_leave_with_their_colony(stack, agent, new_id):
    api, first, copy, halfway, taken_at_work = stack.api, new_id(), new_id(), new_id(), []
    steps = by_step(
        calling(tool("bash", command="ln -s /nowhere link; echo draft > é.txt")),  # in no candidate
        calling(tool("bash", command="rm link é.txt; sed -i 's/a - b/a * b/' calc.py"), SUBMIT),
        calling(tool("write", path="notes.txt", content="Kept.\n")),
        calling(tool("edit", path="calc.py", old_string="a * b", new_string="a + b"), SUBMIT),
    )

    def script(call):
        if call.number == 3:
            taken_at_work.append(api.get(f"/colonies/{first}/export").content)
        return steps(call)

    agent.script = script
    run = play(stack, CALC, colony_id=first)
    assert run.status == "verified", run
    file = api.get(f"/colonies/{first}/export").content
    transcript = api.get(f"/colonies/{first}/turns/turn-2/transcript").json()
    assert [part["kind"] for part in transcript["parts"]].count("gate") == 1
    api.delete(f"/colonies/{first}").raise_for_status()
    assert not (stack.home / "bodies" / first).exists()

    members, name = members_of(file), f"colonies/{first}/bodies.jsonl"
    lacking = re.sub(rb'(?m)^\{"messages":\[\{"role":"tool".*\n', b"", members[name])  # the gate's answer
    refused = api.post(f"/colonies/import?new_id={copy}", content=zipped(members | {name: lacking}))
    assert "a turn names the body" in refused.text and not list((stack.home / "bodies").glob(".*"))

    api.post(f"/colonies/import?new_id={copy}", content=file).raise_for_status()
    assert api.get(f"/colonies/{copy}/turns/turn-2/transcript").json() == transcript
    draft = {"path": "é.txt", "commit": run.events("turn.stepped")[0]["commit"]}
    assert api.get(f"/colonies/{copy}/workspace/file", params=draft).json()["text"] == "draft\n"

    api.post(f"/colonies/import?new_id={halfway}", content=taken_at_work[0]).raise_for_status()
    api.post(f"/colonies/{halfway}/extend", json={"tokens": 1000}).raise_for_status()
    assert log_of(stack, halfway)[-1]["payload"]["ending"]["status"] == "verified"
    assert agent.calls[4].messages == agent.calls[3].messages and len(agent.calls) == 5
    assert api.get(f"/colonies/{halfway}/workspace/file?path=notes.txt").json()["text"] == "Kept.\n"


def test_a_restore_adds_what_was_lost_and_overwrites_nothing(stack, model, tmp_path, undo, new_id, ana):
    api, lost, kept, replaced = stack.api, new_id(), new_id(), new_id()
    api.post("/colonies", json={"colony_id": lost, "task": "Lost"}, headers=ana).raise_for_status()
    api.post("/colonies", json={"colony_id": kept, "task": "x", "toolchain": {"readable": ["/private/tools"]}})
    api.post("/colonies", json={"colony_id": replaced, "task": "The first"})
    skill = api.post("/skills", json={"content": f"Remember {lost}."}).json()["skill_id"]
    revoked = api.post("/keys", json={"name": "Old", "owner": "bob", "role": "view"}).json()
    losses = [f"/skills/{skill}", "/prompts/tester", "/tiers/light", "/backends/spare", f"/keys/{revoked['key_id']}"]
    losses.insert(0, "/castes/tester/model")
    for route in reversed(["/prompts/coder", *losses]):
        undo.callback(api.delete, route)
    for caste in ("coder", "tester"):
        api.put(f"/prompts/{caste}", json={"content": "As saved."}).raise_for_status()
    api.put("/backends/spare", json={"url": f"{model.url}/spare", "key": "sk-spare"}).raise_for_status()
    api.put("/tiers/light", json={"backend": "spare", "model": "small"}).raise_for_status()
    api.put("/castes/tester/model", json={"backend": "spare", "model": "tuned"}).raise_for_status()

    file = tmp_path / "stack.backup"
    assert {lost, kept, replaced} <= set(stack.command("backup", file, "--json")["colonies"])
    members = members_of(file.read_bytes())
    own = b"".join(content for name, content in members.items() if name == "stack.json" or kept in name).decode()
    assert not any(text in own for text in (SECRET, API_KEY, "sk-spare", ana["X-Life-Secret"], "/private/tools"))
    file.write_bytes(zipped(amended(members, "anthill.json", colonies=[lost, "absent", kept, replaced], left_out={})))

    for route in (*losses, f"/colonies/{lost}", f"/colonies/{replaced}"):
        api.delete(route).raise_for_status()
    api.post("/colonies", json={"colony_id": replaced, "task": "The second"}).raise_for_status()
    api.put("/prompts/coder", json={"content": "Edited since."})
    run = stack.command("restore", file, "--json")
    moved = run["colonies"][-1]["colony_id"]
    undo.callback(api.delete, f"/colonies/{moved}")
    assert [one["outcome"] for one in run["colonies"]] == ["restored", "failed", "present", "restored"]
    assert (run.exit_code, run["added"]) == (
        1,
        {"skills": 1, "prompts": 1, "keys": 0, "backends": 1, "tiers": 1, "castes": 1},
    )
    assert api.get(f"/colonies/{lost}", headers=ana).json()["task"] == "Lost"
    assert [api.get(f"/colonies/{one}").json()["task"] for one in (moved, replaced)] == ["The first", "The second"]
    assert [api.get(f"/prompts/{one}").json()["content"] for one in ("coder", "tester")] == [
        "Edited since.",
        "As saved.",
    ]
    assert api.get("/colonies", headers={"X-Life-Secret": revoked["key"]}).status_code == 403

    again = api.post("/admin/restore", content=file.read_bytes()).json()
    assert [one["outcome"] for one in again["colonies"]] == ["present", "failed", "present", "present"]
    assert not any(again["added"].values())
