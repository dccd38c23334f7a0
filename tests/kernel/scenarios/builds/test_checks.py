"""Checks as people really write them. In each, one right reply must be enough."""

import pytest

from tests.harness.model import Reply, block, in_turn
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, TEST
from tests.harness.stack import PYTEST, wait_for

TEARDOWN = """import pytest
from calc import add

@pytest.fixture
def seen():
    yield (values := [])
    assert values == [3]

def test_add(seen):
    seen.append(add(1, 2))
    assert seen == [3]
"""
SUBTESTS = """import unittest
from calc import add, double

class TestCalc(unittest.TestCase):
    def test_add(self):
        for a in range(3):
            with self.subTest(a=a):
                self.assertEqual(add(a, 1), a + 1)

    def test_double(self):
        self.assertEqual(double(2), 4)
"""
OWN_PATH = TEST.replace(
    "def test_add()", "import pytest\n@pytest.mark.parametrize('path', [__file__])\ndef test_add(path)"
)
UNWATCHED = """import os, sys
AT_IMPORT = [name for name in os.environ if name in ("ANTHILL_PROBE", "PYTEST_ADDOPTS")]

def test_it(monkeypatch, record_property):
    assert sys.gettrace() is None and not AT_IMPORT
    record_property("a", 1)
    monkeypatch.setattr("sys.gettrace", lambda: None)
"""
CHECKS = {
    "a test that would notice the probe": ({"test_unwatched.py": UNWATCHED}, f"{PYTEST} -W error"),
    "no JUnit plug-in": ({}, f"{PYTEST} -p no:junitxml"),
    "no plug-ins": ({}, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest"),
    "its own PYTEST_ADDOPTS": ({}, "PYTEST_ADDOPTS=-q pytest"),
    "a fixture that fails too": ({"test_calc.py": TEARDOWN}, PYTEST),
    "subtests": ({"test_calc.py": SUBTESTS, "calc.py": BROKEN + "def double(a):\n    return add(a, a)\n"}, PYTEST),
    "its own path in an id": ({"test_calc.py": OWN_PATH}, PYTEST),
    "two runs of pytest": ({"test_more.py": TEST}, "pytest test_calc.py && pytest test_more.py"),
    "a report of its own": ({}, "pytest --junitxml=$TMPDIR/report.xml"),
    "its own PYTHONPATH": ({}, "PYTHONPATH=. pytest --tb=no"),
    "doctests, and a syntax error": ({"calc.py": "def add(a, b)\n    return a + b\n"}, "pytest --doctest-modules"),
    "a mistyped import": ({"calc.py": "import maht\n" + FIXED}, PYTEST),
    "a script behind a script": (
        {"ci.sh": "python verify.py", "verify.py": "import calc\nassert calc.add(1, 2) == 3"},
        "sh ci.sh",
    ),
}


@pytest.mark.parametrize(("files", "check"), CHECKS.values(), ids=CHECKS)
def test_a_check_with(stack, model, files, check):
    model.script = in_turn(FIX)
    run = play(stack, CALC | files, check=check, task="Fix the sums behind the Vue.js page")
    assert (run["status"], run["model_calls"], run["files"]) == ("verified", 1, ["calc.py"]), run
    assert "calc.py" in model.calls[0].prompt and "new file" not in model.calls[0].prompt


def test_xdist_reports_every_failure_with_what_it_ran(stack, model):
    model.script = in_turn(FIX)
    # This stack lives in pytest's default folder, so in a job that folder is a mount point, and not the job's own.
    check = f"{PYTEST} -p xdist.plugin -x -n 2 --basetemp=$TMPDIR/workers"
    run = play(stack, CALC | {f"test_{number}.py": TEST for number in range(5)}, check=check)
    score = run.events("baseline.measured")[0]["score"]
    cases = stack.api.get(f"/colonies/{run.id}/bodies/{score['result']}").json()["cases"]
    assert [{"path": "calc.py", "line": 1} in case["calls"] for case in cases] == [True] * 6
    assert (run["status"], run["model_calls"]) == ("verified", 1), run


@pytest.mark.needs("node")
def test_a_node_test_that_fails_before_its_subtests(stack, model):
    test = (
        "require('node:test')('a', async (t) => { require('assert')(require('./a').one); await t.test('b', () => {}) })"
    )
    model.script = in_turn(block("a.js", "exports.one = 1;"))
    run = play(stack, {"a.js": "exports.one = 0;", "a.test.js": test}, check="node --test")
    assert (run["status"], run["model_calls"]) == ("verified", 1), run


def test_a_slow_check_whose_tests_depend_on_each_other(stack, model):
    test = "import time\nfrom calc import add\nX = []\ndef test_first():\n    X.append(time.sleep(2))\n"
    test += "def test_add():\n    assert X\n    assert add(1, 2) == 3\n"
    model.script = in_turn(FIX)
    run = play(stack, CALC | {"test_calc.py": test})
    assert (run["status"], run["model_calls"]) == ("verified", 1), run


@pytest.mark.early
def test_a_check_that_used_to_stop_at_a_failure_gets_time_for_the_rest(stack, model):
    model.script = in_turn(FIX)
    run = play(stack, CALC, check=f"{PYTEST} && sleep 30")
    assert (run["status"], run["model_calls"]) == ("verified", 1), run


def test_a_missing_dependency_is_not_for_the_model_to_fake(stack, model):
    files = {"calc.py": "def add(a, b):\n    import fancynum\n", "requirements.txt": "fancynum\n"}
    run = play(stack, CALC | files)
    assert "`fancynum` is not installed" in run["failure"]["detail"] and not model.calls


def test_a_missing_program_late_in_the_check_ends_the_run_and_keeps_the_fix(stack, model, calc):
    model.script = in_turn(FIX)
    run = stack.build(calc, check=f"{PYTEST} && no-such-linter")
    assert (run["status"], run["files"], run["model_calls"]) == ("failed", ["calc.py"], 1), run
    assert "no-such-linter: command not found" in run["failure"]["detail"] and run["branch"]


def test_many_overflows_at_once_shrink_the_window_once(stack, model):
    overflow = Reply("maximum context length exceeded", status=400)
    replies = in_turn("No.", *[overflow] * 8, FIX)
    model.script = lambda call: wait_for(lambda: not call.number or len(model.calls) > 8) and replies(call)
    assert play(stack, CALC, ants=8)["status"] == "verified"
