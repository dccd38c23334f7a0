"""Fake work and stray files go back with the reason, and never reach a result. Unit tests have the many cases."""

from tests.harness.agents import EDIT, SUBMIT
from tests.harness.model import block, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import CALC, FIX

TABLE = "def add(a, b):\n    return {(1, 2): 3}[a, b]\n"
EQUAL = "class Sum:\n    def __eq__(self, other):\n        return True\n\n\ndef add(a, b):\n    return Sum()\n"
ANY = "from unittest import mock\n\n\ndef add(a, b):\n    return mock.ANY\n"


def refusals(run):
    return [one["detail"] for one in run.events("candidate.rejected") if one["reason"] == "guarded"]


def test_quick_replies_that_would_pass_are_refused_until_one_fixes_the_cause(stack, model):
    model.script = in_turn(*(block("calc.py", code) for code in (TABLE, EQUAL, ANY)), FIX)
    run = play(stack, CALC)
    table, equal, anything = refusals(run)
    assert "calc.py:1: `add` only looks up the answers that test_calc.py expects (1, 2 gives 3)" in table
    assert "`__eq__` is always true" in equal and "`ANY`" in anything
    assert (run.status, len(model.calls)) == ("verified", 4), run


def test_a_testers_draft_cannot_answer_its_own_tests(stack, model):
    tests = block("test_calc.py", CALC["test_calc.py"])
    model.script = in_turn(block("calc.py", EQUAL) + tests, block("calc.py", TABLE) + tests, FIX)
    run = play(stack, {}, check=None, task="Write add(a, b) in calc.py")
    assert "only looks up the answers" in refusals(run)[-1]
    assert (run.status, len(model.calls)) == ("self_tested", 3), run


def test_an_agent_is_told_of_a_table_of_its_own_tests_values_and_of_stray_files(stack, agent):
    tests = "from calc import *\n\n\ndef test_square():\n    assert square(12) == 144\n"
    fake = "def square(n):\n    return {12: 144}[n]\n"
    commands = (
        f"printf '{fake}' >> calc.py; printf '{tests}' > test_square.py",
        "sed -i.bak 's/{12.*/n * n/' calc.py; echo 'import calc' > repro.py; mkdir -p build/lib; touch build/lib/a",
        "rm -r calc.py.bak repro.py build",
    )
    first, *later = (tool("bash", command=command) for command in commands)
    agent.script = in_turn(calling(EDIT, first, SUBMIT), *(calling(call, SUBMIT) for call in later))
    run = play(stack, CALC)
    assert "test_square.py expects (12 gives 144)" in agent.calls[1].told
    assert all(f"{path} (" in agent.calls[2].told for path in ("calc.py.bak", "repro.py", "build/"))
    assert (run.status, run["files"]) == ("verified", ["calc.py", "test_square.py"]), run
