"""The status and the summary that follow from a build's events."""

from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.kernel.evidence import Evidence
from anthill.events.build import FirstCheckRan, GoalJudged, GoalReviewed, Score
from anthill_kernel.scenarios.builds.gate.judge import Judge
from anthill_kernel.scenarios.builds.goal.verdict import verdict
from anthill_kernel.scenarios.builds.progress import Progress
from anthill_kernel.scenarios.builds.state import BuildState

DOUBTS = ["changed_tests", "dropped_tests", "changed_check", "undone", "unsettled"]
NAMES = st.lists(st.text(min_size=1), max_size=7)


def ending(shown_by, evidence, failing=(), missing=(), goal="Add a count", **more):
    score = Score(passing=1, failing=list(failing), result="")
    first = FirstCheckRan(commands=["pytest"], score=score, seconds=1, tests_first=True)
    review = GoalReviewed(task_id="task-2", missing=list(missing))
    progress = Progress(judged=GoalJudged(shown_by=shown_by, evidence=evidence), **{"review": review} | more)
    return verdict(BuildState(baseline=first, score=score, progress=progress), goal, has_reviewer=True)


@given(st.sampled_from(["check", "own_tests", None]), st.dictionaries(st.sampled_from(DOUBTS), NAMES), NAMES, NAMES)
def test_only_work_that_tests_show_and_nothing_casts_doubt_on_succeeds(shown_by, doubts, failing, missing):
    ended = ending(shown_by, Evidence(**doubts), failing, missing)
    best = {"check": "verified", "own_tests": "self_tested", None: "needs_review"}[shown_by]
    assert ended.status == ("needs_review" if any([*doubts.values(), failing, missing]) else best)
    assert len(ended.summary.splitlines()) <= len(DOUBTS) + 2


def test_a_caveat_is_a_doubt_though_the_tests_show_the_work():
    ended = ending("check", Evidence(caveat="The export is not done."))
    assert (ended.status, ended.summary.split("\n")[-1]) == ("needs_review", "The agent says: The export is not done.")


@pytest.mark.parametrize(
    ("goal", "unreviewed"),
    [("Make the tests pass", "verified"), ("Fix the tests and add a count", "needs_review"), ("Count", "needs_review")],
)
def test_work_that_was_stopped_needs_a_review_unless_the_check_is_the_whole_goal(goal, unreviewed):
    assert ending("check", Evidence(), goal=goal, is_unfinished=True).status == "verified"
    assert ending("check", Evidence(), goal=goal, is_unfinished=True, review=None).status == unreviewed


def test_the_cases_of_one_test_take_one_name():
    tests = [f"t.py::test_{name}[{row}]" for name in "abcdef" for row in range(1 + (name == "a"))]
    assert ending("own_tests", Evidence(new_tests=tests)).summary.split("\n")[1] == (
        "New tests: t.py::test_a (2 cases); t.py::test_b[0]; t.py::test_c[0]; t.py::test_d[0]; t.py::test_e[0]; and 1 more"
    )  # fmt: skip


async def test_a_recheck_of_the_users_own_files_judges_no_goal():
    """A flaky test that passes now leaves all of the goal to do."""
    red = Score(passing=1, failing=["t.py::test_flaky"], result="")
    first = FirstCheckRan(commands=["pytest"], score=red, seconds=1, tests_first=False)
    work = BuildState(base="a", head="a", baseline=first, score=red, flaky=red.failing)
    judge = Judge(Mock(work=work), Mock(), Mock())
    assert await judge.judge_quick("a", Score(passing=2, failing=[], result="")) == []
