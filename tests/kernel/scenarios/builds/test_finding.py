"""Which commands are taken for a project's check, before any is tried."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill_kernel.scenarios.builds.check.finding.candidates import MAX_FOUND, find_checks
from anthill_kernel.scenarios.builds.check.finding.folder import Folder
from anthill_kernel.scenarios.builds.check.finding.linters import linter_checks
from anthill_kernel.scenarios.builds.check.languages import choose_kit
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile

PYTHON = {"calc.py": "", "tests/test_calc.py": "def test_add(): pass\n"}
UNITTEST = {"calc.py": "", "tests/test_calc.py": "import unittest\nclass Add(unittest.TestCase): pass\n"}
C = {"calc.c": "", "tests/test_calc.c": ""}


def codebase(files):
    return Codebase([SourceFile(*file) for file in files.items()], files)


def node(scripts, **more):
    return {"package.json": json.dumps({"scripts": scripts, **more}), "index.js": "", "test/index.js": ""}


def commands(files):
    return [found.command for found in find_checks(codebase(files))]


MANIFESTS = {
    "no tests": ({"calc.py": "", "pyproject.toml": "[tool.pytest.ini_options]\n"}, []),
    "tox": (PYTHON | {"tox.ini": "[testenv]\ncommands = pytest\n"}, ["pytest -q"]),
    "unittest": (UNITTEST, ["pytest -q", "python -m unittest discover -s tests"]),
    "examples with tests": (PYTHON | {"examples/test_flask.py": ""}, ["pytest -q tests"]),
    "Django": ({"manage.py": "", "shop/tests.py": ""}, ["python manage.py test"]),
    "a Makefile that installs": (PYTHON | {"Makefile": "test: env\n\tpytest\nenv:\n\tpip install .\n"}, ["pytest -q"]),
    "Python with some scripts for its pages": (
        node({"test": "jest"}) | PYTHON | {f"shop/m{number}.py": "" for number in range(20)},
        ["pytest -q"],
    ),
    "npm": (node({"test": "mocha"}), ["npm test"]),
    "pnpm": (node({"test": "mocha"}) | {"pnpm-lock.yaml": ""}, ["pnpm test", "npm test"]),
    "a pinned yarn": (node({"test": "mocha"}, packageManager="yarn@4.1.0"), ["yarn test", "npm test"]),
    "npm's placeholder": (node({"test": 'echo "Error: no test specified" && exit 1'}), ["node --test"]),
    "an audit afterwards": (
        node({"test": "npm run tests-only", "tests-only": "c8 -r text tape test", "posttest": "npm audit"}),
        ["npm run tests-only", "npx --no-install c8 -r text tape test", "npx --no-install tape test"],
    ),
    "a linter first": (node({"test": "xo && ava"}), ["npx --no-install ava", "npm test"]),
    "workspaces": (node({}, workspaces=["a"]), ["npm test --workspaces --if-present", "node --test"]),
    "a watcher": (node({"test": "jest --watch"}, devDependencies={"jest": "1"}), ["npx --no-install jest"]),
    "a script that calls itself": (node({"test": "npm test && mocha"}), ["npm test"]),
    "a broken package.json": ({"package.json": '{"scripts": {"test": "ava",}}'}, ["npm test"]),
    "a workspace": ({"Cargo.toml": "[workspace]\n"}, ["cargo test --offline --workspace", "cargo test --offline"]),
    "Go": ({"go.mod": "", "a.go": "", "Makefile": "test:\n\tgo test ./...\n"}, ["go test ./...", "make test"]),
    "Maven": ({"pom.xml": "", "src/main/java/A.java": ""}, ["mvn -o -B test"]),
    "Gradle": ({"build.gradle.kts": "", "gradlew": ""}, ["sh gradlew --offline test", "gradle --offline test"]),
    "CMake with no tests": (C | {"CMakeLists.txt": "project(calc)\n"}, []),
    "make": (C | {"Makefile": "all check: calc\r\n\t./calc\r\n"}, ["make check"]),
    "a check that only lints": (C | {"Makefile": "check:\n\tcpplint *.c\n"}, []),
    "just": (C | {"justfile": "test *args:\n    ./calc {{args}}\n"}, ["just test"]),
    "Rake": ({"Rakefile": "Rake::TestTask.new\n", "lib/a.rb": ""}, ["rake test"]),
    "a script": (C | {"run_tests.sh": "#!/bin/bash\n./calc\n"}, ["bash run_tests.sh"]),
    "a subfolder": ({"my api/go.mod": "", "my api/a.go": "", "docs/go.mod": ""}, ["cd './my api' && go test ./..."]),
}


@pytest.mark.parametrize(("files", "expected"), MANIFESTS.values(), ids=MANIFESTS)
def test_manifests(files, expected):
    assert commands(files) == expected


INSTRUCTIONS = {
    "Run the tests with `pytest -m fast`.": "pytest -m fast",
    "\ufeff# Tests\r\n\r\n```sh\r\n$ pip install -e .\r\n$ python -m pytest tests\r\n```\r\n": "python -m pytest tests",
    "```\n# One file\npytest -v tests/unit\n# All of them\npytest -v\n```": "pytest -v",
    "- Quick: `pytest tests/unit`\n- The full suite: `make test`": "make test",
    "```\ncd api\npytest -q  # everything\n```": "cd api && pytest -q",
    "Test with `./scripts/test.sh`.": "./scripts/test.sh",
    "Run `python tests/runtests.py`.": "python tests/runtests.py",
    "Run `uv run pytest -k 'not slow'`.": "uv run pytest -k 'not slow'",
    "We use `pytest`, and keep fixtures in `conftest.py`.": None,
    "Run `pytest tests/test_calc.py` or `pytest -k add` or `pytest <file>`.": None,
    "Never run `pytest -n 64`.": None,
    "Run `tox -e py`, `npm run test -- --watch`, `make release` or `pip install pytest`.": None,
    "Run all the tests with `make everywhere`.": None,
    "Run `pytest && git push`.": None,
}
MAKEFILE = "test:\n\tpytest\nrelease: test\n\ttwine upload\neverywhere:\n\tuv run --python 3.9 pytest\n"


@pytest.mark.parametrize(("text", "expected"), INSTRUCTIONS.items())
def test_instructions(text, expected):
    files = PYTHON | {"CLAUDE.md": "@docs/rules.md\n", "docs/rules.md": text, "Makefile": MAKEFILE}
    first = find_checks(codebase(files))[0]
    assert (first.command, first.source) == (
        (expected, "docs/rules.md") if expected else ("pytest -q", "the test files")
    )


LINTERS = [
    ("Fix mypy's errors", {}, "mypy ."),
    ("Make MyPy pass", {"pyproject.toml": '[tool.mypy]\nfiles = ["src"]\n'}, "mypy"),
    ("Fix the errors that mypy reports in calc.py.", {}, "mypy calc.py"),
    ("Fix all mypy --strict errors", {"src/a.py": ""}, "mypy --strict src"),
    ("Get `ruff check --select E tests` to pass", {}, "ruff check --select E tests"),
    (
        "Fix the ruff warnings",
        {"Makefile": "a:\n\truff check --fix .\nb:\n\tuv run ruff check lib\n"},
        "ruff check lib",
    ),
    ("Fix the flake8 issues", {"tox.ini": "deps =\n  flake8\ncommands = flake8 {posargs:lib}\n"}, "flake8 lib"),
    ("Fix ESLint's complaints", node({"fix": "eslint . --fix", "lint": "eslint lib"}), "npm run lint"),
    ("Fix the crash in our mypy plugin", {}, None),
    ("Add mypy to CI", {}, None),
    ("Fix the errors in mypy_helpers.py", {}, None),
]


@pytest.mark.parametrize(("goal", "files", "expected"), LINTERS)
def test_a_linter_that_the_goal_names(goal, files, expected):
    found = [offered[0].command for offered in linter_checks(goal, Folder(codebase(PYTHON | files)))]
    assert found == [expected] * bool(expected)


def test_a_project_in_another_language_is_not_taken_for_python():
    files = C | {"tests/test_calc.py": "", "Makefile": "check:\n\tpytest\n"}
    assert choose_kit("Add mul", "pytest", codebase(files)).language == "C"
    assert choose_kit("Add mul", None, codebase({"A.java": "", "build.gradle": ""})).run_all == "gradle --offline test"


PIECES = st.sampled_from(
    [
        "test",
        "test:",
        "npm ",
        "make ",
        "run ",
        "pytest",
        "`",
        "```",
        "\n",
        "\t",
        " && ",
        "$(A)",
        "A=",
        "'",
        "cd ",
        "\0",
        "é",
    ]
)
TEXT = st.lists(PIECES, max_size=20).map("".join)
JSON = st.recursive(TEXT | st.none(), lambda inner: st.dictionaries(st.sampled_from(["scripts", "test"]), inner))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TEXT, TEXT, JSON)
def test_any_text_gives_a_few_commands_that_a_shell_can_be_given(instructions, makefile, package):
    found = commands({"AGENTS.md": instructions, "Makefile": makefile, "package.json": json.dumps(package)})
    assert len(set(found)) == len(found) <= MAX_FOUND and all(one.strip() and "\0" not in one for one in found)
