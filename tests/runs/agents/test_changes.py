"""Whatever an agent does to the program reaches the user, and a goal with no failing test is proved by new ones."""

import os
import subprocess

import pytest

from tests.harness.agents import EDIT, SUBMIT
from tests.harness.model import by_step, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import CALC, FIXED, TEST
from tests.harness.stack import git, repository, write

FILES = CALC | {"old.txt": "Goes.\n", "notes.txt": "Moves.\n", "run.sh": "true\n"}
CHANGES = (
    "rm old.txt; mkdir docs; mv notes.txt 'docs/é n.txt'; chmod +x run.sh; ln -s run.sh start; "
    r"printf '\0\1' > logo.bin; printf '\n\ndef test_zero():\n    assert add(0, 0) == 0\n' >> test_calc.py"
)
MUL = tool("write", path="calc.py", content=f"{FIXED}\n\ndef mul(a, b):\n    return a * b\n")
IMPORTS_MUL = TEST.replace("import add", "import add, mul")


def new_test(assertion, path="test_mul.py"):
    return tool("write", path=path, content=f"import calc\n\n\ndef test_mul():\n    assert {assertion}\n")


@pytest.mark.parametrize("make", [repository, write], ids=["branch", "patch"])
def test_every_kind_of_change_reaches_the_users_folder(stack, agent, tmp_path, make):
    agent.script = in_turn(calling(EDIT, tool("bash", command=CHANGES), SUBMIT))
    run = stack.build(folder := make(tmp_path / "project", FILES))
    assert (run.exit_code, run["status"], run["passing"]) == (0, "verified", 2), run
    assert {change["path"]: change.get("kind", "change") for change in run["diff_stat"]} == {
        "calc.py": "change",
        "test_calc.py": "change",
        "old.txt": "delete",
        "docs/é n.txt": "rename",
        "run.sh": "mode",
        "start": "link",
        "logo.bin": "binary",
    }
    subprocess.run(run["next"], shell=True, check=True, capture_output=True)
    assert not (folder / "old.txt").exists() and not (folder / "notes.txt").exists()
    assert ((folder / "docs/é n.txt").read_text(), (folder / "logo.bin").read_bytes()) == ("Moves.\n", b"\0\1")
    assert os.access(folder / "run.sh", os.X_OK) and str((folder / "start").readlink()) == "run.sh"
    assert "test_zero" in (folder / "test_calc.py").read_text()
    if make is repository:
        assert git(folder, "log", "-1", "--format=%s") == "Add, as the name says\n"


def test_a_goal_is_self_tested_only_by_tests_that_tell_the_new_code_from_the_old(stack, agent):
    steps = {
        (MUL,): "no new test, so",
        (new_test("calc.add(1, 1) == 2"),): "no new test fails on the old code",
        (new_test("calc.mul(2, 3) == 5"),): "do not all pass: test_mul.py::test_mul",
        (new_test("calc.mul(2, 3) == 6"), tool("bash", command="sed -i 's/a + b/0/' calc.py")): "broke test_calc.py",
    }
    agent.script = in_turn(*(calling(*calls, SUBMIT) for calls in [*steps, (MUL,)]))
    run = play(stack, {"calc.py": FIXED, "test_calc.py": TEST}, task="Add mul")
    assert (run.status, run["passing"], run["files"]) == ("self_tested", 2, ["calc.py", "test_mul.py"]), run
    for expected, call in zip(steps.values(), agent.calls[1:], strict=True):
        assert expected in call.told
    assert run["evidence"]["proving"] == run["evidence"]["new_tests"] == ["test_mul.py::test_mul"]


def test_the_users_tests_prove_nothing_by_failing_to_load_on_the_old_code(stack, agent):
    more = {"": "no new test, so", "# Soon.\n": "no new test fails on the old code"}
    texts = [IMPORTS_MUL + text for text in (*more, "def test_mul():\n    assert mul(2, 3) == 6\n")]
    agent.script = in_turn(*(calling(MUL, tool("write", path="test_calc.py", content=text), SUBMIT) for text in texts))
    run = play(stack, {"calc.py": FIXED, "test_calc.py": TEST}, task="Add mul")
    for expected, rejected in zip(more.values(), run.events("candidate.rejected"), strict=True):
        assert expected in rejected["detail"]
    assert (run.status, run.events("candidate.passed")[0]["fixed"]) == ("self_tested", 1), run


def test_with_no_check_the_users_failing_test_shows_the_fix(stack, agent):
    agent.script = in_turn(calling(EDIT, SUBMIT))
    run = play(stack, CALC, task="Fix the failing test", check=None)
    assert (run.status, run["files"]) == ("verified", ["calc.py"]), run
    assert run["summary"].split("\n")[1:] == ["Now pass: test_calc.py::test_add"]


@pytest.mark.parametrize(
    ("files", "check"),
    [({}, None), ({"calc.py": FIXED, "check.py": "import calc\nassert calc.add(1, 2) == 3\n"}, "python check.py")],
    ids=["a new project", "a check that finds no new test"],
)
def test_new_tests_are_run_even_if_the_users_check_would_not(stack, agent, files, check):
    agent.script = in_turn(calling(MUL, new_test("calc.mul(2, 3) == 6", "tests/test_mul.py"), SUBMIT))
    run = play(stack, files, task="Add mul, in Python", check=check)
    assert (run.status, run["evidence"]["proving"]) == ("self_tested", ["tests/test_mul.py::test_mul"]), run


def test_an_agent_writes_a_program_from_nothing(stack, agent):
    test = "from slugify import slugify\n\n\ndef test_slug():\n    assert slugify('A b') == 'a-b'\n"
    code = "def slugify(title):\n    return '-'.join(title.lower().split())\n"
    files = tool("write", path="slugify.py", content=code), tool("write", path="test_slugify.py", content=test)
    agent.script = by_step(calling(*files, SUBMIT))
    run = play(stack, {}, task="Write slugify.py, which turns a title into a URL slug", check=None)
    assert (run.status, run["mode"], run["files"]) == ("self_tested", "agent", ["slugify.py", "test_slugify.py"]), run
