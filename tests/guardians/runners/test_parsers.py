import json
from pathlib import Path
from xml.sax.saxutils import quoteattr

from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import Case, Frame
from anthill_guardians.checks.cargo import read_cargo
from anthill_guardians.checks.go_json import read_go_json
from anthill_guardians.checks.junit import read_junit, without_retries
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.records import read_records
from anthill_guardians.checks.reports import read_ctest, read_trs
from anthill_guardians.checks.tap import read_tap

PLACES = PathResolver(Path("/a tree é"), ["tests/test_a.py", "my src/b.py", "one/x.go", "two/x.go"])
names = st.text("abcé<&'\"_", min_size=1, max_size=8)
reports = st.dictionaries(names, st.sampled_from(["passed", "failed", "skipped"]), min_size=1)


def statuses(cases, prefix):
    return {case.id.removeprefix(prefix): case.status for case in cases}


@given(reports)
def test_junit(report):
    inner = {"passed": "", "failed": "<failure>E  no</failure>", "skipped": "<skipped/>"}
    rows = (
        f'<testcase classname="tests.test_a.K" name={quoteattr(k)}>{inner[v]}</testcase>' for k, v in report.items()
    )
    cases = read_junit(f"<testsuite>{''.join(rows)}</testsuite>".encode(), PLACES)
    assert statuses(cases, "tests/test_a.py::K::") == report


@given(reports)
def test_tap(report):
    form = {"passed": "ok 1 - {}", "failed": "not ok 1 - {}\n      ---\n      error: |-\n        ok 9\n      ..."}
    rows = ["    " + form.get(status, "ok 1 - {} # SKIP").format(name) for name, status in report.items()]
    suite = "not ok 1 - suite" if "failed" in report.values() else "ok 1 - suite"
    assert statuses(read_tap("\n".join(["TAP version 13", *rows, suite, "1..1"]), PLACES), "suite > ") == report


def test_tapes_assertions_are_named_for_their_test():
    failure = "not ok 2 equal\n  ---\n    expected: 1\n    stack: |-\n      Error\n          at f (/a tree é/my src/b.py:7:1)\n  ..."
    cases = read_tap(f"TAP version 13\n# sums\nok 1 true\n{failure}\n# signs\nok 3 equal\n1..3", PLACES)
    assert statuses(cases, "") == {"sums > true": "passed", "sums > equal": "failed", "signs > equal": "passed"}
    assert cases[1].frames == [Frame(path="my src/b.py", line=7)]


@given(reports, st.booleans())
def test_cargo(report, interrupted):
    words = {"passed": "ok", "failed": "FAILED", "skipped": "ignored, why"}
    child = "\nrunning 1 test\ntest inner ... FAILED\ntest result: FAILED.\n" * interrupted
    rows = [f"test m::{name} ... {child * (status != 'skipped')}{words[status]}" for name, status in report.items()]
    listed = [f"    m::{name}" for name, status in report.items() if status == "failed"]
    head = ["/a tree é", "     Running unittests src/lib.rs (target/a-1)", f"running {len(rows)} tests"]
    log = "\n".join([*head, *rows, "", "failures:", *listed, "", "test result: ok."])
    assert statuses(read_cargo(log, PLACES), "src/lib.rs::m::") == report


def test_a_cargo_program_with_its_own_harness_is_one_case_and_a_crash_is_a_failure():
    log = """/
     Running tests/good.rs (target/good-1)
     Running tests/bad.rs (target/bad-1)
error: test failed, to rerun pass `--test bad`
     Running tests/crash.rs (target/crash-1)
running 2 tests
test a ... ok
fatal runtime error: stack overflow
"""
    cases = read_cargo(log, PLACES)
    expected = {"good.rs": "passed", "bad.rs": "failed", "crash.rs::a": "passed", "crash.rs": "failed"}
    assert statuses(cases, "tests/") == expected and "stack overflow" in cases[-1].message


@given(st.dictionaries(st.text("a😀\ud83d\\u", min_size=1), st.sampled_from(["passed", "failed", "skipped"])))
def test_records_keep_any_name_and_a_failure_is_final(report):
    steps = [
        (name, step) for name, status in report.items() for step in ("started", status, status.replace("fail", "pass"))
    ]
    rows = [{"key": ascii(name), "name": name, "status": step} for name, step in steps]
    lines = "\n".join(map(json.dumps, [{"runner": "jest", "folder": "/"}, *rows]))
    cases = read_records(f'{lines}\n{{"status": "pas'.encode(), PLACES)["jest"]
    assert [(case.id, case.status) for case in cases] == [(k.replace("\ud83d", "\ufffd"), v) for k, v in report.items()]


@given(reports)
def test_ctest_and_automake(report):
    words = {"passed": "   Passed", "failed": "***Exception: SegFault", "skipped": "***Not Run (Disabled)"}
    lines = (f" 1/12 Test  #1: {name} .....{words[status]}  0.01 sec" for name, status in report.items())
    assert statuses(read_ctest("\n".join(lines), "", PLACES), "") == report
    results = "".join(f":test-result: {status[:4].upper()} {name}\n" for name, status in report.items())
    worst = min(report.values(), key=["failed", "passed", "skipped"].index)
    assert statuses(read_trs("t/a.trs", results, "", PLACES), "") == {"t/a": worst}


@given(st.lists(st.lists(st.just("failed"), max_size=2).map(lambda tries: [*tries, "passed"])))
def test_the_last_try_of_each_namesake_counts(tests):
    cases = without_retries([Case(id="a", status=status) for tries in tests for status in tries])
    assert [case.status for case in cases] == ["passed"] * len(tests)


@given(reports)
def test_go(report):
    events = [{"Action": status[:4], "Package": "p", "Test": name} for name, status in report.items()]
    events.append({"Action": "fail" if "failed" in report.values() else "pass", "Package": "p"})
    assert statuses(read_go_json("\n".join(map(json.dumps, events)), "", PLACES, {}), "p::") == report


@given(
    st.lists(st.sampled_from(['{"Action":', '"fail"', "}", "\n", "not ok", "1..1", "  ---", "<a>", " # ", "x.go:1"]))
)
def test_garbage_never_reads_as_a_passing_test(pieces):
    text = "".join(pieces)
    cases = [*read_tap(text, PLACES), *read_go_json(text, text, PLACES, {}), *read_junit(text.encode(), PLACES)]
    cases += [*read_cargo(text, PLACES), *read_ctest(text, text, PLACES), *read_trs("a.trs", text, text, PLACES)]
    assert not read_records(text.encode(), PLACES)
    assert all(case.status == "failed" for case in cases)


def test_frames_are_found_in_any_runners_words():
    text = 'File "/a tree é/tests/test_a.py", line 3\nmy src/b.py:7: in f\n/usr/lib/os.py:1\n    x.go:9: bad'
    assert PLACES.frames(text, near="module/two") == [
        Frame(path="tests/test_a.py", line=3),
        Frame(path="my src/b.py", line=7),
        Frame(path="two/x.go", line=9),
    ]
