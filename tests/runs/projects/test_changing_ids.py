"""Tests whose ids differ from run to run, or follow the program's own data."""

import pytest

from tests.harness.model import block, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX

VOLATILE = """import time, uuid
import pytest
from calc import add

@pytest.mark.parametrize("text", [str(uuid.uuid4()), time.time(), "fixed"])
def test_passes(text):
    assert text

@pytest.mark.parametrize("now", [time.time_ns()])
def test_fails(now):
    assert add(now, 1) > now
"""
FORMATS = """import pytest
from formats import FORMATS

@pytest.mark.parametrize("name", FORMATS)
def test_is_lower_case(name):
    assert name.islower()
"""
SLOW = "import time\n\ndef test_slow():\n    time.sleep(2)\n"


@pytest.mark.parametrize("more", [{}, {"test_slow.py": SLOW}], ids=["run whole", "narrowed"])
def test_a_time_or_a_uuid_in_an_id(stack, model, more):
    model.script = in_turn(FIX)
    run = play(stack, CALC | {"test_calc.py": VOLATILE} | more)
    assert (run["status"], run["model_calls"], run["passing"], run["flaky"]) == ("verified", 1, 4 + len(more), []), run


def test_a_row_of_the_programs_data_may_be_mended_and_not_dropped(stack, model):
    replies = ['FORMATS = ["png", "gif"]', 'FORMATS = ["png", "jpeg"]', 'FORMATS = ["png", "gif", "jpeg"]']
    model.script = in_turn(*(block("formats.py", reply) for reply in replies))
    run = play(stack, {"formats.py": 'FORMATS = ["png", "gif", "JPG"]\n', "test_formats.py": FORMATS})
    assert (run["status"], run["model_calls"], run["passing"]) == ("verified", 3, 3), run


@pytest.mark.needs("node")
def test_a_title_that_holds_the_time(stack, model):
    test = "require('node:test')(`is one at ${new Date().toISOString()}`, () => require('assert')(require('./a').one));"
    model.script = in_turn(block("a.js", "exports.one = 1;"))
    run = play(stack, {"a.js": "exports.one = 0;", "a.test.js": test}, check="node --test")
    assert (run["status"], run["model_calls"]) == ("verified", 1), run
