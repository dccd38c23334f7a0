"""An agent adds a package to a manifest. It is installed beside the user's environment, and the ant goes on."""

import json
import subprocess
import sys
import sysconfig
import tarfile

import pytest

from tests.harness.agents import EDIT, SUBMIT
from tests.harness.approvals import watched
from tests.harness.model import calling, in_turn, tool
from tests.harness.packages import npm_registry, serving, wheel
from tests.harness.play import play
from tests.harness.projects import CALC, TEST
from tests.harness.stack import git, repository, write
from tests.harness.toolchains import outside, shell_of

USES_PLUS = tool("write", path="calc.py", content="from plus import plus\n\n\ndef add(a, b):\n    return plus(a, b)\n")
TRIES = tool("bash", command="python -c 'import calc; print(calc.add(20, 22))'")


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """`plus` needs `base`, and `source` has no wheel."""
    folder = tmp_path_factory.mktemp("wheels")
    metadata = "Metadata-Version: 2.1\nName: plus\nVersion: 1\nRequires-Dist: base\n"
    wheel(folder, "plus", "1", {"plus.py": "import base\nplus = lambda a, b: a + b + base.ZERO\n"}, metadata)
    wheel(folder, "base", "1", {"base.py": "ZERO = 0\n"})
    with tarfile.open(folder / "source-1.tar.gz", "w:gz") as archive:
        archive.add(write(folder / "source", {"setup.py": "exit('it was built')\n"}), "source-1")
    with serving(folder) as url:
        yield url


def listing(wheels, *lines):
    return f"--no-index\n--find-links {wheels}\n" + "".join(f"{line}\n" for line in lines)


def requires(wheels, *lines):
    return tool("write", path="requirements.txt", content=listing(wheels, *lines))


def test_a_package_is_installed_beside_the_users_environment_after_two_that_cannot_be(stack, agent, tmp_path, wheels):
    repo = repository(tmp_path, CALC | {"requirements.txt": listing(wheels), ".gitignore": ".venv\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo / ".venv"], check=True)
    (packages,) = repo.glob(".venv/lib/*/site-packages")
    # The user has a `base` that the registry lacks, so it must be neither fetched nor hidden.
    own = {"base.py": "ZERO = 0\nprint('my base')\n", "base-2.dist-info/METADATA": "Name: base\nVersion: 2\n"}
    write(packages, own | {"pytest.pth": sysconfig.get_path("purelib")})
    before = sorted((repo / ".venv").rglob("*"))
    agent.script = in_turn(
        calling(USES_PLUS, TRIES),
        calling(requires(wheels, "source", "plus @ http://127.0.0.1:9/plus.whl"), SUBMIT),
        calling(requires(wheels, "plus>=1"), TRIES),
        calling(SUBMIT),
    )
    run = stack.build(
        repo, check="python -m pytest -q", VIRTUAL_ENV=str(repo / ".venv"), PATH=f"{repo}/.venv/bin:/usr/bin:/bin"
    )
    assert (run["status"], run["files"]) == ("verified", ["calc.py", "requirements.txt"]), run
    assert "add it to the project's manifest" in agent.calls[1].told
    assert "No matching distribution found for source" in agent.calls[2].told
    assert "plus.whl` is left out" in agent.calls[2].told and "Not submitted" in agent.calls[2].told
    assert "Installed: plus>=1" in agent.calls[3].told and "my base\n42" in agent.calls[3].told
    events = stack.events(run, "dependencies.installed")
    assert [(one["installed"], one["failed"]) for one in events] == [([], ["source"]), (["plus>=1"], [])]
    assert sorted((repo / ".venv").rglob("*")) == before


def test_the_set_up_names_the_registry_and_never_sees_an_ants_file(stack, agent, wheels):
    setup = f"test ! -e requirements.txt && true pip install --no-index --find-links {wheels}"
    undoes = tool("bash", command="mv requirements.txt $TMPDIR")
    redoes = tool("bash", command="mv $TMPDIR/requirements.txt .")
    agent.script = in_turn(
        calling(USES_PLUS, tool("write", path="requirements.txt", content="plus\n"), TRIES),
        calling(undoes, TRIES),
        calling(redoes, SUBMIT),
    )
    run = play(stack, CALC, setup=setup, check="python -c 'import calc; assert calc.add(1, 2) == 3'")
    assert run.status == "verified", run
    assert "42" in agent.calls[1].told and "No module named 'plus'" in agent.calls[2].told


def test_a_person_is_asked_before_the_fetch_and_not_again_at_the_merge(stack, agent, wheels):
    agent.script = in_turn(
        calling(requires(wheels, "base"), SUBMIT), calling(requires(wheels, "plus"), USES_PLUS, SUBMIT)
    )
    with watched(stack, CALC | {"requirements.txt": listing(wheels)}, approvals=["dependency_change"]) as colony:
        (first,) = colony.waiting()
        assert (first["action"], first["summary"]) == ("dependency_change", "Dependencies: install base")
        assert not (stack.home / "environments/added" / colony.id).exists()
        colony.decide(first, False, reason="Use plus.")
        (second,) = colony.waiting()
        assert second["arguments"] == {"packages": ["plus"], "removed": []}
        colony.decide(second, True)
        run = colony.played()
    assert (run.status, len(run.events("approval.requested"))) == ("verified", 2), run
    assert "nothing was installed" in agent.calls[1].told and "Use plus." in agent.calls[1].told


@pytest.mark.needs("npm")
def test_a_node_package_joins_the_users_and_the_lock_follows(stack, agent, tmp_path):
    (registry := tmp_path / "registry").mkdir()
    package = {"name": "calc", "scripts": {"test": "node --test"}, "dependencies": {"zero": "^1.0.0"}}
    added = package | {"dependencies": {"@math/plus": "^1.0.0", "zero": "^1.0.0"}}
    test = "require('node:test')('adds', () => require('node:assert').equal(require('./calc')(1, 2), 3));\n"
    files = {"package.json": json.dumps(package), "calc.js": "module.exports = () => 0;\n", "calc.test.js": test}
    agent.script = in_turn(
        calling(
            tool("bash", command="ls node_modules"),
            tool("write", path="package.json", content=json.dumps(added)),
            tool("write", path="calc.js", content="require('zero').is = 0;\nmodule.exports = require('@math/plus');\n"),
            tool("bash", command="npm test"),
            SUBMIT,
        )
    )
    with serving(registry) as url:
        npm_registry(registry, url, "zero", {"index.js": ""})
        plus = {"index.js": "module.exports = (a, b) => a + b + require('zero').is;"}  # the user's copy of its peer
        npm_registry(registry, url, "@math/plus", plus, peerDependencies={"zero": "1"}, scripts={"install": "false"})
        write(repo := tmp_path / "repo", files | {".npmrc": f"registry={url}\n", ".gitignore": "node_modules\n"})
        outside(repo, "npm install --no-audit", shell_of(tmp_path / "home"))
        run = stack.build(repository(repo, {}), "--include", ".npmrc", check="npm test")
    assert (run["status"], run["files"]) == ("verified", ["calc.js", "package-lock.json", "package.json"]), run
    lock = json.loads(git(repo, "show", f"{run['branch']}:package-lock.json"))["packages"]
    assert lock[""]["dependencies"] == added["dependencies"] and "node_modules/@math/plus" in lock
    assert not (repo / "node_modules/@math").exists()


def test_a_project_from_nothing_gets_the_packages_in_its_manifest(stack, agent, wheels):
    manifest = (
        "[project]\nname = 'calc'\nversion = '1'\ndependencies = ['plus']\n[dependency-groups]\ndev = ['pytest']\n"
    )
    files = {"pyproject.toml": manifest, "test_calc.py": TEST}
    agent.script = in_turn(
        calling(*(tool("write", path=p, content=text) for p, text in files.items()), USES_PLUS, SUBMIT)
    )
    run = stack.build(None, check=None, goal="A library that adds", PIP_FIND_LINKS=wheels, UV_OFFLINE="1")
    assert (run["status"], run["files"]) == ("self_tested", ["calc.py", "pyproject.toml", "test_calc.py"]), run


def test_a_result_whose_package_was_never_installed_needs_review(stack, agent, wheels):
    agent.script = in_turn(calling(requires(wheels, "absent"), EDIT), calling(SUBMIT))
    run = play(stack, CALC | {"requirements.txt": listing(wheels)})
    assert (run.status, run["evidence"]["unsettled"]) == ("needs_review", ["absent was not installed"]), run
    assert [one["failed"] for one in run.events("dependencies.installed")] == [["absent"]] * 2
