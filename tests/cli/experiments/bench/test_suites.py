"""Each kind of suite: what a colony is shown, what is kept from it, and one line for a file that is wrong."""

import gzip
import json
import os
import subprocess
import sys
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill_cli.experiments.bench.suites import read_suite
from tests.harness.compose import ROOT
from tests.harness.stack import write

PACKAGES = ROOT / "benchmarks/packages"
MBPP = {
    "task_id": 7,
    "prompt": "Halve a number, café style.",
    "code": "import math\r\ndef secret_helper(x):\r\n\treturn x\r\ndef test_half(telling_name, unused=1):\r\n\treturn telling_name / 2",
    "test_imports": [],
    "test_list": ["assert math.isclose(test_half(3), abs(-1.5))", "assert test_half(9002) == 4501"],
}
HUMAN_EVAL = {
    "task_id": "Set/0",
    "prompt": '\n\ndef one():\n    return 1\n\n\ndef bump(n: int) -> int:\n    """Add one."""\n',
    "entry_point": "bump",
    "canonical_solution": "    return n + one()  # secret\n",
    "test": "METADATA = {}\n\ndef check(candidate):\n    assert True\n    start = 5\n    assert candidate(start) == 5 + one()\n    assert candidate(9002) == 9003\n",
}
OWN = {"task.yaml": "goal: |\n  Say yes, café.\ncheck: true\n", "project/a.sh": "", "hidden/b.sh": "echo\necho\n"}


def lines(*records):
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)


def read(tmp_path, files, span=":"):
    return read_suite(write(tmp_path, files) / next(iter(files)).split("/")[0], span)


def passing(tests, solution, monkeypatch):
    """Whether each test in a module passes, with our own `solution`."""
    monkeypatch.setitem(sys.modules, "solution", module := type(sys)("solution"))
    exec(solution, vars(module))
    exec(tests, names := {})
    verdicts = []
    for name, test in names.items():
        if name.startswith("test") and getattr(test, "__test__", True):
            verdicts.append(False)
            with suppress(AssertionError, NotImplementedError):
                verdicts[-1] = test() is None
    return verdicts


@pytest.mark.parametrize(
    ("record", "right", "overfit"),
    [
        (MBPP, MBPP["code"], "test_half = lambda _: 1.5"),
        (HUMAN_EVAL, HUMAN_EVAL["prompt"] + HUMAN_EVAL["canonical_solution"], "one = lambda: 1\nbump = lambda _: 6"),
    ],
)
def test_the_first_assert_is_shown_and_the_rest_are_hidden(tmp_path, monkeypatch, record, right, overfit):
    [task] = read(tmp_path, {"suite.jsonl": lines(record)})
    shown, hidden = task.files["test_solution.py"], task.exam.files["test_hidden.py"]
    verdicts = [
        passing(shown, solution, monkeypatch) + passing(hidden, solution, monkeypatch)
        for solution in (task.files["solution.py"], overfit, right)
    ]
    assert verdicts == [[False, False], [True, False], [True, True]]
    assert not any(word in task.archive() + task.goal.encode() for word in (b"9002", b"secret", b"telling_name"))


def test_the_original_mbpp_has_other_fields_and_some_set_up(tmp_path):
    record = {
        "task_id": 1,
        "text": "Find the depth.",
        "code": "class Node:\n  pass\ndef depth(root):\n  return 1",
        "test_setup_code": "root = Node(1)\r\n",
        "test_list": ["assert depth(root, deep=True) == 1"],
    }
    [task] = read(tmp_path, {"suite.jsonl": lines(record)})
    assert task.goal == "Find the depth." and b"root = Node(1)\n" in task.files["test_solution.py"]
    heads = [line for line in task.files["solution.py"].decode().split("\n") if line.endswith(":")]
    assert heads == ["class Node:", "    def __init__(self, arg1):", "def depth(arg1, deep):"]


@settings(max_examples=30)
@given(
    goals=st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1, max_size=3),
    layout=st.sampled_from(
        [lambda records: lines(*records), json.dumps, lambda records: json.dumps(records, indent=1)]
    ),
    mark=st.sampled_from(["", "\ufeff"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r\n\r\n"]),
    packed=st.booleans(),
)
def test_records_read_alike_however_they_are_saved(tmp_path_factory, goals, layout, mark, line_end, packed):
    records = [MBPP | {"task_id": number, "prompt": f"<{goal}>"} for number, goal in enumerate(goals)]
    saved = (mark + layout(records).replace("\n", line_end)).encode()
    file = {"saved.gz": gzip.compress(saved)} if packed else {"saved": saved}
    assert [task.goal for task in read(tmp_path_factory.getbasetemp(), file)] == [f"<{goal}>" for goal in goals]


@given(
    record=st.sampled_from([MBPP, HUMAN_EVAL]),
    value=st.recursive(st.none() | st.integers() | st.text() | st.text("f(*)=1\n "), st.lists, max_leaves=3),
    data=st.data(),
)
def test_a_damaged_record_is_read_or_refused_by_its_number(tmp_path_factory, record, value, data):
    damaged = record | {data.draw(st.sampled_from(sorted(record))): value}
    try:
        [task] = read(tmp_path_factory.getbasetemp(), {"damaged": json.dumps(damaged)})
    except AnthillError as error:
        assert str(error).startswith("Record 1 of ") and "\n" not in str(error)
    else:
        for source in (*task.files.values(), *task.exam.files.values()):
            compile(source, "generated", "exec")


@pytest.mark.parametrize(("span", "names"), [(":2", "01"), ("-2:", "34"), ("1:3", "12"), ("3:99", "34")])
def test_a_slice(tmp_path, span, names):
    suite = {"suite": lines(*(MBPP | {"task_id": number} for number in range(5)))}
    assert "".join(task.name for task in read(tmp_path, suite, span)) == names


def test_an_exercise_shows_every_third_test_and_not_its_answer(tmp_path):
    tests = "class T(TestCase):\n" + "".join(f"    def test_{n}(self):\n        assert f({n})\n" for n in range(5))
    exercise = {
        ".meta/config.json": json.dumps({"files": {"solution": ["f.py"], "test": ["f_test.py"]}}),
        ".meta/example.py": "secret",
        ".docs/instructions.md": "Do it.\n",
        ".docs/instructions.append.md": "Well.\n",
        "f.py": "def f(n):\n    pass\n",
        "f_test.py": tests,
    }
    [task] = read(tmp_path, {f"python/exercises/practice/eff/{path}": text for path, text in exercise.items()})
    assert (task.name, task.goal, sorted(task.files)) == ("eff", "Do it.\n\nWell.", ["f.py", "f_test.py"])
    assert [n for n in range(5) if f"test_{n}".encode() in task.files["f_test.py"]] == [0, 3]
    assert task.exam.files == {"f_test.py": tests}


def test_own_tasks_read_alike_from_windows_and_leave_secrets_out(tmp_path):
    [plain] = read(tmp_path, {f"plain/one/{path}": text for path, text in OWN.items()})
    saved = {path: text and "\ufeff" + text.replace("\n", "\r\n") for path, text in OWN.items()}
    others = {"project/.env": "KEY=1", "project/__pycache__/a.pyc": "", "solution/a.sh": "secret"}
    [windows] = read(tmp_path, {f"one/{path}": text for path, text in (saved | others).items()})
    assert (plain.goal, plain.check, plain.exam.check, plain.files) == ("Say yes, café.", "true", "true", {"a.sh": b""})
    assert plain.digest == windows.digest
    assert read(tmp_path, {"one/project/a.sh": "changed"})[0].digest != plain.digest


@pytest.mark.parametrize(
    ("files", "span", "words"),
    [
        ({"s": lines(MBPP) + "{oops"}, ":", "line 2"),
        ({"s": lines(MBPP, MBPP)}, ":", "2 tasks called 7"),
        ({"s": lines(MBPP | {"test_list": ["assert ("]})}, ":", "Record 1 .* never closed"),
        ({"s": lines({"question": "?"})}, ":", "neither MBPP's"),
        ({"s": lines(MBPP).encode("utf-16")}, ":", "not UTF-8"),
        ({"s.gz": "plain"}, ":", "Not a gzipped file"),
        ({"s": lines(MBPP)}, "5:", "0 of the 1 tasks"),
        ({"s": lines(MBPP)}, "5", "START:STOP"),
        ({"s/notes.txt": ""}, ":", "has a task.yaml"),
        ({"s/task.yaml": "goal: a\ncheck: b\nhiden_check: c"}, ":", "hiden_check"),
        ({"s/task.yaml": "goal: a: b"}, ":", "line 1"),
        ({"s/task.yaml": "goal: a\ncheck: b", "s/project/a": ""}, ":", "no files in hidden/"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, files, span, words):
    with pytest.raises(AnthillError, match=words):
        read(tmp_path, files, span)


def test_in_the_packages_every_stub_fails_and_every_reference_passes(tmp_path):
    tasks = read_suite(PACKAGES)
    for solved in (False, True):
        root = tmp_path / str(solved)
        for task in tasks:
            reference = PACKAGES / task.name / "solution"
            answers = {str(path.relative_to(reference)): path.read_text() for path in reference.rglob("*.py")}
            write(root / f"task_{task.name}", task.files | task.exam.files | (answers if solved else {}))
        subprocess.run(
            [
                sys.executable,
                "-m",
                "pytest",
                "--import-mode=importlib",
                "--assert=plain",
                "--tb=no",
                "--junitxml=all.xml",
            ],
            cwd=root,
            env={"PYTHONPATH": os.pathsep.join(map(str, root.iterdir())), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
        )
        cases = list(ElementTree.parse(root / "all.xml").iter("testcase"))
        assert {case.find("failure") is None and case.find("error") is None for case in cases} == {solved}
        stubs = [b"".join(task.files.values()).count(b"NotImplementedError") for task in tasks]
        assert len(cases) >= 4 * sum(stubs) and len(stubs) == 5 and min(stubs) >= 8
