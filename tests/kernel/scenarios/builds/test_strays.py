"""Scratch files and left-overs are named. Files that only look like them are not."""

import pytest

from anthill_kernel.scenarios.builds.check.guards.strays import strays_in
from tests.harness.diffs import changed, version

USERS = {"calc.py": "log.debug('x')\n", "tests/test_calc.py": "", "web/cart.test.ts": "", "README.md": "Our notes"}


def strays(added, users=USERS, goal="Fix add"):
    return list(strays_in([changed(path, users.get(path), text) for path, text in added.items()], users, users, goal))


STRAYS = (
    "calc.py.orig calc.py.rej calc.py.bak calc.py~ nohup.out server.log tests/run.log coverage.xml cover.out debug.py "
    "repro.js tmp_check.py scratch2.sh reproduce_issue.py verify_fix.py output.txt test_repro.py tests/test_tmp.py "
    "tests/test_calc_2.py tests/test_calc_new.py calc_new.py calc_fixed.py calc2.py web/cart2.test.ts SUMMARY.md "
    "NOTES.md IMPLEMENTATION_SUMMARY.md todo.db =2.0"
)


@pytest.mark.parametrize("path", STRAYS.split())
def test_a_stray_file_is_named_unless_the_goal_names_it(path):
    assert strays({path: "x"}) == [path]
    assert strays({path: "x"}, goal=f"Fix add, with {path}.") == []


@pytest.mark.parametrize("folder", ["target/", "dist/", "build/", "htmlcov/", "src/a.egg-info/", "web/node_modules/"])
def test_output_is_named_by_its_folder_unless_the_project_keeps_it(folder):
    added = {f"{folder}debug/{name}": "x" for name in "ab"}
    assert strays(added, {}) == [folder]
    assert strays(added, {f"{folder}old": ""}) == []


def test_a_compiled_program_is_stray():
    assert strays({"calc": version("", "binary", is_executable=True), "logo": version("", "binary")}) == ["calc"]


@pytest.mark.parametrize(
    "added",
    [
        {"debug.py": "", "calc.py": "from . import debug"},
        {"debug.py": "", "tests/test_debug.py": "import debug"},
        {"src/temp.rs": "", "src/lib.rs": "mod temp;"},
        {"debug.go": "package calc"},
        {"tests/test_debug_toolbar.py": ""},
        {"tests/fixtures/server.log": ""},
        {"tests/server.log": "", "tests/test_calc.py": "open('server.log')"},
        {"calc_v2.py": "", "calc.py": "import calc_v2"},
        {"NOTES.md": "", "README.md": "See NOTES.md"},
        {"docs/notes.md": "", "CHANGELOG.md": "", "notes.py": "", "template.py": "", "build/__init__.py": ""},
    ],
    ids=lambda added: next(iter(added)),
)
def test_a_part_of_the_work_is_not(added):
    assert strays(added) == []


def test_the_projects_own_habits_and_the_goals_words_count():
    assert strays({"b.log": "", "tests/test_calc_3.py": ""}, USERS | {"a.log": "", "tests/test_calc_2.py": ""}) == []
    assert strays({"SUMMARY.md": ""}, goal="Write a short summary of the design") == []
