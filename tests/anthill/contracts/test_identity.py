"""A test whose id changed is the same test, and one that was removed is not."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import Case, CheckResult
from anthill.contracts.guardians.identity import pair_up, with_ids_of


def result(statuses):
    cases = [Case(id=name, status=status, path=name.partition("::")[0]) for name, status in statuses.items()]
    return CheckResult(exit_code=0, seconds=0, output="", cases=cases)


@pytest.mark.parametrize("status", ["passed", "failed"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("t.py::Dates::test_bad[12:00:01 2027-01-31]", "t.py::Dates::test_bad[12:00:09 2027-02-01]"),
        ("t.py::test_token[x::Qa/b]", "t.py::test_token[z]"),
        ("t.py::Formats::test_reads_0_jpg", "t.py::Formats::test_reads_0_jpeg"),
        ("x/calc::TestOrder/ab-cd", "x/calc::TestOrder/ef"),
        ("src/lib.rs - add (line 9)", "src/lib.rs - add (line 12)"),
        ("takes 0f8fad5b-d9cb-469f-a165-70867728950e", "takes 7c9e6679-7425-40de-944b-e07fc1f90ae7"),
        ("a.test.ts::codes > accepts eur", "a.test.ts::codes > accepts EURO"),
    ],
)
def test_an_id_that_holds_data(old, new, status):
    assert pair_up(result({old: status}), result({new: "passed"})) == {old: new}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("t.py::test_1", "t.py::test_2"),
        ("t.py::test_a[1]", "t.py::test_b[1]"),
        ("t1.py::test_a[1]", "t2.py::test_a[1]"),
        ("a.test.js::works", "b.test.js::works"),
        ("x/calc::TestA/one", "x/calc::TestB/one"),
        ("a.test.js::cart > adds a discount", "a.test.js::cart > has no discounts yet"),
    ],
)
def test_another_test_does_not_stand_in(old, new):
    assert not pair_up(result({old: "failed"}), result({new: "passed"}))


rows = st.lists(st.sampled_from(["passed", "failed"]), max_size=5)


@given(rows, rows)
def test_a_table_gains_no_pass_and_hides_no_loss_by_changing_its_ids(first, second):
    before, after = (
        result({f"t.py::test[{run}{row}]": status for row, status in enumerate(statuses)})
        for run, statuses in (("a", first), ("b", second))
    )
    renamed = with_ids_of(before, after)
    assert Counter(case.status for case in renamed.cases) == Counter(second)
    assert len({case.id for case in before.cases} - {case.id for case in renamed.cases}) == max(
        0, len(first) - len(second)
    )
    assert len(before.passing & renamed.passing) == min(len(before.passing), len(after.passing))
    assert len(before.failing.keys() & renamed.failing.keys()) == min(len(before.failing), len(after.failing))


def test_a_colony_of_format_1_goes_on_with_its_node_tests():
    stored = CheckResult(exit_code=0, seconds=0, output="", cases=[Case(id="calc > adds", status="passed")])
    assert pair_up(stored, result({"a.test.js::calc > adds": "passed"})) == {"calc > adds": "a.test.js::calc > adds"}
