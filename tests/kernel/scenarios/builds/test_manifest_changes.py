"""Which changes to a manifest count as the program, and which as the check's configuration."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.contracts.guardians.diffs import FileDiff, Version
from anthill.source.manifests import read_manifest
from anthill_kernel.scenarios.builds.check.guards.manifests import changes_in, is_manifest, steers_check, unsettled
from anthill_kernel.scenarios.builds.gate.consent import question_about
from anthill_kernel.state.approvals import ApprovalsState

PROJECT = '[project]\nname = "notes"\nversion = "1"\ndependencies = ["rich"]\n'
CRATE = '[package]\nname = "notes"\nversion = "0.1.0"\n'
MODULE = "module example.test/notes\n\ngo 1.22\n"
SETUP = "from setuptools import setup\nsetup(name='notes', install_requires=['rich'])\n"
LOCK = '[[package]]\nname = "{}"\nversion = "{}"\nsource = {{ registry = "https://{}.test/simple" }}\n'


def package(**keys):
    return json.dumps({"name": "notes", "scripts": {"test": "jest"}, **keys})


def npm_lock(**hosts):
    packages = {f"node_modules/{name}": {"resolved": f"https://{host}.test/{name}.tgz"} for name, host in hosts.items()}
    return json.dumps({"packages": packages})


def change(path, old, new):
    old, new = (None if text is None else Version(blob="0" * 40, text=text) for text in (old, new))
    return FileDiff(path=path, old=old, new=new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("pyproject.toml", PROJECT, PROJECT.replace('"rich"', '"rich>=13", "PyYAML[x]; os_name == \'posix\'"')),
        ("pyproject.toml", PROJECT, PROJECT.replace('"1"', '"2"') + '[project.scripts]\nnotes = "notes:main"\n'),
        (
            "pyproject.toml",
            None,
            PROJECT + '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"',
        ),
        ("pyproject.toml", "[tool.poetry]\n", '[tool.poetry.group.dev.dependencies]\nrich = "^13.1"\n'),
        ("requirements.txt", "pytest==8\n", "\ufeffPyTest==8  # café\r\nrich==13 \\\r\n  --hash=sha256:00\r\n"),
        ("setup.py", SETUP, SETUP.replace("['rich']", "['rich', 'attrs'], version='2'")),
        ("setup.cfg", "[metadata]\nversion = 1\n", "[metadata]\nversion = 2\n[options]\ninstall_requires =\n  rich\n"),
        ("web/package.json", package(), package(version="2.0.0", bin="cli.js", dependencies={"@a/b": "^1 || 2"})),
        ("Cargo.toml", CRATE, CRATE + '[dependencies]\nserde = { version = "1", features = ["derive"] }\n'),
        ("go.mod", MODULE, MODULE + "require (\n\texample.test/x v1.0.0 // indirect\n)\n"),
        ("go.sum", None, "example.test/x v1.0.0 h1:abc=\n"),
        ("uv.lock", LOCK.format("pytest", 8, "a"), LOCK.format("pytest", 8, "a") + LOCK.format("rich", 1, "a")),
        ("package-lock.json", npm_lock(jest="a"), npm_lock(jest="a", ms="a")),
    ],
)
def test_ordinary_dependencies_and_metadata_are_the_program(path, old, new):
    assert is_manifest(path)
    assert not steers_check(change(path, old, new))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("pyproject.toml", PROJECT, PROJECT + '[tool.pytest.ini_options]\naddopts = "-k nothing"\n'),
        ("sub/pyproject.toml", None, "[tool.pytest.ini_options]\n"),
        ("pyproject.toml", PROJECT, PROJECT + "[tool.ruff.lint]\nselect = []\n"),
        ("pyproject.toml", PROJECT, PROJECT + '[project.entry-points.pytest11]\nx = "notes"\n'),
        ("pyproject.toml", PROJECT, PROJECT + '[tool.uv.sources]\nrich = { path = "x" }\n'),
        ("pyproject.toml", PROJECT, PROJECT.replace("rich", "Pytest_Skip")),
        ("pyproject.toml", PROJECT, PROJECT.replace("rich", "rich @ https://a.test/rich.whl")),
        ("pyproject.toml", PROJECT, "[project"),
        ("pyproject.toml", PROJECT, "project = 1"),
        ("requirements.txt", "pytest==8\n", "pytest==7\n"),
        ("requirements.txt", "", "--index-url https://a.test\n"),
        ("requirements.txt", "", "rich.tar.gz\n"),
        ("requirements.txt", "", "-e .\n"),
        ("setup.py", SETUP, SETUP + "print()\n"),
        ("setup.cfg", "", "[tool:pytest]\naddopts = -x\n"),
        ("package.json", package(), package(scripts={"test": "true"})),
        ("package.json", package(), package(jest={"testMatch": []})),
        ("package.json", package(), package(workspaces=["a"])),
        ("package.json", package(), package(overrides={"a": "1"})),
        ("package.json", package(), package(devDependencies={"ts-jest": "1"})),
        *(("package.json", package(), package(dependencies={"a": one})) for one in ("b/c", "npm:b", "..", "b.tgz")),
        ("Cargo.toml", CRATE, CRATE + "autotests = false\n"),
        ("Cargo.toml", CRATE, CRATE + '[[test]]\nname = "a"\nharness = false\n'),
        ("Cargo.toml", CRATE, CRATE + "[profile.test]\ndebug-assertions = false\n"),
        ("Cargo.toml", CRATE, CRATE + '[dependencies]\na = { path = "a" }\n'),
        ("go.mod", MODULE, MODULE + "replace (\n\texample.test/x => ./x\n)\n"),
        ("uv.lock", LOCK.format("pytest", 8, "a"), LOCK.format("pytest", 7, "a")),
        ("package-lock.json", npm_lock(ms="a"), npm_lock(ms="b")),
        ("pom.xml", "<project/>", "<project><build/></project>"),
    ],
)
def test_anything_else_steers_the_check(path, old, new):
    assert steers_check(change(path, old, new))


@pytest.mark.parametrize(
    ("written", "wanted"), [("^1.2", "<2,>=1.2"), ("^0.2.3", "<0.3,>=0.2.3"), ("~1.2.3", "<1.3,>=1.2.3"), ("*", "")]
)
def test_poetrys_ranges_are_read_as_pip_writes_them(written, wanted):
    found = read_manifest("pyproject.toml", f'[tool.poetry.dependencies]\nrich = "{written}"')
    assert [str(one) for one in found.dependencies] == [f"rich{wanted}"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab1.-/:@=<> #[];\\\n", max_size=12), st.text("ab1.-/:@^ \n", max_size=8))
def test_no_dependency_can_pass_for_an_option_a_path_or_an_address(name, wanted):
    texts = {"requirements.txt": name + wanted, "package.json": package(dependencies={name: wanted})}
    for one in (one for path, text in texts.items() for one in read_manifest(path, text).dependencies):
        assert one.name[0] not in "-./"
        assert not set(one.wanted) & set("/:@\n")


def test_only_the_projects_new_dependencies_are_installed():
    moved = [change("requirements.txt", "rich\n", None), change("pyproject.toml", None, PROJECT)]
    others = [change(path, None, "attrs\n") for path in ("tests/fixtures/a/requirements.txt", "constraints.txt")]
    changes = changes_in([*moved, *others, change("web/package.json", package(), package(dependencies={"ms": "2"}))])
    assert (changes.packages, changes.removed) == (["ms@2"], set())


def test_a_result_says_what_was_not_installed_or_locked():
    diff = [
        change("api/pyproject.toml", PROJECT, PROJECT.replace("rich", "attrs")),
        change("uv.lock", "", "# By hand."),
    ]
    assert unsettled(diff, ["uv.lock"], [], []) == ["attrs was not installed", "uv.lock was not brought up to date"]
    assert unsettled(diff, ["uv.lock"], ["attrs"], [diff[1].new.blob]) == []
    compiled = unsettled([change("requirements.in", "", "attrs")], ["requirements.txt"], ["attrs"], [])
    assert compiled == ["requirements.txt was not brought up to date"]


@pytest.mark.parametrize(
    ("more", "lock_blobs", "is_asked"),
    [
        ("", ["0" * 40], False),
        ("", [], True),
        ("[dependency-groups]\ndev = ['other']\n", ["0" * 40], True),
        ("[build-system]\nrequires = ['other']\n", [], True),
        ("[tool.uv]\nindex-url = 'http://a.test'\n", ["0" * 40], True),
    ],
)
def test_the_merge_asks_again_only_about_what_nobody_allowed(more, lock_blobs, is_asked):
    diff = [change("pyproject.toml", PROJECT, PROJECT.replace("rich", "attrs") + more)]
    diff += [change("uv.lock", "", "# New.")] * (not more)
    approvals = ApprovalsState(packages=["attrs", "-rich"], lock_blobs=lock_blobs)
    assert bool(question_about(diff, ["dependency_change"], approvals)) == is_asked
    assert question_about(diff, ["dependency_change", "merge"], approvals)
