"""Which runs a bench scores, given what the kernel says of them."""

import json
from types import SimpleNamespace

import pytest

from anthill.contracts.kernel.colonies import ColonyResult
from anthill.contracts.kernel.exams import ExamResult, ExamTest
from anthill_cli.experiments.bench.arms import Arm
from anthill_cli.experiments.bench.records import Conditions, Folder
from anthill_cli.experiments.bench.runner import Runner
from anthill_cli.experiments.bench.suites.task import python_task

ARM, CONDITIONS = Arm.parse("colony"), Conditions(max_tokens=900, ants=2, seed=1)


def scored(tmp_path, *, failure=None, hidden="test_hidden.py", ran="test_hidden.py"):
    """The run's record if it has one, and why any run was broken."""
    task = python_task("one", "Goal", {"a.py": ""}, {hidden: ""})
    result = ColonyResult.model_construct(
        colony_id="c",
        status="failed" if failure else "verified",
        failure=failure and SimpleNamespace(code=failure, detail="It broke."),
        files=[],
        tokens=1,
        model_calls=1,
        seconds=1,
    )
    exam = ExamResult(passed=True, tests=[ExamTest(id="test_it", path=ran, passed=True)], limit=None, output="")
    kernel = SimpleNamespace(
        create=lambda request, source: "c",
        start=lambda colony_id: None,
        events=lambda colony_id, after: [json.dumps({"seq": 1, "payload": {"type": "colony.ended"}})],
        result=lambda colony_id: result,
        examine=lambda colony_id, request: exam.model_dump_json(),
    )
    (folder := Folder(tmp_path)).begin(CONDITIONS, [ARM])
    (runner := Runner(kernel, folder, CONDITIONS, local=False)).run([(task, [ARM])], jobs=1)
    return folder.records(task).get(ARM), runner.broken


@pytest.mark.parametrize("failure", ["INTERNAL", "OVERFLOW"])
def test_a_run_that_its_own_arm_broke_is_scored_on_what_it_left(tmp_path, failure):
    record, broken = scored(tmp_path, failure=failure)
    assert (record.status, record.hidden_passing, broken) == ("failed", 1, [])


def test_a_run_that_its_task_broke_is_not_counted(tmp_path):
    assert scored(tmp_path, failure="CHECK_CANNOT_RUN") == (None, ["one under colony: It broke."])


def test_a_check_that_ran_no_hidden_test_solves_nothing(tmp_path):
    record, [why] = scored(tmp_path, ran="test_visible.py")
    assert record is None and "ran none of the hidden files" in why


def test_hidden_data_for_the_visible_tests_need_not_be_run(tmp_path):
    record, broken = scored(tmp_path, hidden="cases.json", ran="test_visible.py")
    assert record.solved and not broken
