"""Secrets stay with the user, a result never lands on a file that did, and the printed command brings it in."""

import asyncio
import json
import subprocess
import sys

import pytest

from tests.anthill.selection.samples import KEY, TOKEN
from tests.harness.git_server import git_server
from tests.harness.model import block, in_turn
from tests.harness.play import play, tar
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, TEST, fix_part, part_asked_for, parts
from tests.harness.stack import PYTEST, git, repository, write

PRIVATE = "hunter-two"


def shell(command):
    subprocess.run(command, shell=True, check=True, stdin=subprocess.DEVNULL, capture_output=True)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def objects(folder):
    return subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=folder)


def stored(stack, colony_id):
    (bare,) = stack.home.glob(f"**/{colony_id}/repository.git")
    return objects(bare)


def files_of(stack, colony_id):
    return [file["path"] for file in stack.api.get(f"/colonies/{colony_id}/workspace/files").json()["items"]]


def refusals(events):
    return [event["detail"] for event in events if event["reason"] == "guarded"]


@pytest.mark.parametrize("part", ["", "part"], ids=["repository", "subfolder"])
def test_secrets_stay_out_the_user_is_told_and_the_command_loses_nothing(stack, model, tmp_path, part):
    folder = tmp_path / "my café" / part
    tracked = {
        "calc.py": FIXED,
        ".env": "A=1\n",
        "conf.py": "",
        "ci.yml": "",
        "local.ini": "",
        "gone": "",
        "notes": "",
    }
    write(folder, tracked)
    repo = repository(tmp_path / "my café", {})
    secrets = dict.fromkeys(["id_rsa", ".netrc", ".envrc", "prod.env", "credentials.json"], PRIVATE)
    write(
        folder,
        secrets | {"deploy.txt": KEY, "ci.yml": TOKEN, "new.yml": TOKEN, "notes": "staged", "test_calc.py": TEST},
    )
    git(folder, "add", "ci.yml", "new.yml", "notes")
    git(folder, "rm", "-q", "gone")
    git(folder, "update-index", "--assume-unchanged", "local.ini")
    edits = {
        ".env": PRIVATE,
        "conf.py": f"T = '{TOKEN}'\n",
        "local.ini": PRIVATE,
        "notes": "and edited",
        "calc.py": BROKEN,
    }
    write(folder, edits | {"test.key": "made up"})
    before, index, had = contents(folder), git(repo, "ls-files", "--stage"), objects(repo).count(TOKEN.encode())

    model.script = in_turn(block("deploy.txt", "mine") + FIX, block("conf.py", "T = 1") + FIX, FIX)
    run = stack.build(folder, "--ants", "1", "--include", "test.key")
    assert (run["status"], run["files"]) == ("verified", ["calc.py"]), run
    kinds = dict.fromkeys([*secrets, "deploy.txt", "new.yml"], "secret")
    kinds |= dict.fromkeys([".env", "conf.py", "ci.yml", "local.ini"], "edits")
    assert {one["path"]: one["kind"] for one in run["left_out"]} == kinds
    assert run["uncommitted"] == ["calc.py", "gone", "notes", "test.key", "test_calc.py"]
    told = run.stderr.partition("Colony")[0]
    assert all(f"Left out: {path} (" in told for path in kinds) and "calc.py, gone, notes" in told
    assert [detail.split()[0] for detail in refusals(stack.events(run, "candidate.rejected"))] == [
        "deploy.txt",
        "conf.py",
    ]

    assert set(files_of(stack, run["colony_id"])) == {*tracked, "test.key", "test_calc.py"} - {"gone"}
    seen = (
        stored(stack, run["colony_id"]) + f"{run} {stack.events(run)} {[call.prompt for call in model.calls]}".encode()
    )
    assert b"A=1\n" in seen and b"and edited" in seen
    assert not any(secret.encode() in seen for secret in (PRIVATE, TOKEN, KEY))
    assert PRIVATE.encode() not in objects(repo) and objects(repo).count(TOKEN.encode()) == had

    text = stack.command("attach", run["colony_id"], "--repo", folder).stdout
    assert "Left out .env (only its uncommitted edits" in text and "Taken    calc.py (uncommitted)" in text
    shell(text.partition("\nNext")[2])
    assert (contents(folder), git(repo, "ls-files", "--stage")) == (before | {"calc.py": FIXED}, index)


def test_the_command_merges_into_a_clean_tree_and_works_before_the_first_commit(stack, model, calc, tmp_path):
    git(new := write(tmp_path / "new", CALC | {"id_rsa": PRIVATE}), "init", "-q")
    git(new, "add", "calc.py")
    model.script = in_turn(FIX)
    for repo in (new, write(calc, {"id_rsa": PRIVATE})):
        run = stack.build(repo)
        shell(run["next"])
        assert contents(repo) == CALC | {"calc.py": FIXED, "id_rsa": PRIVATE}, run
    assert git(calc, "rev-parse", "HEAD").strip() == run["commit"]


def test_including_what_is_not_there_is_an_error(stack, calc):
    run = stack.build(calc, "--include", ".env")
    assert run.exit_code == 1 and "There is no file '.env' to include" in run["failure"]["detail"], run


@pytest.mark.parametrize("part", ["", "part/"], ids=["repository", "subfolder"])
def test_no_ignored_path_is_added_whatever_ignores_it(stack, model, tmp_path, part):
    folder = write(tmp_path / "repo" / part, CALC | {"lib/.gitignore": "made.py\n!kept.txt\n"})
    repo = repository(tmp_path / "repo", {".gitignore": f"/{part}top.py\n*.txt\n"})
    write(tmp_path, {"config/git/ignore": "*.mine\n", "repo/.git/info/exclude": f"/{part}local.py\n"})
    ignored = ["top.py", "lib/made.py", "local.py", "a.mine", "out/a.py"]
    write(folder, dict.fromkeys(ignored, "REAL = 1\n") | {"out/.gitignore": "*\n"})
    before = contents(folder)
    replies = [block(path, "REAL = 0") + FIX for path in ignored]
    replies[1] += block("lib/.gitignore", "<<<<<<< SEARCH\nmade.py\n=======\nother.py\n>>>>>>> REPLACE")
    model.script = in_turn(*replies, block("lib/kept.txt", "new") + FIX)
    run = stack.build(folder, "--ants", "1", XDG_CONFIG_HOME=str(tmp_path / "config"))
    assert (run["status"], run["files"]) == ("verified", ["calc.py", "lib/kept.txt"]), run
    assert [
        detail.partition(" is ignored")[0] for detail in refusals(stack.events(run, "candidate.rejected"))
    ] == ignored
    assert "top.py is ignored by git" in model.calls[1].prompt
    shell(run["next"])
    assert contents(folder) == before | {"calc.py": FIXED, "lib/kept.txt": "new\n"}, git(repo, "status")


def test_an_ignored_module_that_the_check_misses_is_neither_asked_for_nor_invented(stack, model):
    files = CALC | {
        ".gitignore": "\ufeffpkg/built.py\r\n",
        "calc.py": f"import pkg.built\n{FIXED}",
        "pkg/__init__.py": "",
    }
    model.script = in_turn(block("pkg/built.py", "VERSION = 0"))
    run = play(stack, files, max_rounds=1)
    assert (run["files"], "pkg/built.py" in model.calls[0].prompt) == ([], False), run
    assert refusals(run.events("candidate.rejected"))[0].startswith("pkg/built.py is ignored")


@pytest.mark.parametrize("way", ["bundle", "url"])
def test_no_ignored_path_is_added_to_a_bundle_or_a_git_url(stack, model, tmp_path, way):
    repo = repository(tmp_path / "calc", CALC | {".gitignore": "local.py\n"})
    git(repo, "bundle", "create", "-q", tmp_path / "bundle", "HEAD")
    model.script = in_turn(block("local.py", "REAL = 0") + FIX, FIX)
    with git_server(tmp_path) as server:
        clone = {"clone": (None, json.dumps({"url": f"http://{server.place}/calc"}))}
        source = {"source": (tmp_path / "bundle").read_bytes()} if way == "bundle" else clone
        colony = {"colony": (None, json.dumps({"task": "Mend add", "check": PYTEST, "agents": [{}]}))}
        made = stack.api.post("/colonies/upload", files=colony | source).raise_for_status().json()
    stack.api.post(f"/colonies/{made['colony_id']}/start").raise_for_status()
    assert refusals(stack.events(made, "candidate.rejected"))[0].startswith("local.py is ignored")
    assert stack.api.get(f"/colonies/{made['colony_id']}/results").json()["files"] == ["calc.py"]


@pytest.mark.parametrize("part", ["", "part"], ids=["repository", "subfolder"])
def test_files_that_git_encrypts_are_sent_encrypted(stack, model, tmp_path, part):
    repo = repository(tmp_path / "repo", {".gitattributes": "**/vault/* filter=crypt\n"})
    for step in ("clean", "smudge"):
        git(repo, "config", f"filter.crypt.{step}", "tr a-z n-za-m")
    folder = write(repo / part, CALC | {"vault/kept": PRIVATE, "vault/edited": PRIVATE})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "More")
    before = contents(write(folder, {"vault/edited": f"new {PRIVATE}", "vault/new": PRIVATE}))
    model.script = in_turn(FIX)
    run = stack.build(folder)
    assert files_of(stack, run["colony_id"])[-3:] == ["vault/edited", "vault/kept", "vault/new"]
    seen = stored(stack, run["colony_id"])
    assert b"arj uhagre-gjb" in seen and PRIVATE.encode() not in seen
    shell(run["next"])
    assert contents(folder) == before | {"calc.py": FIXED}


def test_a_tester_adds_no_ignored_file(stack, model):
    tests = "from app import double\n\n\ndef test_double():\n    assert double(2) == 4"
    model.script = in_turn(block("app.py", "def double(n):\n    return 2 * n") + block("test_app.py", tests))
    run = play(stack, {".gitignore": "test_app.py\n"}, check=None, task="Write double(n) in app.py", max_rounds=1)
    assert "test_app.py" not in run["files"], run
    assert refusals(run.events("candidate.rejected"))[0].startswith("test_app.py is ignored")


def test_an_uploaded_archive_goes_by_the_same_rule(stack):
    files = CALC | {
        ".envrc": PRIVATE,
        "a.txt": KEY,
        "certs/a.pem": "#" + KEY[:80],
        "venv/a.py": "",
        ".mypy_cache/a": "",
    }
    colony_id = stack.api.post("/colonies", json={"task": "x", "selection": {"include": ["certs"]}}).json()["colony_id"]
    answer = stack.api.put(f"/colonies/{colony_id}/source", content=tar(files)).json()
    assert [one["path"] for one in answer["left_out"]] == [".envrc", "a.txt", "venv/"]
    assert files_of(stack, colony_id) == ["calc.py", "certs/a.pem", "test_calc.py"]
    assert not any(secret.encode() in stored(stack, colony_id) for secret in (PRIVATE, KEY))


async def test_an_editors_agent_is_told_too(stack, model, calc):
    from mcp import Client, StdioServerParameters

    write(calc, {"id_rsa": PRIVATE, "test.key": "made up"})
    model.script = in_turn(FIX)
    ours = StdioServerParameters(command=sys.executable, args=["-P", "-m", "anthill_cli", "mcp"], env=stack.environment)
    async with Client(ours, mode="legacy") as editor:
        wish = {"goal": "Mend add", "folder": str(calc), "check": PYTEST, "include": ["test.key"]}
        report = (await editor.call_tool("start_colony", wish)).structured_content
        while not report["ended"]:
            report = (await editor.call_tool("follow_colony", {"colony_id": report["colony_id"]})).structured_content
    assert (report["left_out"], report["uncommitted"]) == (["id_rsa (named like a secret)"], ["test.key"])
    await asyncio.to_thread(shell, report["next_step"].partition("Bring it in with: ")[2])
    assert contents(calc)["calc.py"] == FIXED


@pytest.mark.parametrize("make", [repository, write], ids=["repository", "folder"])
def test_a_reused_colonys_result_has_the_earlier_work_unless_the_folder_does(stack, model, tmp_path, make):
    folder = make(tmp_path / "parts", parts(2))
    model.script = lambda call: "No." if part_asked_for(call) else fix_part(call)
    first = stack.build(folder, "--max-rounds", "1")
    assert (first["passing"], len(first["failing"])) == (1, 1), first

    def reuse(**wish):
        reused = stack.api.post(f"/colonies/{first['colony_id']}/reuse", json={"task": "Finish", **wish}).json()
        return reused["colony_id"]

    def bring(colony_id, into):
        shell(stack.command("attach", colony_id, "--repo", into, "--json")["next"])
        return contents(into)["parts.py"]

    idle, other = reuse(max_rounds=1), tmp_path / "other"
    shell(f"cp -a {folder} {other}")
    assert bring(idle, other) == "def f0(): return 1\ndef f1(): return 0\n"
    model.script = fix_part
    second = reuse(max_rounds=5)
    assert bring(second, folder) == bring(second, other) == "def f0(): return 1\ndef f1(): return 2\n"


def test_an_uploaded_file_is_in_the_patch(stack, model, tmp_path):
    folder = write(tmp_path / "plain", CALC)
    colony_id = stack.command("colony", "create", "Mend add", "--repo", folder, "--check", PYTEST).stdout.strip()
    stack.api.post(f"/colonies/{colony_id}/workspace/upload?path=data.bin", content=b"\0\1").raise_for_status()
    model.script = in_turn(FIX)
    shell(stack.command("attach", colony_id, "--repo", folder, "--json")["next"])
    assert contents(folder) == CALC | {"calc.py": FIXED, "data.bin": "\0\1"}
