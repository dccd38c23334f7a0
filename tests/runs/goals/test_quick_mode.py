"""Everyday goals in quick mode: each is met, or the run says what is not, and soon."""

import pytest

from tests.harness.model import block, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, TEST
from tests.harness.stack import PYTEST, git, repository

CLI = """import argparse

from todo.words import clip


def main(argv):
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("put").add_argument("--owner")
    commands.add_parser("show")
    return clip(str(vars(parser.parse_args(argv))), 80)
"""
WORDS = 'def clip(text, most):\n    return text if len(text) <= most else text[: most - 2] + ".."\n'
TEST_WORDS = 'from todo.words import clip\n\n\ndef test_clip():\n    assert clip("abcdef", 4) == "ab.."\n'
TODO = {
    "todo/__init__.py": "",
    "todo/cli.py": CLI,
    "todo/words.py": WORDS,
    "todo/fax.py": "def send():\n    return None\n",
    "tests/test_cli.py": 'from todo.cli import main\n\n\ndef test_show():\n    assert "show" in main(["show"])\n',
    "tests/test_words.py": TEST_WORDS,
    "CHANGELOG.md": "# Changes\n",
    "docs/usage.md": "# Usage\n",
    "pyproject.toml": '[project]\nname = "todo"\nversion = "1.0"\n',
}
OWNER = "Add `--owner` to `todo show`, with filtering, docs and a changelog line"
BEYOND = ("failed", "BEYOND_QUICK_MODE")


def cli_test(path, *argv):
    return block(
        path, f"from todo.cli import main\n\n\ndef test_it():\n    assert {argv[-1]!r} in main({list(argv)})\n"
    )


def appended(path, line):
    first = TODO[path].strip()
    return f"{path}\n<<<<<<< SEARCH\n{first}\n=======\n{first}\n{line}\n>>>>>>> REPLACE\n\n"


def end(run):
    (ended,) = run.events("colony.ended")
    return ended["ending"]["status"], ended["ending"]["code"]


def test_a_whole_reply_lands_with_no_stray_file(stack, model):
    code = block("todo/cli.py", CLI.replace('("show")', '("show").add_argument("--owner")'))
    prose = appended("CHANGELOG.md", "- Show by owner.") + appended("docs/usage.md", "Try `show --owner`.")
    model.script = in_turn(code + prose + cli_test("tests/test_cli_2.py", "show", "--owner", "ann"))
    run = play(stack, TODO, task=OWNER)
    files = ["CHANGELOG.md", "docs/usage.md", "tests/test_cli_owner.py", "todo/cli.py"]
    assert (run.status, run["files"], len(model.calls)) == ("self_tested", files, 1), run
    assert "1. todo/cli.py" in model.calls[0].prompt and "2. tests/test_cli_owner.py" in model.calls[0].prompt


def test_the_parts_that_a_reply_left_out_are_named(stack, model):
    test = "from todo.fax import by_owner\n\n\ndef test_by_owner():\n    assert by_owner([]) == []\n"
    code = "def by_owner(items):\n    return items\n\n\ndef owners(items):\n    pass\n"
    model.script = in_turn(block("todo/fax.py", code) + block("tests/test_fax.py", test).replace("[]) == []", "[1])"))
    run = play(stack, TODO, task=OWNER)
    assert run.status == "needs_review", run
    assert all(part in run["summary"] for part in ("--owner", "docs", "changelog")), run


def test_an_old_red_test_does_not_become_the_goal(stack, model):
    code = block("todo/cli.py", CLI.replace("    return", '    commands.add_parser("erase")\n    return'))
    model.script = in_turn(code + cli_test("tests/test_erase.py", "erase"))
    run = play(stack, TODO | {"todo/words.py": WORDS.replace("- 2", "- 1")}, task="Add a `todo erase ID` command")
    assert (run.status, run["files"]) == ("needs_review", ["tests/test_erase.py", "todo/cli.py"]), run
    assert run["failing"] == ["tests/test_words.py::test_clip"] and len(model.calls) == 1


def test_a_function_that_no_test_calls_is_not_left_as_a_stub(stack, model, tmp_path):
    wrong = "def twice(n):\n    return n\n\n\ndef half(n):\n    return n / 2\n"
    test = TEST_WORDS.replace("import clip", "import clip, twice") + "\n\ndef test_twice():\n    assert twice(2) == 4\n"
    first = block("todo/words.py", wrong) + block("tests/test_words.py", test)
    model.script = in_turn(first, block("todo/words.py", "def twice(n):\n    return 2 * n"))
    run = stack.build(
        repo := repository(tmp_path, TODO), "--ants", "1", goal="Add `twice()` and `half()` to todo/words.py"
    )
    assert (run["status"], run["files"]) == ("self_tested", ["tests/test_words.py", "todo/words.py"]), run
    words = git(repo, "show", f"{run['branch']}:todo/words.py")
    assert "return n / 2" in words and "return 2 * n" in words and "NotImplementedError" not in words


def test_a_nameless_reply_lands_in_the_program_and_not_in_the_script_that_judges_it(stack, model):
    slow = "def position(items, wanted):\n    return [item == wanted for item in items].index(True)\n"
    bench = (
        "import sys\n\nfrom search import position\n\n\ndef numbers():\n    yield 7\n    sys.exit('too slow')\n\n\n"
        "position(numbers(), 7)\n"
    )
    test = "from search import position\n\n\ndef test_position():\n    assert position([5, 7], 7) == 1\n"
    model.script = in_turn(
        "def position(items, wanted):\n    return next(n for n, x in enumerate(items) if x == wanted)"
    )
    files = {"search.py": slow, "bench.py": bench, "test_search.py": test}
    run = play(stack, files, task="Make `position()` twice as fast", check=f"{PYTEST} && python bench.py")
    assert (run.status, run["files"]) == ("verified", ["search.py"]), run


@pytest.mark.parametrize(
    ("goal", "files", "cause"),
    [
        ("Rename todo/words.py to todo/text.py, tests included", TODO, "cannot rename todo/words.py"),
        ("Support hours", {"src/Span.java": "class Span {}\n", "test_calc.py": "def test_it(): pass\n"}, "for Java"),
        ("Mend add", CALC | {"calc.py": CALC["calc.py"] + "# padding\n" * 2**17}, "cannot read or edit calc.py"),
    ],
    ids=["rename", "java", "oversized"],
)
def test_what_no_reply_can_do_is_refused_before_any_call(stack, model, goal, files, cause):
    run = play(stack, files, task=goal)
    assert (end(run), model.calls) == (BEYOND, []), run
    assert cause in run["summary"] and "--mode agent" in run["summary"]


NEW_ENDING = block("todo/words.py", WORDS.replace("2", "1").replace('".."', '"~"'))
TEST_ENDING = TEST_WORDS.replace("ab..", "abc~")
OBSTACLES = {
    "an edit to a test": (
        {"files": TODO, "task": "End `clip()` with `~`, and update its test"},
        NEW_ENDING + block("tests/test_words.py", TEST_ENDING),
        "tests/test_words.py",
    ),
    "a test that must follow": (
        {"files": TODO, "task": "End `clip()` with `~`, and update its test"},
        NEW_ENDING + block("tests/test_tilde.py", TEST_ENDING),
        "tests/test_words.py",
    ),
    "a package": (
        {"files": CALC, "task": "Mend add, using fastsums"},
        block("calc.py", "def add(a, b):\n    import fastsums\n    return fastsums.add(a, b)"),
        "`fastsums`, which is not installed",
    ),
}


@pytest.mark.parametrize(("request_", "reply", "cause"), OBSTACLES.values(), ids=OBSTACLES)
def test_three_replies_that_meet_what_the_goal_needs_end_the_run(stack, model, request_, reply, cause):
    model.script = in_turn(reply)
    run = play(stack, ants=4, **request_)
    assert (end(run), len(model.calls)) == (BEYOND, 3), run
    assert cause in run["summary"]


@pytest.mark.parametrize(
    "slip",
    [block("test_calc.py", TEST.replace("== 3", "== -1")), block("calc.py", "def add(a, b):\n    import fastsums")],
    ids=["a test", "a package"],
)
def test_bad_luck_does_not_end_a_run(stack, model, slip):
    model.script = in_turn(slip, slip, slip, FIX)
    run = play(stack, CALC, task="Write add, so that test_calc.py passes")
    assert (run.status, len(model.calls)) == ("verified", 4), run


def test_when_rounds_run_out_the_summary_gives_the_commonest_reason(stack, model):
    model.script = in_turn("No idea.", block("test_calc.py", TEST.replace("== 3", "== -1")))
    run = play(stack, CALC, max_rounds=3)
    assert run.status == "budget_exhausted" and "(2 of 3): test_calc.py belongs to the check" in run["summary"], run
