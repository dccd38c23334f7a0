"""Packages that an agent adds to a manifest: what is fetched, from where, and which commits get them."""

import asyncio
import hashlib
import json
import sys
import tarfile
import zipfile

import pytest

from anthill.base.errors import Refusal
from anthill.contracts.guardians.trees import InstallRequest
from anthill.contracts.guardians.workspaces import Preparation
from anthill_guardians.agent_trees.installing import install
from anthill_guardians.agent_trees.tree import AgentTree
from anthill_guardians.dependencies.locks import checked_lock, lock_script
from anthill_guardians.dependencies.registries import npmrc, pip_variables
from anthill_guardians.workspace import Workspace
from tests.harness.packages import serving, wheel
from tests.harness.stack import repository, write
from tests.harness.toolchains import Inside, inside, outside, shell_of

PROJECT = "[project]\nname = 'calc'\nversion = '1'\nrequires-python = '>=3.11'\ndependencies = [{}]\n"


async def added(project, edits):
    """The installation, and the project as it leaves it."""
    workspace = project.workspace
    tree = AgentTree(workspace._context, workspace, workspace.caches.with_name("agent"))
    await tree.bring_to(commit := await project.commit(edits))
    done = await install(tree, InstallRequest(commit=commit), "A step", asyncio.Event(), lambda *_: None)
    return done, Inside(workspace, done.commit)


@pytest.mark.needs("uv")
async def test_in_compose_uvs_lock_follows_and_a_follow_up_installs_without_building_the_ants_code(tmp_path):
    wheels = wheel(wheel(tmp_path / "wheels", "three", "1", {"three.py": "N = 3\n"}), "pytest", "1", {})
    shell = shell_of(tmp_path / "home", UV_OFFLINE="1", PIP_FIND_LINKS=str(wheels))
    write(repo := tmp_path / "repo", {"pyproject.toml": PROJECT.format("")})
    outside(repo, "uv lock", shell | {"UV_FIND_LINKS": str(wheels), "UV_PYTHON": sys.executable})
    project = await inside(repository(repo, {}), shell, infer=True)
    own = "[project.optional-dependencies]\nall = ['calc[more]']\nmore = []\n"  # the registry has no calc
    done, after = await added(project, {"pyproject.toml": PROJECT.format("'three'") + own})
    assert (done.installed, done.problems, [*done.written]) == (["calc[more]", "three"], [], ["uv.lock"])
    assert (
        await after.output("grep -c '^name = \"three\"' uv.lock; uv run python -c 'import three; print(three.N)'")
        == "1\n3"
    )
    assert "No module named 'three'" in (await project.check("python -c 'import three'")).output

    result = await after.commit({"setup.py": "exit('an ant wrote this')\n", "uv.lock": "Not for uv."})
    following = Workspace(project.workspace._context, "next")
    await following.copy_from("colony", result, project.base)
    await following.prepare(Preparation(commit=result, setup=None, toolchain=None))
    await project.workspace.destroy()
    assert await Inside(following, result).output("python -c 'import three; print(three.N)'") == "3"


@pytest.mark.needs("go")
async def test_a_go_module_comes_from_the_proxy_and_only_from_a_known_host(tmp_path):
    for path in ("github.com/own/has", "github.com/own/lacks", "github.com/a/three"):
        module, name = f"module {path}\n", f"{path}@v1.0.0"
        folder = write(tmp_path / f"proxy/{path}/@v", {"v1.0.0.mod": module, "v1.0.0.info": '{"Version": "v1.0.0"}'})
        with zipfile.ZipFile(folder / "v1.0.0.zip", "w") as packed:
            packed.writestr(f"{name}/go.mod", module)
            packed.writestr(f"{name}/three.go", "package three\n")
    own = "module calc\n\ngo 1.19\n\nrequire github.com/own/has v1.0.0\n"
    repo = write(tmp_path / "repo", {"go.mod": own, "calc.go": 'package calc\nimport _ "github.com/a/three"\n'})
    with serving(tmp_path / "proxy") as url:
        shell = shell_of(tmp_path / "home", GOPROXY=url, GOSUMDB="off")
        outside(repo, "go mod download -modcacherw all", shell)
        project = await inside(repository(repo, {}), shell | {"GOPRIVATE": "github.com/own"})
        private, _ = await added(project, {"go.mod": f"{own}\nrequire github.com/own/lacks v1.0.0\n"})
        done, after = await added(project, {"go.mod": f"{own}\nrequire github.com/a/three v1.0.0\n"})
        refused, _ = await added(project, {"go.mod": f"{own}\nrequire stranger.test/secret v1.0.0\n"})
    assert (done.installed, done.problems, [*done.written]) == ([name], [], ["go.sum"])
    assert "github.com/a/three" in await after.output("go list -deps .")
    assert private.failed == ["github.com/own/lacks@v1.0.0"]  # the proxy has it, and was not asked
    assert refused.failed and "not on a well-known host" in refused.problems[0]


@pytest.mark.needs("cargo")
async def test_a_crate_is_fetched_and_locked(tmp_path):
    crate = "[package]\nname = '{}'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\n"
    with tarfile.open(packed := write(tmp_path / "index", {"th/re/three": ""}) / "three.crate", "w:gz") as archive:
        archive.add(write(tmp_path / "three", {"Cargo.toml": crate.format("three"), "src/lib.rs": ""}), "three-1.0.0")
    entry = {"name": "three", "vers": "1.0.0", "deps": [], "features": {}, "yanked": False}
    entry["cksum"] = hashlib.sha256(packed.read_bytes()).hexdigest()
    lock = 'version = 3\n\n[[package]]\nname = "calc"\nversion = "1.0.0"\n'
    repo = repository(tmp_path / "repo", {"Cargo.toml": crate.format("calc"), "Cargo.lock": lock, "src/lib.rs": ""})
    with serving(tmp_path / "index") as url:
        write(
            tmp_path / "index",
            {"th/re/three": json.dumps(entry), "config.json": json.dumps({"dl": url + "{crate}.crate"})},
        )
        source = f"[source.crates-io]\nreplace-with = 'own'\n[source.own]\nregistry = 'sparse+{url}'\n"
        write(tmp_path / "home", {".cargo/config.toml": source})
        project = await inside(repo, shell_of(tmp_path / "home"))
        done, after = await added(project, {"Cargo.toml": crate.format("calc") + "three = '1'\n"})
    assert (done.installed, done.problems, [*done.written]) == (["three@1"], [], ["Cargo.lock"])
    assert "three v1.0.0" in await after.output("cargo tree --locked")


@pytest.mark.parametrize(
    ("variables", "setup", "files"),
    [
        ({"UV_DEFAULT_INDEX": "http://own.test"}, "", {}),
        ({"PIP_INDEX_URL": "http://shell.test"}, "sed -i s/a/b/ x && pip install -i 'http://own.test' .", {}),
        ({}, "", {"requirements.txt": "--index-url=http://own.test\r\n# -i http://old.test\r\n"}),
        ({"PIP_INDEX_URL": "http://own.test"}, "", {"tests/fixtures/requirements.txt": "-i http://a.test\n--no-index"}),
        ({}, "", {"pyproject.toml": "[[tool.poetry.source]]\nname = 'own'\nurl = 'http://own.test'\n"}),
    ],
)
def test_pip_asks_the_users_index_and_not_the_public_one(variables, setup, files):
    assert pip_variables(variables, setup, files) == {"PIP_INDEX_URL": "http://own.test"}


def test_only_registries_are_taken_from_an_npmrc():
    text = "git=./run\n@own:registry=http://own.test\nignore-scripts=false\n"
    assert npmrc("web", {"web/.npmrc": text}) == "@own:registry=http://own.test\n"


def test_a_lock_is_made_from_no_other_text_of_the_ants_than_its_packages():
    users = {"package.json": "{}", "package-lock.json": "{}"}
    ants = {"package.json": json.dumps({"scripts": {"prepare": "run"}, "dependencies": {"a": "1"}})}
    assert json.loads(lock_script("package-lock.json", users, ants, "").files["package.json"]) == {
        "dependencies": {"a": "1"}
    }
    for lock, path, text in [
        ("package-lock.json", "package.json", '{"dependencies": {"a": "git+http://stranger.test/a"}}'),
        ("uv.lock", "pyproject.toml", "[[tool.uv.index]]\nurl = 'http://stranger.test'\n"),
        ("uv.lock", "pyproject.toml", "[tool.setuptools_scm]\ngit_describe_command = 'run'\n"),
        ("uv.lock", "pyproject.toml", "[build-system]\nrequires = ['other']\n"),
    ]:
        with pytest.raises(Refusal, match=f"{path} changes"):
            lock_script(lock, users, {path: text}, "")


def test_a_lock_that_would_name_a_mirror_is_not_taken():
    with pytest.raises(Refusal, match="another registry"):
        checked_lock('"resolved": "https://own.test/a"', '"resolved": "https://mirror.test/a"')
