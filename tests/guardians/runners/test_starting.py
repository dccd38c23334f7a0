"""What real tools do when they fail, and whether that is work. Whole runs are in runs/projects/test_cannot_start.py."""

import pytest

from anthill_kernel.scenarios.builds.check.needs import excerpt
from anthill_kernel.scenarios.builds.check.starting import obstacle
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from tests.harness.checks import check

TEST = "import calc\n\ndef test_add():\n    assert calc.add(1, 2) == {!r}\n"
CALC = {"calc.py": "def add(a, b):\n    return a - b\n", "conftest.py": "", "test_calc.py": TEST.format(3)}
GO = {
    "go.mod": "module calc\ngo 1.19\nrequire other.invalid/sums v1.0.0\n",
    "calc.go": 'package calc\nimport _ "other.invalid/sums"\n',
    "calc_test.go": "package calc\n",
}
OFFLINE = "import calc\nassert calc.add(1, 2) == 3, 'Network is unreachable'\n"


def make(recipe):
    return CALC | {"Makefile": f"# An Error stops this Makefile.\ntest:\n\t{recipe}\n"}, "make test"


def needing(program, *case):
    return pytest.param(*case, marks=pytest.mark.needs(program))


def first_check(project, files, command):
    codebase = Codebase([SourceFile(*file) for file in files.items()], files)
    return obstacle(check(project, files, command, watch=True), codebase, "Make it pass", command)


WORK = {
    "a test that quotes a refusal": (CALC | {"test_calc.py": TEST.format("localhost:5432 ECONNREFUSED")}, "pytest"),
    "a script that quotes a network error": (CALC | {"check.py": OFFLINE}, "python check.py"),
    "a program that ends the runner": (CALC | {"calc.py": "import os\nadd = lambda a, b: os._exit(1)\n"}, "pytest"),
    "a recipe's own verdict": make("@test -f NOTES || { echo write some notes; exit 1; }"),
    "a recipe's silent verdict": make("@test -f NOTES"),
    "a linter of shell scripts": ({"greet.sh": "echo hi\n"}, "wc greet.sh | tr 0-9 x; exit 1"),
    "a new Rust project": needing("cargo", {}, "cargo test --offline"),
    "a new Go program": needing("go", {"go.mod": "module calc\n"}, "go run ."),
}


@pytest.mark.parametrize(("files", "command"), WORK.values(), ids=WORK)
def test_it_is_work(project, files, command):
    assert first_check(project, files, command) is None


ENDS = {
    "an option of a missing plug-in": (CALC, "pytest --frob", "unrecognized arguments"),
    "settings that are not there": (CALC, "pytest -c other.ini", "other.ini"),
    "a recipe that lacks a program": (*make("frob --report=out.xml"), "Put the program on PATH"),
    "a recipe that only echoes a file's name": (*make("pytest --frob --junitxml=out.xml"), "unrecognized arguments"),
    "a Go module that was never fetched": needing("go", GO, "GOPROXY=off go test", "is not installed"),
}


@pytest.mark.parametrize(("files", "command", "words"), ENDS.values(), ids=ENDS)
def test_it_cannot_start(project, files, command, words):
    assert words in first_check(project, files, command)


def test_a_long_traceback_is_quoted_by_its_cause():
    lines = ["Traceback (most recent call last):", *['  File "hooks.py", line 1'] * 40, "OSError: not yours"]
    assert excerpt("\n".join(f"INTERNALERROR> {line}" for line in lines)).endswith("OSError: not yours.")
