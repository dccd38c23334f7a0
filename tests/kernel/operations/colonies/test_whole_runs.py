"""Many colonies on the real stack: the queue, reuse and destruction."""

import io
import json
import re
import tarfile
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2 as httpx

from tests.harness.model import Reply, block
from tests.harness.play import play
from tests.harness.stack import wait_for

BROKEN, FIXED = 'WORD = "wrong"\n', 'WORD = "right"\n'
CHECK = "grep -q right word.py"


def prepare(stack, mark, key=None, **fields):
    """A colony whose file, goal and hint each hold `mark`."""
    request = {"task": f"Mend word.py for goal-{mark}", "check": CHECK, "agents": [{}], **fields}
    made = stack.api.post("/colonies", json=request, headers={"Idempotency-Key": key} if key else {})
    path = f"/colonies/{made.raise_for_status().json()['colony_id']}"
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("word.py")
        member.size = len(text := f"# file-{mark}\n{BROKEN}".encode())
        archive.addfile(member, io.BytesIO(text))
    stack.api.put(f"{path}/source", content=packed.getvalue()).raise_for_status()
    stack.api.post(f"{path}/intervene", json={"hint": f"Remember hint-{mark}."}).raise_for_status()
    return path, request


def marks(text):
    return set(re.findall(r"\b(?:goal|file|hint|reply)-(m\d+)", text))


def ended(stack, path):
    stack.api.get(f"{path}/events")
    return stack.api.get(f"{path}/results").json()


def timeline(stack, path, *types):
    return stack.api.get(f"{path}/timeline", params={"type": types, "limit": 200}).json()["items"]


def restart_kernel(stack):
    def answers():
        with suppress(httpx.TransportError):
            return stack.api.get("/queue").is_success

    (kernel := stack.service("anthill_kernel")).kill()
    wait_for(lambda: not kernel.is_running())
    wait_for(answers, 120)


def test_twenty_colonies_all_finish_in_order_of_priority_and_share_nothing(stack, model):
    model.props["total_slots"], go = 2, threading.Event()

    def script(call):
        go.wait(300)
        return block("word.py", f"# reply-{min(marks(call.prompt))}\n{FIXED}")

    model.script, key = script, uuid.uuid4().hex
    priorities = {f"m{n}": (90, 30, 60, 1)[n % 4] for n in range(21)}
    made = {mark: prepare(stack, mark, key + mark, priority=priority) for mark, priority in priorities.items()}
    paths = {mark: path for mark, (path, _) in made.items()}
    try:
        for busy, mark in enumerate(["m0", "m1"], 1):
            assert stack.api.post(f"{paths[mark]}/start").json()["status"] == "started"
            wait_for(lambda busy=busy: model.busy == busy)
        waiting = list(paths)[2:]
        answers = [stack.api.post(f"{paths[mark]}/start") for mark in waiting]
        assert {(answer.status_code, answer.json()["status"]) for answer in answers} == {(202, "queued")}

        restart_kernel(stack)
        again = stack.api.post("/colonies", json=made["m2"][1], headers={"Idempotency-Key": f"{key}m2"}).json()
        assert (f"/colonies/{again['colony_id']}", again["queued"]) == (paths["m2"], True)
        stopped = paths.pop(waiting.pop())
        assert stack.api.post(f"{stopped}/pause").status_code == stack.api.post(f"{stopped}/start").status_code == 409
        stack.api.post(f"{stopped}/stop").raise_for_status()
        assert [ended(stack, stopped)[field] for field in ("status", "model_calls", "seconds")] == ["stopped", 0, 0]

        order = [paths[mark] for mark in sorted(waiting, key=priorities.get)]
        queue = stack.api.get("/queue").json()
        assert ([f"/colonies/{one['colony_id']}" for one in queue["items"]], queue["waiting_for"]) == (order, "slots")
    finally:
        go.set()

    for mark, path in paths.items():
        result = ended(stack, path)
        assert (result["status"], result["model_calls"]) == ("verified", 1), result
        seen = [stack.api.get(f"{path}/{view}").text for view in ("results/patch", "episodes", "tkg", "timeline")]
        assert marks("\n".join(seen)) == {mark}
    assert sorted(tuple(marks(call.prompt)) for call in model.calls) == sorted((mark,) for mark in paths)
    assert all(re.search(r"file-m.*hint-m", call.prompt, re.DOTALL) for call in model.calls)
    assert model.most_busy == 2
    logs = [timeline(stack, path, "colony.queued", "colony.started") for path in order]
    assert all(started["cause"] == queued["seq"] for queued, started in logs)
    starts = [started["ts"] for _, started in logs]
    assert starts == sorted(starts)
    metrics = stack.api.get(f"{order[-1]}/metrics").json()
    assert (metrics["turns"], metrics["merged"], metrics["queued_seconds"] > 0) == ({"answered": 1}, 1, True)


def test_a_reused_colony_carries_on_from_the_best_commit_with_or_without_its_history(stack, model):
    model.script = lambda call: block("word.py", 'WORD = "right again"' if "again" in call.prompt else FIXED + "# kept")
    first, _ = prepare(stack, "m1", priority=7)
    assert stack.api.post(f"{first}/reuse", json={"task": "x"}).status_code == 409
    stack.api.post(f"{first}/start")
    old = ended(stack, first)

    wish = {"task": "Say it again in word.py", "check": "grep -q again word.py"}
    run = stack.command("colony", "reuse", old["colony_id"], wish["task"], "--check", wish["check"], "--json")
    new = ended(stack, second := f"/colonies/{run['colony_id']}")
    assert (new["status"], new["base"], run["priority"]) == ("verified", old["commit"], 7)
    assert all(text in model.calls[-1].prompt for text in ("# kept", "which was met: Mend word.py", "hint-m1"))
    assert stack.api.get(second).json()["source_id"] == old["colony_id"]
    assert [file["path"] for file in stack.api.get(f"{second}/results/files").json()["items"]] == ["word.py"]

    fresh = stack.api.post(f"{first}/reuse", json=wish | {"preserve_history": False}).json()
    assert ended(stack, f"/colonies/{fresh['colony_id']}")["status"] == "verified"
    assert "# kept" in model.calls[-1].prompt and not re.search("goal-m1|hint-m1", model.calls[-1].prompt)

    bare = stack.api.post(f"{first}/reuse", json=wish | {"clear_workspace": True, "start_immediately": False}).json()
    files = stack.api.get(f"/colonies/{bare['colony_id']}/workspace/files")
    assert (bare["status"], files.json()["error_code"]) == ("created", "NO_SOURCE")
    assert ended(stack, first) == old


def test_a_destroyed_colony_leaves_nothing_but_the_totals_and_its_id_is_as_new(stack, model):
    colony_id = f"doomed-{uuid.uuid4().hex[:8]}"
    model.script = lambda call: Reply(block("word.py", 'WORD = "no"'), seconds=300 * call.number)
    path, _ = prepare(stack, "m1", colony_id=colony_id)
    stack.api.post(f"{path}/start")
    wait_for(lambda: len(model.calls) == 2)
    spent, folder = stack.api.get("/costs").json()["stack"]["spend"], stack.home / "colonies" / colony_id
    assert folder.exists()

    with stack.api.stream("GET", f"{path}/events") as feed:
        assert stack.api.delete(path).json()["status"] in ("destroyed", "destroying")
        assert b"turn.opened" in feed.read()
    assert {stack.api.get(path).status_code, stack.api.delete(path).status_code} == {404}
    assert colony_id not in stack.api.get("/colonies").text
    wait_for(lambda: model.calls[1].hung_up and not folder.exists())
    assert stack.api.get("/costs").json()["stack"]["spend"]["tokens"] >= spent["tokens"] > 0
    assert stack.api.get("/slots").json()["busy"] == 0

    def is_free():
        made = stack.api.post("/colonies", json={"task": "x", "colony_id": colony_id})
        return made.is_success and stack.api.delete(path).json()["status"] == "destroyed"

    wait_for(is_free)
    model.script = lambda call: block("word.py", FIXED)
    again = play(stack, {"word.py": BROKEN}, colony_id=colony_id, task="Mend word.py", check=CHECK)
    assert (again.status, again["model_calls"], len(model.calls)) == ("verified", 1, 3)
    assert not marks(json.dumps(again.log) + model.calls[-1].prompt)


def test_one_key_makes_one_colony_even_in_a_race(stack):
    headers = {"Idempotency-Key": uuid.uuid4().hex}

    def create(**fields):
        return stack.api.post("/colonies", json={"task": "x", **fields}, headers=headers)

    assert create(team="nobody").status_code == 422  # and the key is not used up
    with ThreadPoolExecutor(6) as pool:
        [colony_id] = set(pool.map(lambda _: create().json()["colony_id"], range(6)))
    other = create(priority=1)
    assert (other.status_code, other.json()["error_code"]) == (422, "IDEMPOTENCY_KEY_REUSED")
    assert stack.api.get(f"/colonies/{colony_id}/timeline?type=no.such").status_code == 422
    assert stack.api.get(f"/colonies/{colony_id}/timeline?offset=1").json() == {
        "items": [],
        "total": 1,
        "limit": 50,
        "offset": 1,
    }


def test_the_commands_make_a_colony_and_show_it_as_text(stack):
    made = stack.command("colony", "create", "Ring \x07 the [bell]", "--priority", "3", "--approve", "merge,delete")
    [created] = timeline(stack, f"/colonies/{made.stdout.strip()}")
    assert [created["payload"]["request"][field] for field in ("priority", "approvals")] == [3, ["merge", "delete"]]
    listed = stack.command("colony", "list", "--limit", "1").stdout.splitlines()
    assert listed[1].split()[:2] == [made.stdout.strip(), "created"] and listed[1].endswith("Ring   the [bell]")


def test_the_commands_steer_a_colony_and_stop_it(stack):
    colony_id = stack.api.post("/colonies", json={"task": "x"}).json()["colony_id"]
    stack.api.post(f"/colonies/{colony_id}/start?paused=true").raise_for_status()
    for command in (("pace", colony_id, "0.5"), ("conflict", colony_id, "Which unit?")):
        assert stack.command("colony", *command).exit_code == 0
    assert stack.command("stop", colony_id, "--json")["status"] == "stopping"
    logged = {event["type"]: event for event in stack.events({"colony_id": colony_id})}
    assert (logged["colony.paced"]["seconds"], logged["conflict.injected"]["text"]) == (0.5, "Which unit?")
    assert logged["colony.ended"]["ending"]["status"] == "stopped"
