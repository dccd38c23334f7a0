"""The pages that guide a newcomer through the code name files that exist."""

import re
import subprocess

import pytest

from tests.harness.compose import ROOT

TREE = re.search(r"```\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)[1]


@pytest.fixture(scope="module")
def files():
    return subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()


def paths_in_the_tree():
    parents = []
    for indent, names in re.findall(r"^( *)([^\s,]+(?:, \S+)*)", TREE, re.MULTILINE):
        del parents[len(indent) // 2 :]
        yield from ("".join(parents) + name for name in names.split(", "))
        parents.append(names)


def test_the_tree_lists_only_what_exists():
    assert [path for path in paths_in_the_tree() if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("folder", ["services/anthill_kernel/", "anthill/"])
def test_the_tree_explains_every_entry_of_the_two_main_packages(files, folder):
    entries = {path.removeprefix(folder).partition("/")[0] for path in files if path.startswith(folder)}
    assert [name for name in entries - {"__init__.py", "py.typed"} if name not in TREE] == []


@pytest.mark.parametrize("page", ["architecture", "extending", "development"])
def test_every_source_path_that_a_page_names_exists(files, page):
    named = re.findall(r"`(\w[\w./-]*(?:\.(?:py|ts|j2|yaml)|/))`", (ROOT / f"docs/{page}.md").read_text())
    listing = "".join(f"/{path}\n" for path in files)
    assert named and [path for path in named if f"/{path}" not in listing] == []
