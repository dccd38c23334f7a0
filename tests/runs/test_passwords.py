"""A password is planted wherever a user can put one, and then looked for in everything that the stack gives out."""

import gzip
import hashlib
import json
import re
import shutil
from unittest.mock import MagicMock

from fastapi.routing import iter_route_contexts

from anthill.base.passwords import PLACEHOLDER
from anthill.base.settings import PORT_OFFSETS, Settings
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.store.bodies import body_name
from anthill.store.event_log import colony_key
from anthill_kernel.app import create_api
from tests.conftest import ALLOWLISTS
from tests.harness.archives import members_of, zipped
from tests.harness.git_server import git_server
from tests.harness.model import block, in_turn
from tests.harness.play import play
from tests.harness.projects import BROKEN, FIX, WRONG
from tests.harness.receiver import receiver
from tests.harness.stack import PYTEST, SECRET, Stack, repository, wait_for

MARK = "Zq7" + "planted"
SETUP, CHECK, INDEX, OTHER = (f"{MARK}-{use}-{MARK}" for use in ("setup", "check", "index", "other"))


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


# It passes only with the real passwords, which the project does not hold. While it fails, it prints them.
TESTS = f"""\
import hashlib, os, pytest
from calc import add

SEEN = [open("made.conf").read().split()[0], os.environ["DB_PASSWORD"]]

@pytest.mark.parametrize("password", SEEN[1:])
def test_add(password):
    assert [hashlib.sha256(one.encode()).hexdigest() for one in SEEN] == {[digest(SETUP), digest(CHECK)]}
    assert add(1, 2) == 3, f"{{SEEN}} {{os.environ.get('PIP_INDEX_URL')}}"
"""
PROJECT = {"calc.py": BROKEN, "test_calc.py": TESTS}
COMMANDS = {
    # The set-up would otherwise get a virtual environment, which takes seconds to make.
    "setup": f'export NPM_TOKEN={SETUP}; echo "$NPM_TOKEN" https://u:{SETUP}@host > made.conf; rm -r "$VIRTUAL_ENV"',
    "check": f"DB_PASSWORD={CHECK} {PYTEST}",
}


def ended(stack, colony_id):
    stack.events({"colony_id": colony_id})
    return stack.api.get(f"/colonies/{colony_id}/results").json()


def given_out(stack, colony_ids):
    """Each answer by its address: of every route that reads, with every body, and the members of ZIP files."""
    app = create_api(MagicMock(services=MagicMock(settings=Settings(life_api_secret=SECRET))))
    paths = [route.path for route in iter_route_contexts(app.routes) if "GET" in (route.methods or ())]
    wanted = {("kernel", path.replace("{colony_id}", one)) for path in paths for one in colony_ids}
    for one in colony_ids:
        names = re.findall(r'"([0-9a-f]{32})"', stack.api.get(f"/colonies/{one}/events").text)
        wanted |= {("kernel", f"/api/v1/colonies/{one}/bodies/{name}") for name in names}
    for service in PORT_OFFSETS.keys() - {"kernel"}:
        described = stack.client(service).get("/openapi.json").json()["paths"]
        wanted |= {(service, path) for path, methods in described.items() if "get" in methods}
    clients, answers = {service: stack.client(service) for service in PORT_OFFSETS}, {}
    for service, path in wanted:
        query = {"after": 0, "limit": 200, "of": 1} if "_farm" in path else {}
        if "{" not in path and not path.endswith("/feed"):  # it never ends, and sends what /frames gives
            content = clients[service].get(path, params=query).content
            answers[f"{service} {path}"] = b"".join(members_of(content).values()) if content[:2] == b"PK" else content
    return answers


def leaks(texts):
    return sorted(name for name, text in texts.items() if MARK in str(text))


def test_commands_get_their_passwords_and_no_answer_prompt_export_or_log_has_one(tmp_path, model):
    def script(call):
        if any("made: [hidden]" in earlier.prompt for earlier in model.calls):
            return FIX
        look = 'RUN echo "made: $(cat made.conf) $PIP_INDEX_URL"'
        return (
            look if "RUN <command>" in call.prompt else block("calc.py", f"def add(a, b):\n    return -{call.number}")
        )

    model.script = script
    repository(tmp_path / "served/calc", PROJECT)
    (servers := tmp_path / "mcp.json").write_text(
        json.dumps(
            {
                "mcpServers": {
                    "far": {"url": f"{model.url.replace('//', f'//u:{OTHER}@')}/mcp?token={OTHER}"},
                    "near": {"command": "sh", "args": ["-c", 'echo "No way to $0" >&2', f"pg://u:{OTHER}@db"]},
                }
            }
        )
    )
    model_url = model.url.replace("//", f"//u:{OTHER}@")
    stack = Stack(tmp_path, model_url, ANTHILL_MCP_SERVERS=str(servers), **ALLOWLISTS)
    with receiver() as hook, git_server(tmp_path / "served", login=f"u:{OTHER}".encode()) as git:
        with stack:
            toolchain = find_toolchain(stack.environment).model_dump()
            toolchain["variables"]["PIP_INDEX_URL"] = f"https://u:{INDEX}@host/simple"
            request = {"task": "Mend add", "colony_id": "first", "agents": [{}], "toolchain": toolchain, **COMMANDS}
            webhook = f"http://u:{OTHER}@{hook.place}/{OTHER}"
            stack.api.post("/colonies", json=request | {"webhook_url": webhook}).raise_for_status()
            source = {"url": f"http://u:{OTHER}@{git.place}/calc"}
            stack.api.post("/colonies/first/source/clone", json=source).raise_for_status()
        with stack:
            stack.api.post("/colonies/first/start").raise_for_status()
            assert ended(stack, "first")["status"] == "verified"
            baseline = stack.api.post("/colonies/first/baseline").json()["colony_id"]
            assert ended(stack, baseline)["status"] == "verified"
            failed = play(stack, {"notes": "x"}, setup=f"set -x; TOKEN={SETUP}; echo Error: $TOKEN >&2; false")
            assert "Error: [hidden]" in failed["summary"]
            texts = given_out(stack, ["first", baseline, failed.id])
            texts["diag"] = stack.command("diag", "--json")
            wait_for(lambda: hook.posts)
    texts["webhooks"], texts["prompts"] = [post.body for post in hook.posts], [call.body for call in model.calls]
    logs = {file.name: file.read_text() for file in stack.home.rglob("*") if file.suffix in (".log", ".jsonl")}
    assert leaks(texts | logs) == []
    assert "https://[hidden]@host/simple" in model.calls[0].prompt and "No way to pg://[hidden]" in logs["mcp-near.log"]
    assert PLACEHOLDER in logs["guardian_audit.jsonl"] and PLACEHOLDER in str(texts["kernel /api/v1/admin/backup"])


def test_reuse_has_the_passwords_and_an_import_asks_for_them(stack, model):
    model.script = in_turn(FIX)
    run = play(stack, PROJECT, **COMMANDS)
    logged = run.events("colony.created")[0]["request"]["check"]
    assert (run.status, logged) == ("verified", f"DB_PASSWORD={PLACEHOLDER} {PYTEST}")

    def reuse(colony_id, **wish):
        return stack.api.post(f"/colonies/{colony_id}/reuse", json={"task": "Go on", **wish}).json()

    def passes_at_first(colony):
        path = f"/colonies/{colony['colony_id']}"
        return wait_for(lambda: (view := stack.api.get(path).json())["round"] and view)["checks_passing"]

    assert passes_at_first(reuse(run.id, check=logged)) == 1  # the page sends the check as it was shown
    assert reuse(run.id, check=f"echo {PLACEHOLDER}")["error_code"] == "PASSWORD_MISSING"
    assert stack.api.post("/colonies", json={"task": "x", "check": logged}).json()["error_code"] == "PASSWORD_MISSING"

    export, copy = stack.api.get(f"/colonies/{run.id}/export").content, f"{run.id}-copy"
    stack.api.post("/colonies/import", params={"new_id": copy}, content=export).raise_for_status()
    assert "The set-up command and the check cannot run" in reuse(copy)["detail"]
    assert stack.api.post(f"/colonies/{copy}/baseline").json()["error_code"] == "PASSWORD_MISSING"
    assert passes_at_first(reuse(copy, **COMMANDS)) == 1


def test_an_imported_colony_that_is_started_never_runs_the_placeholder(stack):
    colony_id = stack.api.post("/colonies", json={"task": "x", "setup": f"TOKEN={SETUP} true"}).json()["colony_id"]
    export = stack.api.get(f"/colonies/{colony_id}/export").content
    stack.api.delete(f"/colonies/{colony_id}").raise_for_status()
    stack.api.post("/colonies/import", content=export).raise_for_status()
    stack.api.post(f"/colonies/{colony_id}/start").raise_for_status()
    assert "set-up command cannot run" in ended(stack, colony_id)["summary"]


def test_a_password_that_is_in_the_project_garbles_no_code_name_or_diff(stack, model):
    word, line = "shop_backend_2", 'URL = "postgres://shop:shop_backend_2@db"'
    test = f"from {word} import add\n\ndef test_add():\n    assert add(1, 2) == 3\n"
    model.script = in_turn(block(f"{word}.py", f"{line}\n\ndef add(a, b):\n    return a + b"))
    run = play(stack, {f"{word}.py": BROKEN, f"test_{word}.py": test}, check=f"DB_PASSWORD={word} {PYTEST}")
    assert run.status == "verified" and "[hidden]" not in model.calls[0].prompt + json.dumps(run.log)
    assert f"+{line}\n" in stack.api.get(f"/colonies/{run.id}/results/patch").text


def as_first_released(events, bodies):
    """Lines of a log as they were before passwords were hidden: commands whole, and output as it was printed."""

    def plain(text):
        text = text.replace(f"DB_PASSWORD={PLACEHOLDER}", f"DB_PASSWORD={CHECK}")
        return text.replace(PLACEHOLDER, SETUP).replace("[hidden]", CHECK)

    for body in bodies:
        events = [event.replace(body_name(body.encode()), body_name(plain(body).encode())) for event in events]
    return list(map(plain, events)), list(map(plain, bodies))


def test_a_colony_that_the_first_release_stored_or_exported_is_cleared_and_still_runs(idle, model):
    model.script = in_turn(WRONG, FIX)
    with idle:
        run = play(idle, PROJECT, **COMMANDS)
        members = members_of(idle.api.get(f"/colonies/{run.id}/export").content)
        names = [next(name for name in members if name.endswith(f"{part}.jsonl")) for part in ("events", "bodies")]
        events, bodies = as_first_released(*(members[name].decode().split("\n")[:-1] for name in names))
        shutil.rmtree(idle.home / "bodies")
        with idle.redis() as redis:
            redis.delete(*(colony_key(run.id, part) for part in ("events", "secrets")))
            for seq, event in enumerate(events, 1):
                redis.xadd(colony_key(run.id, "events"), {"event": event}, f"{seq}-0")
            redis.hset(colony_key(run.id, "bodies"), mapping={body_name(body.encode()): body for body in bodies})
            snapshot = colony_key(run.id, "snapshot")
            redis.set(snapshot, redis.get(snapshot).replace(PLACEHOLDER.encode(), SETUP.encode()))
            for name, skill in redis.hgetall("anthill:skills").items():
                redis.hset("anthill:skills", name, skill.replace(b"[hidden]", CHECK.encode()))
        assert f"kernel /api/v1/colonies/{run.id}/timeline" in leaks(given_out(idle, [run.id]))
    old_export = zipped(
        members | {n: "\n".join([*lines, ""]) for n, lines in zip(names, (events, bodies), strict=True)}
    )
    with idle:
        idle.api.post("/colonies/import", params={"new_id": "old"}, content=old_export).raise_for_status()
        assert leaks(given_out(idle, [run.id, "old"])) == []
        stored = [gzip.decompress(file.read_bytes()).decode() for file in idle.home.glob("bodies/*/*")]
        assert stored and MARK not in "".join(stored)
        assert idle.events({"colony_id": run.id}, "colony.created") == run.events("colony.created")
        export = idle.api.get(f"/colonies/{run.id}/export").content
        idle.api.post("/colonies/import", params={"new_id": "again"}, content=export).raise_for_status()
        for one in (run.id, "old"):
            assert ended(idle, idle.api.post(f"/colonies/{one}/baseline").json()["colony_id"])["status"] == "verified"
