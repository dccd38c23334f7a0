"""On a slow suite, a candidate is tried on the tests that it can affect, and the whole check runs before a merge."""

from tests.harness.model import block, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST

SLOW = {"test_slow.py": "import time\n\ndef test_slow():\n    time.sleep(2)\n"}
NEAR = {"test_zero.py": "from calc import add\n\ndef test_zero():\n    assert add(7, 0) == 7\n"}
FAR = {"test_far.py": "import calc\n\ndef test_far():\n    assert vars(calc)['dda'[::-1]](9, 0) == 9\n"}


def tried(stack, run):
    for rejected in stack.events(run, "candidate.rejected"):
        result = stack.api.get(f"/colonies/{run['colony_id']}/bodies/{rejected['result']}").json()
        yield rejected["detail"], sorted(case["id"].partition("::")[2] for case in result["cases"])


def test_a_near_test_is_run_at_once_and_a_far_one_before_the_merge(stack, model):
    wrong = ("return 0 if b else a", "return a + b if b else 0", "return a + b if a != 9 else 0")
    model.script = in_turn(*(block("calc.py", f"def add(a, b):\n    {body}") for body in wrong), FIX)
    run = play(stack, CALC | SLOW | NEAR | FAR, check=f"{PYTEST} -x")
    assert (run["status"], run["passing"]) == ("verified", 4), run
    assert [*tried(stack, run)] == [
        ("its tests still fail", ["test_add", "test_zero"]),
        ("it broke test_zero.py::test_zero", ["test_add", "test_zero"]),
        ("it broke test_far.py::test_far", ["test_add", "test_far", "test_slow", "test_zero"]),
    ]


def test_a_near_test_that_needs_an_earlier_one_is_not_held_against_the_fix(stack, model):
    first = "import os, time\n\ndef test_first():\n    os.environ['READY'] = str(time.sleep(2))\n"
    second = "import os\nfrom calc import add\n\ndef test_second():\n    assert os.environ['READY']\n"
    model.script = in_turn(FIX)
    run = play(stack, CALC | {"test_1.py": first, "test_2.py": second})
    assert (run["status"], run["model_calls"], run["flaky"]) == ("verified", 1, []), run


def test_a_failure_after_the_probe_has_stopped_tracing_is_still_traced(stack, model):
    busy = "import time, pytest\n\n@pytest.mark.parametrize('n', range(70))\ndef test_busy(n):\n"
    busy += "    time.sleep(0.03)\n    for _ in range(80_000):\n        abs(n)\n"
    model.script = in_turn(FIX)
    run = play(stack, CALC | {"test_busy.py": busy})
    first = run.events("baseline.measured")[0]["score"]["result"]
    last = stack.api.get(f"/colonies/{run.id}/bodies/{first}").json()["cases"][-1]
    assert (run["status"], last["calls"][-1]) == ("verified", {"path": "calc.py", "line": 1}), run
