"""With no check given, a run finds the project's own, says which, and counts it as the user's."""

import json
import subprocess
import sys

import pytest

from tests.harness.agents import FIX_AND_SUBMIT, SUBMIT
from tests.harness.model import block, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX, FIXED
from tests.harness.stack import repository, write

PASSWORD = "k3Jq9xWz7Lm2Pv8R"
UNITTEST = """\
import unittest
import calc, only_in_the_venv

class Add(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(1, 2), 3)
"""


def test_the_goal_is_all_that_a_user_types(stack, model, tmp_path):
    """The project's environment is not active, has no pytest, and PATH has one."""
    files = {".gitignore": ".venv/\n", "calc.py": BROKEN, "test_calc.py": UNITTEST}
    repo = repository(tmp_path / "calc", files | {"AGENTS.md": "Run all the tests with `no-such-tool pytest`.\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo / ".venv"], check=True)
    write(next(repo.glob(".venv/lib/*/site-packages")), {"only_in_the_venv.py": ""})
    model.script = in_turn(FIX)
    run = stack.command("run", "Fix add", "--repo", ".", cwd=repo, VIRTUAL_ENV="")
    assert run.exit_code == 0 and "verified" in run.stdout, run
    assert "Check: `python -m unittest`, found in the test files. Passed over `no-such-tool pytest`" in run.stderr, run
    assert "Check    python -m unittest (from the test files)" in run.stdout


def test_a_found_check_is_guarded_and_logged_like_the_users(stack, model):
    files = {
        "calc.py": BROKEN,
        "test.sh": f'test "${{#API_TOKEN}}" = {len(PASSWORD)} && python -c "import calc; assert calc.add(1, 2) == 3"\n',
        "AGENTS.md": f"```sh\n# Run the tests\nAPI_TOKEN={PASSWORD} sh test.sh\n```\n",
    }
    model.script = in_turn(block("test.sh", "true\n"), FIX)
    run = play(stack, files, check=None, team="auto", selection={"include": ["AGENTS.md"]})
    assert (run.status, run["files"], run["check_source"]) == ("verified", ["calc.py"], "AGENTS.md"), run
    assert run["check"] == "API_TOKEN=[hidden-password] sh test.sh" and PASSWORD not in json.dumps(run.log)
    assert ["no check" in team["reason"].lower() for team in run.events("team.formed")] == [True, False]


def test_if_none_can_run_it_ends_before_any_call_and_says_what_was_tried(stack, model):
    files = {"calc.c": "", "tests/calc_test.c": "", "run_tests.sh": "no-such-cc calc.c\n", "test.sh": "nor-this\n"}
    run = play(stack, files, check=None)
    assert (run["failure"]["code"], model.calls) == ("CHECK_CANNOT_RUN", []), run
    assert all(words in run["summary"] for words in ("`sh run_tests.sh`", "no-such-cc", "`sh test.sh`", "nor-this"))


OFFLINE = "import socket\ndef test_cache(): socket.create_connection(('127.0.0.1', 6379))\n"
MANY = "import pytest\n@pytest.mark.parametrize('n', range(10))\ndef test_many(n): pass\n"


@pytest.mark.parametrize(("goal", "status"), [("Fix add", "needs_review"), ("Fix the cache", "failed")])
def test_a_test_that_needs_a_server_ends_only_a_goal_that_is_about_it(stack, agent, goal, status):
    agent.script = in_turn(FIX_AND_SUBMIT)
    run = play(stack, CALC | {"test_cache.py": OFFLINE, "test_many.py": MANY}, task=goal, check=None)
    assert (run.status, "cannot reach" in run["summary"]) == (status, status == "failed"), run


def test_a_linter_that_the_goal_names_joins_the_check(stack, agent):
    files = CALC | {"calc.py": f"import os\n{FIXED}", "ruff.toml": "lint.select = ['F']\n"}
    agent.script = in_turn(calling(tool("edit", path="calc.py", old_string="import os\n", new_string=""), SUBMIT))
    run = play(stack, files, task="Fix ruff's errors", check=None)
    assert (run.status, run["check"], run["passing"]) == ("verified", "pytest -q && ruff check .", 2), run


@pytest.mark.parametrize(("goal", "calls"), [("Fix the syntax of pyproject.toml", 1), ("Fix add", 0)])
def test_a_broken_manifest_is_work_if_the_goal_names_it(stack, agent, goal, calls):
    agent.script = in_turn(
        calling(tool("edit", path="pyproject.toml", old_string="'calc", new_string="'calc'"), SUBMIT)
    )
    run = play(stack, CALC | {"calc.py": FIXED, "pyproject.toml": "[project]\nname = 'calc\n"}, task=goal, check=None)
    assert (len(agent.calls), run["files"]) == (calls, ["pyproject.toml"] * calls), run
    assert (run.status == "failed") == (not calls)
