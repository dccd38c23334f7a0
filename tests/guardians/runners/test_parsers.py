import json
from pathlib import Path
from xml.sax.saxutils import quoteattr

from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import Frame
from anthill_guardians.checks.go_json import read_go_json
from anthill_guardians.checks.junit import read_junit
from anthill_guardians.checks.locations import PathResolver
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
    assert all(case.status == "failed" for case in cases)


def test_frames_are_found_in_any_runners_words():
    text = 'File "/a tree é/tests/test_a.py", line 3\nmy src/b.py:7: in f\n/usr/lib/os.py:1\n    x.go:9: bad'
    assert PLACES.frames(text, near="module/two") == [
        Frame(path="tests/test_a.py", line=3),
        Frame(path="my src/b.py", line=7),
        Frame(path="two/x.go", line=9),
    ]
