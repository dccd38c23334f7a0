"""Queen and antking, as ants and the operator use them."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import Refusal
from anthill_guardians.nests.paths import Nest, Place
from tests.harness.guardians import call, refused

FILE = "/data/workspace/app/a.txt"


def run(client, cmd, **more):
    return call(client, "/antking/exec", cmd=cmd, **more)


def names(client, path):
    return [entry["name"] for entry in call(client, "/queen/ls", path=path)["entries"]]


def test_files_are_written_read_listed_and_deleted(ant):
    assert call(ant, "/queen/ls", path="/data/memory")["entries"] == []
    assert call(ant, "/queen/write", path=FILE, content="é\r\n") == {"status": "ok", "path": FILE, "bytes": 3}
    assert call(ant, "/queen/append", path=FILE, content="more") == {"status": "ok", "path": FILE}
    assert call(ant, "/queen/read", path=FILE) == {"status": "ok", "content": "é\r\nmore"}
    call(ant, "/queen/append", path="/data/memory/new/notes", content="first")
    assert call(ant, "/queen/read", path="/data/memory/new/notes")["content"] == "first"
    call(ant, "/queen/mkdir", path="/data/workspace/app/x/y")
    assert call(ant, "/queen/ls", path="/data/workspace/app/")["entries"] == [
        {"name": "a.txt", "type": "file", "size": 8},
        {"name": "x", "type": "dir", "size": None},
    ]
    assert names(ant, "/data") == ["memory", "workspace"]
    assert call(ant, "/queen/delete", path="/data/workspace/app")["status"] == "deleted"
    for route in ("read", "ls", "delete"):
        assert FILE in refused(ant, f"/queen/{route}", 404, path=FILE)["detail"]


def test_each_ant_has_its_own_nest_and_the_operator_sees_them_all(ant, new_ant, operator, guarded):
    call(ant, "/queen/write", path=FILE, content="mine")
    other, own = new_ant(), f"{ant.grant.colony_id}/{ant.grant.ant_id}"
    refused(other, "/queen/read", 404, path=FILE)
    refused(other, "/queen/read", 403, path=f"/data/workspace/../{ant.grant.ant_id}/app/a.txt")
    peek = run(
        other, f'cat "$WORKSPACE_DIR/../{ant.grant.ant_id}/app/a.txt" "{guarded.home}/logs/guardian_audit.jsonl"'
    )
    assert (peek["status"], peek["stdout"]) == ("error", "")
    assert ant.grant.colony_id in names(operator, "/data/workspace")
    assert call(operator, "/queen/read", path=f"/data/workspace/{own}/app/a.txt")["content"] == "mine"
    assert run(operator, f"cat /data/workspace/{own}/app/a.txt")["stdout"] == "mine"


@pytest.mark.parametrize(
    ("route", "path", "cause"),
    [
        ("write", "/data/logs/guardian_audit.jsonl", "outside"),
        ("write", "/data/workspace2/x", "outside"),
        ("write", "relative", "outside"),
        ("write", "/data/workspace", "is a folder"),
        ("write", "/data/workspace/" + "é" * 200, "not a usable"),
        ("mkdir", "/data/workspace" + "/a" * 33, "32 folders deep"),
        ("delete", "/data/workspace/x/..", "cannot be deleted"),
        ("delete", "/data/memory/", "cannot be deleted"),
    ],
)
def test_bad_paths_are_refused(ant, operator, route, path, cause):
    for client in (ant, operator):
        assert cause in refused(client, f"/queen/{route}", 403, path=path, content="")["detail"]


def test_links_pipes_and_odd_modes_lead_nowhere(ant, tmp_path):
    (bait := tmp_path / "bait").write_text("outside")
    made = run(
        ant,
        f"ln -s {bait} file; ln -s {tmp_path} folder; mkfifo pipe; touch $'\\xff'; mkdir -p shut/{'a/' * 1200};"
        "echo in >shut/f; chmod 0 shut/f shut",
    )
    assert made["status"] == "ok"
    for path in ("file", "folder/bait", "pipe"):
        for route in ("read", "write", "append"):
            refused(ant, f"/queen/{route}", 403, path=f"/data/workspace/{path}", content="x")
    for route, path in (("ls", "folder"), ("mkdir", "folder/new"), ("delete", "folder/bait")):
        refused(ant, f"/queen/{route}", 403, path=f"/data/workspace/{path}")
    refused(ant, "/antking/exec", 403, cmd="ls", cwd="/data/workspace/folder")
    assert call(ant, "/queen/read", path="/data/workspace/shut/f")["content"] == "in\n"
    call(ant, "/queen/write", path="/data/workspace/shut/g", content="")
    for path in ("file", "folder", "pipe", "shut"):
        call(ant, "/queen/delete", path=f"/data/workspace/{path}")
    assert names(ant, "/data/workspace") == ["\ufffd"]
    assert (list(tmp_path.iterdir()), bait.read_text()) == ([bait], "outside")


def test_a_nest_that_was_swapped_for_a_link_is_not_granted(ant, operator, tmp_path):
    run(operator, f"mkdir {ant.grant.colony_id}; ln -s {tmp_path} {ant.grant.colony_id}/{ant.grant.ant_id}")
    assert "link" in refused(ant, "/antking/exec", 403, cmd="touch planted")["detail"]
    assert not list(tmp_path.iterdir())


def test_files_listings_and_nests_have_limits(ant):
    assert refused(ant, "/queen/write", 413, path=FILE, content="x" * (2**20 + 1))["error_code"] == "TOO_LARGE"
    assert "16 MiB" in refused(ant, "/queen/write", 413, path=FILE, content="x" * 2**24)["detail"]
    run(ant, "mkdir many; cd many; touch {1..1001}; head -c 15500000 /dev/urandom >/data/memory/big")
    listing = call(ant, "/queen/ls", path="/data/workspace/many")
    assert (len(listing["entries"]), listing["truncated"]) == (1000, True)
    refused(ant, "/queen/read", 413, path="/data/memory/big")
    call(ant, "/queen/write", path=FILE, content="x" * 2**20)
    refused(ant, "/queen/append", 413, path=FILE, content="x")
    assert refused(ant, "/queen/write", 413, path=f"{FILE}2", content="x" * 2**20)["error_code"] == "NEST_FULL"
    call(ant, "/queen/delete", path="/data/memory/big")
    call(ant, "/queen/write", path=f"{FILE}2", content="x" * 2**20)


def test_a_full_nest_runs_no_command_and_does_not_hold_up_the_operator(ant, operator):
    run(ant, "head -c 9000000 /dev/urandom | tee a >b")
    assert refused(ant, "/antking/exec", 413, cmd="touch c")["error_code"] == "NEST_FULL"
    call(operator, "/queen/write", path="/data/memory/notes", content="mine")
    assert run(operator, "sleep 0.6")["status"] == "ok"  # long enough for the watchdog to look
    call(ant, "/queen/delete", path="/data/workspace/a")
    assert run(ant, "ls", cwd="")["stdout"] == "b\n"


def test_a_turn_gets_plain_refusals_for_broken_text_and_for_a_missing_repository(new_ant, operator):
    ant = new_ant(colony="halves", commit=operator.put("/workspaces/halves/empty").json()["commit"])
    for route, body in (
        ("propose", {"files": {"a": "\ud800"}}),
        ("propose", {"files": {"\ud800": "", "\ud800/a": ""}}),
        ("read", {"path": "\ud800"}),
    ):
        answer = ant.post(f"/queen/{route}", content=json.dumps(body), headers={"Content-Type": "application/json"})
        assert answer.status_code == 403, answer.text
    for route in ("read", "search", "propose"):
        problem = refused(new_ant(), f"/queen/{route}", 403, path="a", text="a", files={})
        assert problem["detail"] == "this colony has no repository"


def test_a_command_works_in_the_nest_and_holds_no_secret(ant):
    call(ant, "/queen/write", path="/data/workspace/app/m.py", content="import os; print(os.getcwd())")
    ran = run(
        ant, "python3 /data/workspace/app/m.py | tee '/data/memory/out'; echo no >&2; exit 3", cwd="/data/workspace/app"
    )
    assert ran == {
        "status": "error",
        "exit_code": 3,
        "stdout": "/data/workspace/app\n",
        "stderr": "no\n",
        "limit": None,
    }
    assert names(ant, "/data/memory") == ["out"]
    assert run(ant, "env | grep -c -e test-secret -e sk-test")["stdout"] == "0\n"
    refused(ant, "/antking/exec", 404, cmd="ls", cwd="/data/workspace/none")


def test_commands_have_the_limits_that_are_set(ant):
    for cmd, timeout in (("echo begun; sleep 8", 3), ("echo begun; sleep 50", 1000)):
        ran = run(ant, cmd, timeout=timeout)
        assert (ran["status"], ran["exit_code"], ran["stdout"]) == ("timeout", -1, "begun\n")
    assert run(ant, "python3 -Sc 'import time\nwhile time.process_time() < 2: pass'")["status"] == "timeout"
    assert run(ant, "python3 -Sc 'bytearray(300 * 2**20)'")["status"] == "error"
    output = run(ant, "seq 10000")["stdout"]
    assert (len(output), output[-6:]) == (2000, "10000\n")


def test_a_turn_does_only_what_its_token_allows(new_ant):
    reader = new_ant(actions=["read"])
    body = {"path": FILE, "content": "", "cmd": "ls", "name": "x", "url": "x", "text": "x"}
    routes = ("queen/write", "queen/append", "queen/mkdir", "queen/delete", "queen/search", "antking/exec")
    for route in (*routes, "wiseoldant/start", "wiseoldant/stop", "wiseoldant/logs", "nurse/get", "nurse/post"):
        assert "may not" in refused(reader, f"/{route}", 403, **body)["detail"]
    assert [reader.get(route).status_code for route in ("/audit", "/diagnostics")] == [403, 403]


def test_a_build_turn_runs_in_a_throwaway_copy_of_its_commit(new_ant, operator):
    empty = operator.put("/workspaces/built/empty").json()["commit"]
    commit = call(operator, "/workspaces/built/commits", parent=empty, files={"src/a": "1"}, message="A")["commit"]
    operator.put("/workspaces/built/environment", json={"commit": commit, "setup": None, "toolchain": {}})
    builder = new_ant(actions=["read", "run"], colony="built", commit=commit)
    assert run(builder, "echo 2 >>a; cat a", cwd="src")["stdout"] == "12\n"
    assert run(builder, "cat src/a")["stdout"] == call(builder, "/queen/read", path="src/a")["content"] == "1"
    kernels = [row for row in operator.get("/audit").json() if row["caller"] == "kernel"]
    assert [(row["operation"], row["colony_id"]) for row in kernels] == [
        (operation, "built") for operation in ("empty", "commits", "environment")
    ]


def nest_at(folder):
    return Nest(Path(folder), Place("/data/workspace", ("w",)), Place("/data/memory", ("m",)))


@given(st.lists(st.sampled_from(["/", "..", ".", "data", "/data/workspace", "/data/memory/", "a", "\n", "\ud800"])))
def test_no_path_leaves_its_root(pieces):
    try:
        place = nest_at("/nests").find("".join(pieces))
    except Refusal:
        return
    assert place.root in (("w",), ("m",))
    assert all(part not in ("", ".", "..") and "/" not in part and part.isprintable() for part in place.inside)


WORDS = {
    "/data/workspace/a": "HOME/w/a",
    "'/data/memory'": "HOME/m",
    '"it\'s /data/workspace"': "it's HOME/w",
    '\\"/data/memory/b': '"HOME/m/b',
    "'\\'/data/memory": "\\HOME/m",
    "--to=/data/workspace": "--to=HOME/w",
    "x/data/workspace": "x/data/workspace",
    "/data/workspace2": "/data/workspace2",
}


@given(st.text(" '\"$`\\é*;a", max_size=6), st.lists(st.sampled_from(sorted(WORDS)), min_size=1, max_size=4))
def test_paths_in_a_command_reach_the_shell_whole_whatever_the_home_is_called(name, words):
    command = nest_at(f"/h{name}").translate("printf '%s\\n' " + " ".join(words))
    printed = subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [WORDS[word].replace("HOME", f"/h{name}") for word in words]
