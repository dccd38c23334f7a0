"""Goals with no failing check."""

from pathlib import Path

import pytest

from tests.harness.model import block, in_turn
from tests.harness.play import play
from tests.harness.projects import FIX, FIXED, TEST
from tests.harness.stack import git, repository

GOAL = "Write calc.py with a function that adds two numbers"
STUB = block("calc.py", "def add(a, b):\n    pass")
TESTS = block("test_calc.py", TEST)


def from_nothing(stack, tmp_path, goal=GOAL):
    return stack.build(None, "--ants", "1", check=None, goal=goal, cwd=tmp_path)


def test_building_from_nothing_ends_self_tested_in_a_new_repository(stack, model, tmp_path):
    model.script = in_turn(STUB + TESTS, FIX)
    run = from_nothing(stack, tmp_path)
    assert (run.exit_code, run["status"], run["model_calls"]) == (0, "self_tested", 2), run
    folder = Path(run["path"])
    assert folder.parent == tmp_path and (folder / "calc.py").read_text() == FIXED
    assert run["files"] == ["calc.py", "test_calc.py"]
    assert "NotImplementedError" in model.calls[1].prompt


def test_code_that_the_tester_wrote_unasked_is_tried_at_no_cost_but_only_after_the_stubs(stack, model):
    model.script = in_turn(FIX, f"```python\n{TEST.replace('from calc import add', '')}```")
    run = play(stack, {}, task=GOAL, check=None)
    assert (run["status"], run["model_calls"]) == ("self_tested", 2), run
    assert "a + b" not in model.calls[1].prompt
    assert [merge["score"]["failing"] for merge in stack.events(run, "merged")] == [["test_calc.py::test_add"], []]


@pytest.mark.parametrize("body", ["assert True", "assert undefined == 1"])
def test_tests_that_cannot_fail_or_cannot_pass_are_refused(stack, model, body):
    model.script = in_turn(FIX + block("test_calc.py", f"def test_add():\n    {body}"))
    run = play(stack, {}, task=GOAL, check=None, max_rounds=2)
    assert (run["status"], run["files"]) == ("budget_exhausted", []), run


def test_a_program_that_crashes_at_launch_is_not_done(stack, model):
    main = "\n\nif __name__ == '__main__':\n    print(add({}))"
    model.script = in_turn(
        block("calc.py", FIXED + main.format("1")) + TESTS, block("calc.py", FIXED + main.format("1, 2"))
    )
    run = play(stack, {}, task=GOAL, check=None)
    assert (run["status"], run["model_calls"]) == ("self_tested", 2), run
    assert "missing 1 required positional argument" in model.calls[1].prompt


def test_wrong_tests_are_revised_in_the_log_but_cannot_be_emptied(stack, model, tmp_path):
    revisions = iter([block("test_calc.py", "def test_add():\n    pass"), TESTS])
    first = FIX + TESTS.replace("== 3", "== 4")
    model.script = lambda call: next(revisions) if "may be wrong" in call.prompt else FIX if call.number else first
    run = from_nothing(stack, tmp_path)
    assert (run["status"], len(stack.events(run, "tests.revised"))) == ("self_tested", 1), run
    assert (Path(run["path"]) / "test_calc.py").read_text() == TEST


def test_a_feature_for_a_project_whose_check_passes_is_never_verified(stack, model, tmp_path):
    repo = repository(tmp_path, {"calc.py": FIXED, "tests/test_calc.py": TEST})
    test = "from calc import double\n\n\ndef test_double():\n    assert double(2) == 4"
    double = block("calc.py", "def double(a):\n    return add(a, a)")
    model.script = in_turn(
        double + block("tests/test_calc.py", TEST.replace("== 3", "> 0") + test),
        double + block("tests/test_double.py", test),
    )
    run = stack.build(repo, "--ants", "1", goal="Add double", check="python -m pytest -q tests/test_calc.py")
    assert (run["status"], run["passing"]) == ("self_tested", 2), run
    assert git(repo, "show", f"{run['branch']}:tests/test_calc.py") == TEST


def test_a_check_for_tests_that_do_not_exist_yet(stack, model, tmp_path):
    model.script = in_turn(f"{FIX}```python\n{TEST}```")
    run = stack.build(None, check="pytest tests/", goal=GOAL, cwd=tmp_path)
    assert run["status"] == "self_tested" and "tests/test_calc.py" in run["files"], run


def test_a_passing_check_with_only_an_exit_code_may_fail_on_the_stubs(stack, model, tmp_path):
    case = "import calc, unittest\nclass Test(unittest.TestCase):\n    def test(self):\n        assert calc.{}(2, 2) == 4\n"
    repo = repository(tmp_path, {"calc.py": FIXED, "test_calc.py": case.format("add")})
    model.script = in_turn(
        block("calc.py", "def mul(a, b):\n    return a * b") + block("test_mul.py", case.format("mul"))
    )
    run = stack.build(repo, goal="Add mul", check="python -m unittest")
    assert (run["status"], run["model_calls"]) == ("self_tested", 1), run


@pytest.mark.needs("node")
def test_from_nothing_in_javascript(stack, model, tmp_path):
    test = (
        "const { add } = require('./app');\nrequire('node:test')('adds', () => require('assert').equal(add(1, 2), 3));"
    )
    code = "function add(a, b) {\n  return a + b;\n}\nmodule.exports = { add };"
    model.script = in_turn(block("app.js", code) + block("app.test.js", test))
    run = from_nothing(stack, tmp_path, goal="Add numbers, in JavaScript")
    assert (run["status"], run["passing"]) == ("self_tested", 1), run


@pytest.mark.needs("go")
def test_from_nothing_in_go(stack, model, tmp_path):
    code = 'package main\n\nimport "fmt"\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n\nfunc main() {\n\tfmt.Println(Add(1, 2))\n}'
    test = (
        'package main\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}'
    )
    model.script = in_turn(block("app.go", code) + block("app_test.go", test))
    run = from_nothing(stack, tmp_path, goal="A Go program that adds numbers")
    assert (run["status"], run["passing"]) == ("self_tested", 2), run


@pytest.mark.early
def test_tests_that_run_out_of_time_get_more_when_they_come_again(stack, model):
    slow = block("test_calc.py", f"import time\ntime.sleep(17)\n{TEST}")  # the limit is 15 s, and then 30
    model.script = lambda call: FIX if "NotImplementedError" in call.prompt else STUB + slow
    run = play(stack, {}, task=GOAL, check=None, max_rounds=6)
    assert (run["status"], run.events("candidate.rejected")[0]["reason"]) == ("self_tested", "limit"), run
