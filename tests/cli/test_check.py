"""`anthill check`, as a user runs it."""

import json
import os
import signal
import socket

import psutil
import pytest

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult
from anthill.selection.wire import LeftOut
from anthill_cli.check.causes import Surroundings
from anthill_cli.check.comparison import differences
from tests.harness.play import tar
from tests.harness.stack import PYTEST, repository, wait_for, write

TESTS = """\
import os, pathlib, socket, uuid
import pytest

@pytest.mark.parametrize("name", [str(uuid.uuid4())])
def test_new_id(name): pass
def test_broken_on_both(): assert False
def test_variable(): os.environ["SHOP_REGION"]
def test_secret(): pathlib.Path("prod.env").read_text()
def test_service(): socket.create_connection(("127.0.0.1", %d)).close()
def test_escapes(): assert "SHOP_REGION" in os.environ, "\\x1b]0;title\\x07"
"""


def colonies(stack):
    return stack.api.get("/colonies").json()["total"]


def workspaces(stack):
    return sorted(stack.home.glob("colonies/*"))


def test_each_difference_is_listed_with_its_cause_and_nothing_is_left(stack, model, tmp_path):
    before = colonies(stack), workspaces(stack)
    with socket.create_server(("127.0.0.1", 0)) as server:
        repo = repository(tmp_path / "my café", {"test_shop.py": TESTS % server.getsockname()[1]})
        run = stack.command("check", "--check", PYTEST, cwd=write(repo, {"prod.env": "A=1"}), SHOP_REGION="eu")
    assert run.stdout.count(" inside, ") == 4, run
    listed = {part.partition(": failed inside, passed outside")[0].strip(): part for part in run.stdout.split("\n\n")}
    assert "Begin the check with SHOP_REGION=VALUE" in listed["test_shop.py::test_variable"], run
    assert "give --include prod.env" in listed["test_shop.py::test_secret"]
    assert "Name the service in anthill.yaml" in listed["test_shop.py::test_service"]
    assert "title" in listed["test_shop.py::test_escapes"] and not {"\x1b", "\x07"} & {*run.stdout}
    assert all(text in run.stdout for text in ("1 passed, 5 failed", "5 passed, 1 failed"))
    assert (run.exit_code, model.calls, (colonies(stack), workspaces(stack))) == (1, [], before)


def test_a_command_from_the_project_runs_outside_only_if_the_user_says_so(stack, tmp_path):
    repo = repository(tmp_path / "repo", {"anthill.yaml": "check: echo >>ran\n", ".gitignore": "ran\n"})

    def check(*flags):
        (repo / "ran").unlink(missing_ok=True)
        run = stack.command("check", "--repo", repo, "--json", *flags)
        assert run.exit_code == 0, run
        return run["status"], (repo / "ran").exists()

    assert check() == ("started", False)
    assert check("--outside") == ("same", True)
    assert "echo >>ran" in stack.command("trust", "--check", cwd=repo).stderr
    assert check() == ("same", True)
    assert check("--check", "echo >>ran", "--no-outside") == ("started", False)
    write(repo, {"anthill.yaml": "check: touch ran\n"})
    assert check() == ("started", False)


def test_it_needs_no_model_and_a_guessed_command_stays_inside(idle, calc):
    del idle.environment["OPENAI_BASE_URL"], idle.environment["OPENAI_API_KEY"]
    run = idle.command("check", "--json", cwd=calc)
    assert (run.exit_code, run["status"], run["outside"]) == (0, "started", None), run
    assert [failing["test"] for failing in run["failing"]] == ["test_calc.py::test_add"]
    assert not (calc / "__pycache__").exists() and not idle.processes()


def test_a_check_that_cannot_start_fails(stack, calc):
    run = stack.command("check", "--check", "no-such-runner", "--json", cwd=calc)
    assert (run.exit_code, run["status"], run["failure"]["code"]) == (1, "failed", "CHECK_CANNOT_RUN"), run
    assert (run["inside"]["exit_code"], run["outside"]["exit_code"]) == (127, 127)


@pytest.mark.parametrize("side", ["inside", "outside"])
def test_ctrl_c_ends_the_check_and_leaves_no_colony(stack, calc, side):
    before, sleep = (colonies(stack), workspaces(stack)), ["sleep", f"500.{os.getpid()}"]

    def sleepers():
        return [process for process in psutil.process_iter(["cmdline"]) if process.info["cmdline"] == sleep]

    command = f'test "${{SIDE:-inside}}" != {side} || {" ".join(sleep)}'
    process = stack.spawn("check", "--check", command, "--json", cwd=calc, SIDE="outside")
    wait_for(sleepers)
    process.send_signal(signal.SIGINT)
    run = stack.finish(process)
    assert (run.exit_code, run["failure"]["code"]) == (1, "INTERRUPTED"), run
    wait_for(lambda: not sleepers() and (colonies(stack), workspaces(stack)) == before)


def test_the_route_takes_a_key_and_refuses_a_form_of_another_shape(stack):
    key = stack.api.post("/keys", json={"name": "checks", "role": "operate", "owner": "checks"}).json()["key"]
    source = ("source", tar({"a.txt": "a", ".env": "A=1"}))

    def request(**fields):
        return "request", (None, json.dumps(fields))

    with stack.client("kernel", key) as api:
        checked = api.post("/api/v1/checks", files=[request(check="cat a.txt"), source]).json()
        assert (checked["result"]["output"], checked["files"]) == ("a", ["a.txt"]), checked
        assert [one["path"] for one in checked["left_out"]] == [".env"]
        for status, form in (
            (403, [request(toolchain={"variables": {}, "readable": ["/"]}), source]),
            (422, [request(task="Fix it"), source]),
            (422, [request()]),
            (422, [source, request()]),
            (422, [request(), source, source]),
            (422, [request(), ("source", b"no archive")]),
        ):
            assert api.post("/api/v1/checks", files=form).status_code == status, form
        assert api.get("/api/v1/colonies").json()["total"] == 0


def result(exit_code=0, limit=None, **statuses):
    cases = [Case(id=f"t.py::{name}", status=status) for name, status in statuses.items()]
    return CheckResult(exit_code=exit_code, limit=limit, seconds=0, output="", cases=cases)


@pytest.mark.parametrize(
    ("inside", "outside", "expected"),
    [
        (result(1, a="failed"), result(2, a="failed"), []),
        (result(a="skipped"), result(a="passed"), [("t.py::a", "skipped", "passed")]),
        (result(a="passed"), result(b="passed"), [("t.py::a", "passed", "missing"), ("t.py::b", "missing", "passed")]),
        (result(1, a="passed"), result(a="passed"), [(WHOLE_CHECK, "failed", "passed")]),
        (result(1, a="failed"), result(-9, "time", a="failed"), [(WHOLE_CHECK, "failed", "failed")]),
    ],
)
def test_what_counts_as_a_difference(inside, outside, expected):
    assert [(one.test, one.inside, one.outside) for one in differences(inside, outside, str)] == expected


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("FileNotFoundError: [Errno 2] No such file or directory: 'data/my cities.db'", "my cities.db is ignored"),
        ("open ../shared.json: no such file or directory", "../shared.json is outside the project"),
        ("Error: getaddrinfo EAI_AGAIN example.com", "no network"),
        ("ModuleNotFoundError: No module named 'yaml'", "yaml is not installed"),
        ("bash: line 1: git: command not found", "does not have /"),
        ("test_a.py:3: in test_a\nNo such file or directory: 'nowhere.txt'", None),
        ("assert os.environ['TZ'] == HOME", None),
        ("node_modules/chai/index.js:3 expected .env.example to be .envrc", None),
    ],
)
def test_likely_causes(tmp_path, message, cause):
    write(tmp_path, {"project/data/my cities.db": "", "project/test_a.py": "", "shared.json": ""})
    left_out = [
        LeftOut(path="node_modules/", kind="dependencies", reason=""),
        LeftOut(path=".env", kind="secret", reason=""),
    ]
    environment = {"PATH": os.environ["PATH"], "TZ": "UTC", "HOME": "/home/me"}
    found = Surroundings(tmp_path / "project", environment, ["TZ"], ["test_a.py"], left_out).likely_cause(message)
    assert cause in found if cause else found is None
