"""Each kind of everyday goal, by an agent, with the status that its tests allow."""

import sys

import pytest

from tests.harness.model import in_turn, tool
from tests.harness.play import play
from tests.harness.shelf import COUNT, MEND_CUT, RED_SHELF, SHELF, TEST_COUNT, append, bash, hand_in
from tests.harness.stack import PYTEST

LONG = "tests/test_helpers.py::test_long"
ADD_COUNT = "Add a `shelf count` command"
RENAME = (
    "mv shelf/helpers.py shelf/titles.py; mv tests/test_helpers.py tests/test_titles.py; "
    "sed -i s/shelf.helpers/shelf.titles/ shelf/cli.py tests/test_titles.py"
)


def labels(run):
    return [line.partition(":")[0] for line in run["summary"].split("\n")[1:]]


def test_a_rename_takes_its_tests_along(stack, agent):
    agent.script = in_turn(hand_in(bash(RENAME)))
    run = play(stack, SHELF, task="Rename shelf/helpers.py to shelf/titles.py, tests included")
    assert (run.status, len(agent.calls), run["failing"]) == ("needs_review", 1, []), run
    assert {one["path"]: one.get("renamed_from") for one in run["diff_stat"]}["shelf/titles.py"] == "shelf/helpers.py"
    assert "tests/test_helpers.py" in run["evidence"]["changed_tests"] and LONG in run["evidence"]["dropped_tests"]


def test_a_rename_that_leaves_a_test_behind_is_sent_back(stack, agent):
    half = "mv shelf/helpers.py shelf/titles.py; sed -i s/shelf.helpers/shelf.titles/ tests/test_helpers.py"
    agent.script = in_turn(hand_in(bash(half)), hand_in(bash("sed -i s/shelf.helpers/shelf.titles/ shelf/cli.py")))
    run = play(stack, SHELF, task="Rename shelf/helpers.py to shelf/titles.py")
    assert (run.status, len(agent.calls)) == ("needs_review", 2) and "test_cli.py" in agent.calls[1].told, run


def test_a_change_that_an_old_test_must_follow_names_that_test(stack, agent):
    follow = "sed -i 's/\\.\\.\"/…\"/' {}"
    agent.script = in_turn(*(hand_in(bash(follow.format(path))) for path in ("shelf/helpers.py", "tests/test_h*.py")))
    run = play(stack, SHELF, task="End cut() with `…`, and update its test")
    assert f"it broke {LONG}" in agent.calls[1].told
    assert (run.status, run["evidence"]["dropped_tests"], run["passing"]) == ("needs_review", [LONG], 3), run
    assert run["summary"].startswith("Read it before you merge: it changes your tests.\n") and LONG in run["summary"]


def test_a_needless_change_to_a_test_is_sent_back(stack, agent):
    weaken = bash("sed -i 's/assert cut(\"Emma\").*/pass/' tests/test_helpers.py")
    agent.script = in_turn(hand_in(COUNT, TEST_COUNT, weaken), hand_in(bash("git checkout HEAD -- tests/test_h*")))
    run = play(stack, SHELF, task=ADD_COUNT)
    assert "their tests do not need that: tests/test_helpers.py" in agent.calls[1].told
    assert (run.status, labels(run)) == ("self_tested", ["Fail on the old code, and pass now"]), run


def test_tests_alone_must_pass_and_prove_nothing(stack, agent):
    test = "from shelf.legacy import as_csv\n\n\ndef test_csv():\n    assert as_csv(['a', 'b']) == {!r}\n"
    writes = (tool("write", path="tests/test_legacy.py", content=test.format(text)) for text in ("ab", "a,b"))
    agent.script = in_turn(*map(hand_in, writes))
    run = play(stack, SHELF, task="Add tests for shelf/legacy.py")
    assert (run.status, len(agent.calls), run["passing"]) == ("needs_review", 2, 4), run
    assert run["summary"].split("\n") == [
        "Read it before you merge: no test shows that the goal is met.",
        "New tests: tests/test_legacy.py::test_csv",
    ]


@pytest.mark.parametrize(
    ("goal", "call", "path"),
    [
        ("Delete shelf/legacy.py", bash("rm shelf/legacy.py"), "shelf/legacy.py"),
        ("Say in the README how titles are cut", append("README.md", "Long titles are cut."), "README.md"),
    ],
    ids=["dead code", "documents"],
)
def test_work_that_no_test_could_show_takes_one_reply(stack, agent, goal, call, path):
    agent.script = in_turn(hand_in(call))
    run = play(stack, SHELF, task=goal)
    assert (run.status, run["files"], len(agent.calls), labels(run)) == ("needs_review", [path], 1, []), run


def test_code_without_a_test_needs_the_agents_word_for_it(stack, agent):
    refactor = bash("sed -i s/most/limit/g shelf/helpers.py")
    agent.script = in_turn(hand_in(refactor, caveat="None."), hand_in(caveat="It behaves\nas before."))
    run = play(stack, SHELF, task="Give cut's parameter a clearer name")
    assert "it has no new test" in agent.calls[1].told and "`caveat`" in agent.calls[1].told
    assert (run.status, run["summary"].split("\n")[1:]) == ("needs_review", ["The agent says: It behaves as before."])


def test_a_linters_errors_are_fixed_and_a_new_one_is_a_regression(stack, agent):
    check = f"{PYTEST} && ! grep -rn 'import os' shelf --include='*.py'"
    agent.script = in_turn(hand_in(bash("sed -i 1d shelf/legacy.py")))
    run = play(stack, SHELF | {"shelf/legacy.py": "import os\n"}, task="Fix the linter's errors", check=check)
    assert (run.status, labels(run)) == ("verified", ["Now pass"]), run

    agent.calls.clear()
    unused = append("shelf/legacy.py", "import os")
    agent.script = in_turn(hand_in(COUNT, TEST_COUNT, unused), hand_in(bash("git checkout HEAD -- shelf/legacy.py")))
    run = play(stack, SHELF, task=ADD_COUNT, check=check)
    assert (run.status, run.events("candidate.rejected")[0]["reason"]) == ("self_tested", "regression"), run


def test_a_linters_errors_in_tests_are_no_needless_change(stack, agent):
    files = SHELF | {path: f"import os\n{SHELF[path]}" for path in ("shelf/legacy.py", "tests/test_cli.py")}
    agent.script = in_turn(hand_in(bash("sed -i 1d shelf/legacy.py tests/test_cli.py")))
    check = f"{PYTEST} && {sys.executable} -m ruff check --no-cache --select F ."
    run = play(stack, files, task="Fix the linter's errors", check=check)
    assert (run.status, len(agent.calls), labels(run)) == ("needs_review", 1, ["Changed tests", "Now pass"]), run


def test_a_shell_script_whose_output_is_tested_is_the_program(stack, agent):
    files = {"greet.sh": "echo ho $1\n", "test.sh": '[ "$(sh greet.sh Kim)" = "hi Kim" ]\n'}
    agent.script = in_turn(hand_in(bash("echo 'echo hi $1' > greet.sh")))
    run = play(stack, files, check="sh test.sh")
    assert (run.status, run["files"]) == ("verified", ["greet.sh"]), run


def test_an_unrelated_red_test_does_not_become_the_goal(stack, agent):
    agent.script = in_turn(hand_in(MEND_CUT), hand_in(bash("git checkout HEAD -- ."), COUNT, TEST_COUNT))
    run = play(stack, RED_SHELF, task=ADD_COUNT)
    assert f"so leave them: {LONG}" in agent.calls[0].prompt and "it has no new test" in agent.calls[1].told
    assert (run.status, run["files"]) == ("needs_review", ["shelf/cli.py", "tests/test_cli.py"]), run
    assert labels(run) == ["Still failing", "Fail on the old code, and pass now"]


def test_an_agent_may_leave_failures_once_it_has_seen_them(stack, agent):
    """Code cannot tell that this goal is not about the red test."""
    agent.script = in_turn(hand_in(COUNT, caveat="Hm."), hand_in(TEST_COUNT, caveat="cut() was broken before."))
    run = play(stack, RED_SHELF, task="I cannot see how many books I have")
    assert f"its tests still fail: {LONG}. If they have nothing" in agent.calls[1].told
    assert (run.status, run["evidence"]["still_failing"], len(agent.calls)) == ("needs_review", [LONG], 2), run


def test_only_one_of_two_rivals_that_leave_failures_is_merged(stack, agent):
    def script(call):
        name = f"count{call.number}"
        test = f"from shelf.{name} import count\n\n\ndef test_count():\n    assert count(['Emma']) == 1"
        code = append(f"shelf/{name}.py", "def count(books):\n    return len(books)")
        return hand_in(code, append(f"tests/test_{name}.py", test), caveat="cut() was broken before.")

    agent.script = script
    run = play(stack, RED_SHELF, ants=2, task="I cannot see how many books I have", effort="medium")
    assert (run.status, len(run.events("merged")), len(run["files"])) == ("needs_review", 1, 2), run


def test_failures_that_remain_after_a_merge_may_be_left_too(stack, agent):
    files = RED_SHELF | {"tests/test_shop.py": "def test_price():\n    assert 0, 'the shop is closed'\n"}
    agent.script = in_turn(hand_in(MEND_CUT), hand_in(caveat="test_price needs the shop."))
    run = play(stack, files)
    assert (run.status, labels(run)) == ("needs_review", ["Still failing", "Now pass", "The agent says"]), run


@pytest.mark.parametrize("tried", [[], [COUNT, bash("git checkout HEAD -- .")]], ids=["at once", "after undoing"])
def test_a_goal_that_cannot_be_met_ends_with_the_agents_reason(stack, agent, tried):
    agent.script = in_turn(hand_in(*tried, caveat="The shop's catalogue is not in the repository."))
    run = play(stack, SHELF, task="Show the prices from the shop's catalogue")
    assert (run.status, run["model_calls"], run["files"]) == ("stalled", 1, []), run
    assert run["summary"].endswith("it changed nothing, and said: The shop's catalogue is not in the repository.")


def test_a_project_from_nothing_has_its_manifest_and_readme(stack, agent):
    files = {path: text for path, text in SHELF.items() if text} | {
        "pyproject.toml": '[project]\nname = "shelf"\nversion = "1"\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n'
    }
    agent.script = in_turn(hand_in(*(tool("write", path=path, content=text) for path, text in files.items())))
    run = play(stack, {}, task="Write a Python package that lists books, with a README", check=None)
    assert (run.status, run["files"], run["passing"]) == ("self_tested", sorted(files), 3), run
