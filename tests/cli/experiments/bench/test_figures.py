"""Arms, the statistics, and what a folder's report counts."""

import json
import math
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.exams import ExamResult
from anthill.contracts.kernel.society import SWITCHES
from anthill_cli.experiments.bench.arms import Arm
from anthill_cli.experiments.bench.command import Bench
from anthill_cli.experiments.bench.records import Conditions, Folder, Record
from anthill_cli.experiments.bench.suites.task import python_task
from anthill_cli.experiments.statistics import of_outcomes, of_shares, t_critical

SETTINGS = Conditions(max_tokens=900, ants=2, seed=1, models=["small"])
TASKS = [python_task(f"../{number}", "Goal", {"a.py": ""}, {}) for number in range(3)]


@given(st.dictionaries(st.sampled_from(SWITCHES), st.sampled_from("+-")), st.sampled_from(["medium", "high"]))
def test_an_arm_has_one_name_however_it_is_spelt(signs, effort):
    parts = [sign + switch for switch, sign in signs.items()]
    arm = Arm.parse(f"colony@{effort}{''.join(parts)}", "low")
    assert arm == Arm.parse(f"colony{''.join(parts[::-1])}", effort) == Arm.parse(arm.name)
    assert dict(arm.mechanisms) == {switch: sign == "+" for switch, sign in signs.items()}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("best-of-n", "best_of_n"),
        ("repair@high", "Only a colony"),
        ("colony-voting", "would change nothing"),
        ("colony-votes", "voting"),
        ("colony+heads-heads", "both"),
    ],
)
def test_a_wrong_arm_is_refused(name, words):
    with pytest.raises(AnthillError, match=words):
        Arm.parse(name)


def test_known_values():
    assert [round(t_critical(freedom), 3) for freedom in (1, 2, 3, 4, 9, 60)] == [
        12.706,
        4.303,
        3.182,
        2.776,
        2.262,
        2.0,
    ]
    gap = of_outcomes([True] * 8 + [False] * 52, [False] * 8 + [True] + [False] * 51)
    half = 1.96 * math.sqrt((11 / 62 - (7 / 62) ** 2) / 62)
    assert (gap.wins, gap.losses, gap.p) == (8, 1, 20 / 512)
    assert (gap.points, gap.low, gap.high) == pytest.approx(
        (700 / 60, 700 / 62 - 100 * half, 700 / 62 + 100 * half), abs=0.01
    )


@pytest.mark.parametrize(("compare", "value"), [(of_outcomes, st.booleans()), (of_shares, st.floats(0, 1))])
@given(data=st.data())
def test_an_interval_holds_its_estimate_and_mirrors_when_the_arms_are_swapped(compare, value, data):
    ours, theirs = zip(*data.draw(st.lists(st.tuples(value, value), min_size=1)), strict=True)
    gap, back = compare(ours, theirs), compare(theirs, ours)
    assert -100 <= gap.low <= gap.points <= gap.high <= 100 and 0 < gap.p <= 1
    assert (gap.points, gap.low, gap.wins, gap.p) == (-back.points, -back.high, back.losses, back.p)


@pytest.mark.parametrize(("count", "win", "loss"), [(60, 0.15, 0.03), (60, 0.02, 0), (10, 0.3, 0.1)])
def test_intervals_cover_the_truth_as_often_as_they_claim(count, win, loss):
    dice, covered = random.Random(0), 0
    for _ in range(500):
        pairs = dice.choices([(True, False), (False, True), (True, True)], [win, loss, 1 - win - loss], k=count)
        gap = of_outcomes(*zip(*pairs, strict=True))
        covered += gap.low <= 100 * (win - loss) <= gap.high
    assert covered / 500 >= 0.93


@pytest.fixture
def folder(tmp_path):
    """For each task: the hidden tests that pass, and those that reported. One arm lacks a task."""
    marks = {
        "repair": [(0, 1), (4, 4), (4, 4)],
        "colony": [(4, 4), (4, 4), (1, 4)],
        "colony-heads": [(4, 4), (2, 4)],
    }
    folder = Folder(tmp_path)
    folder.begin(SETTINGS, list(map(Arm.parse, marks)))
    for arm, column in marks.items():
        for task, (passing, tests) in zip(TASKS, column, strict=False):
            exam = ExamResult(passed=passing == 4, tests=[], limit=None, output="")
            spent = {"tokens": 10, "model_calls": 1, "seconds": 1, "colony_id": "c", "patch": ""}
            marked = {"hidden_passing": passing, "hidden_tests": tests, "status": "verified" if passing else "stalled"}
            record = Record(task=task.name, task_digest=task.digest, arm=arm, exam=exam, **spent, **marked)
            folder.keep(Arm.parse(arm), task, record)
    return folder


def test_a_report_is_of_the_tasks_that_all_of_its_arms_finished(folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)  # as without the extra

    def report(*arms):
        Bench.open(TASKS, list(map(Arm.parse, arms)), folder).report(as_json=True)
        summary = json.loads(capsys.readouterr().out)
        keys = ("arm", "solved", "false_accepts", "hidden_passing", "hidden_tests", "tokens")
        pairs = [(pair["arm"], pair["against"], pair["hidden"]["points"]) for pair in summary["comparisons"]]
        return summary["unfinished"], [[arm[key] for key in keys] for arm in summary["arms"]], pairs

    assert report("colony") == (
        [],
        [["repair", 2, 0, 8, 12, 30], ["colony", 2, 1, 9, 12, 30]],
        [("colony", "repair", 8.33)],
    )
    assert report() == (
        ["../2"],
        [["repair", 1, 0, 4, 8, 20], ["colony", 2, 0, 8, 8, 20], ["colony-heads", 1, 1, 6, 8, 20]],
        [("colony", "repair", 50), ("colony-heads", "repair", 25), ("colony-heads", "colony", -25)],
    )


def test_work_that_needs_review_is_scored_and_is_no_accept(folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    colony = Arm.parse("colony")
    for task in TASKS[1:]:
        folder.keep(colony, task, folder.records(task)[colony].model_copy(update={"status": "needs_review"}))
    Bench.open(TASKS, [colony], folder).report(as_json=True)
    totals = json.loads(capsys.readouterr().out)["arms"][1]
    assert [totals[key] for key in ("solved", "accepted", "false_accepts", "needs_review")] == [2, 1, 0, 2]


def test_a_folder_refuses_what_would_not_compare(folder):
    assert Bench.open(TASKS, [], folder, seed=1, ants=None).conditions == SETTINGS
    with pytest.raises(AnthillError, match="--max-tokens 900, not 901"):
        Bench.open(TASKS, [], folder, max_tokens=901)
    with pytest.raises(AnthillError, match=r"small.*not.*large"):
        folder.begin(SETTINGS.model_copy(update={"models": ["large"]}), [])
    with pytest.raises(AnthillError, match="is not as it was"):
        folder.records(TASKS[0].model_copy(update={"goal": "Another"}))
    with folder.locked(), pytest.raises(AnthillError, match="Another bench"), folder.locked():
        pass
