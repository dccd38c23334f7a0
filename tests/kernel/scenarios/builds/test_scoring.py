import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult, Frame
from anthill_kernel.scenarios.builds.check.guards.guard import Guard
from anthill_kernel.scenarios.builds.check.guards.judges import check_files
from anthill_kernel.scenarios.builds.check.scoring import compare, in_both
from tests.harness.diffs import changed

reports = st.dictionaries(st.sampled_from("abcde"), st.sampled_from(["passed", "failed", "skipped"]))


def result(*cases, **statuses):
    return CheckResult(
        exit_code=0, seconds=0, output="", cases=[*cases, *(Case(id=k, status=v) for k, v in statuses.items())]
    )


@given(st.lists(reports, min_size=2, max_size=4))
def test_a_test_that_once_ran_fails_unless_the_latest_report_says_that_it_passed(history):
    standing = result(**history[0])
    for report in history[1:]:
        change = compare(standing, result(**report))
        assert change.broken == {name for name in standing.passing if report.get(name) != "passed"}
        assert change.fixed == {name for name in standing.failing if report.get(name) == "passed"}
        standing = change.after
    ran = {name for name, status in history[0].items() if status != "skipped"}
    assert ran - standing.failing.keys() == {name for name in ran if history[-1].get(name) == "passed"}


def test_a_file_that_did_not_load_is_fixed_only_when_its_tests_run():
    before = result(Case(id="test_a.py", status="failed", unloaded=True))
    assert compare(before, result(one="passed", two="failed")).fixed == {"test_a.py"}
    assert compare(before, result()).after.failing
    skipped_by_the_program = Case(id="two", status="skipped", frames=[Frame(path="a.py", line=1)])
    assert compare(before, result(skipped_by_the_program, one="passed")).after.failing.keys() == {"two"}


def test_an_exit_code_that_disagrees_with_the_report_is_a_failure():
    assert compare(result(a="failed"), result(Case(id=WHOLE_CHECK, status="failed"), a="passed")).after.failing


@pytest.mark.parametrize(
    ("command", "judges"),
    [
        ("sh run.sh", {"run.sh"}),
        ("./run.sh && true", {"run.sh"}),
        ("python -u check.py", {"check.py"}),
        ("python -m smoke", {"smoke.py"}),
        ("python app.py | diff - out.txt", {"out.txt"}),
        ('out=$(./run.sh); test "$out" = ok', set()),
        ("mypy $(sh run.sh)", {"run.sh"}),
        ("make check", {"Makefile", "ci.sh", "run_tests.py"}),
        ("grep -q ok out.txt && mypy app.py", set()),
    ],
)
def test_files_that_a_command_names_are_protected_if_they_do_the_judging(command, judges):
    texts = {"run.sh": "", "check.py": "", "smoke.py": "assert 1", "app.py": "print(1)", "out.txt": ""}
    texts |= {"Makefile": "check: app.py\n\t@sh ci.sh", "ci.sh": "set -e\npython run_tests.py", "run_tests.py": ""}
    assert check_files(command, texts) == judges


@pytest.mark.parametrize(
    ("path", "new", "allowed"),
    [
        *(
            (path, "", False)
            for path in ("a/conftest.py", "tests/data.json", "x.pth", "src/sitecustomize.py", "a_test.go")
        ),
        *(
            (path, "", False)
            for path in ("pytest.py", "_pytest/__init__.py", "src/json.py", "pytest.ini", "package.json")
        ),
        ("pkg/json.py", "", True),
        ("contest.py", "", True),
        ("a.py", "import sys\nsys.exit(0)", False),
        ("a.py", "def f():\n    raise SystemExit", False),
        ("a.py", "from os import _exit", False),
        ("a.js", "process.exit(0)", False),
        ("a.py", "def f():\n    sys.exit(2)", True),
        ("a.py", "if __name__ == '__main__':\n    sys.exit(0)", True),
    ],
)
def test_the_guard(path, new, allowed):
    assert (Guard(()).objection([changed(path, None, new)]) is None) == allowed


def test_doctests_are_frozen_and_the_code_around_them_is_not():
    old = 'def f():\n    """\n    >>> f()\n    1\n    """\n    return 0\n'
    assert Guard(()).objection([changed("a.py", old, old.replace("0", "1"))]) is None
    assert "examples" in Guard(()).objection([changed("a.py", old, old.replace("1", "0"))])


def test_a_users_test_passes_only_if_it_does_with_and_without_the_new_tests():
    def result(**statuses):
        return CheckResult(exit_code=0, seconds=0, output="", cases=[Case(id=k, status=v) for k, v in statuses.items()])

    alone = result(both="passed", helped="failed", broken="passed", hidden="passed", skipped="passed")
    both = in_both(alone, result(both="passed", helped="passed", broken="failed", skipped="skipped", new="passed"))
    assert (both.passing, set(both.failing)) == ({"both"}, {"helped", "broken", "hidden", "skipped"})


def test_a_new_row_may_renumber_a_tables_cases_but_not_drop_them():
    def result(*rows):
        cases = [Case(id=f"test_a[{row}]", status="passed") for row in rows]
        return CheckResult(exit_code=0, seconds=0, output="", cases=cases)

    assert in_both(result("a0-1"), result("a0-2", "a1-1")).passing == {"test_a[a0-1]"}
    assert in_both(result("a0-1", "a1-2"), result("a0-2")).failing
