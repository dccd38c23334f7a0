"""Python environments in a job: they are found, and their editable installs follow the candidate."""

import os
import sys
from pathlib import Path

import pytest
from setuptools.command.editable_wheel import _finder_template

from tests.harness.packages import serving, wheel
from tests.harness.stack import git, repository, write
from tests.harness.toolchains import inside, outside, shell_of

pytestmark = pytest.mark.needs("uv")
PYTHON = Path(sys.executable).resolve()


def package(name, more=""):
    built = "[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n"  # uv needs no download for it
    return f"{built}[project]\nname = '{name}'\nversion = '1'\nrequires-python = '>=3.11'\n{more}\n"


@pytest.fixture
def shell(tmp_path):
    """Its only registry is a folder, and its PATH has no pytest."""
    wheels = wheel(tmp_path / "wheels", "three", "1", {"three.py": "N = 'one'"})
    script = {"pytest.py": "def main(): print('the project\\'s')"}
    wheel(
        wheels,
        "pytest",
        "1",
        script | {"pytest-1.dist-info/entry_points.txt": "[console_scripts]\npytest = pytest:main"},
    )
    folders = [folder for folder in os.environ["PATH"].split(":") if not Path(folder, "pytest").exists()]
    path = ":".join([str(PYTHON.parent), *folders] if not PYTHON.with_name("pytest").exists() else folders)
    return shell_of(tmp_path / "home", PATH=path, UV_OFFLINE="1", UV_FIND_LINKS=str(wheels), UV_PYTHON=str(PYTHON))


@pytest.mark.parametrize("how", ["found", "found, with Landlock only", "given", "inferred"])
async def test_a_uv_workspace_follows_the_candidate_and_its_lock(tmp_path, shell, how):
    files = {
        ".gitignore": ".venv\n",
        "pyproject.toml": "[tool.uv.workspace]\nmembers = ['packages/*']\n[tool.uv.sources]\na.workspace = true\n",
        "packages/a/pyproject.toml": package("a", "dependencies = ['three']"),
        "packages/a/src/a/__init__.py": "AGE = 'old'",
        "packages/b/pyproject.toml": package("b", "dependencies = ['a']\nscripts.b = 'b:main'"),
        "packages/b/src/b/__init__.py": "import a, three\ndef main(): print(a.AGE, three.N)",
    }
    outside(repo := repository(tmp_path / "repo", files), "uv sync --all-packages", shell)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Lock")
    wheel(tmp_path / "wheels", "three", "2", {"three.py": "N = 'two'"})
    setup = "uv sync --frozen --all-packages" if how == "given" else None
    job = await inside(repo, shell, setup=setup, infer=how == "inferred", bubblewrap="Landlock" not in how)
    ways = [
        "uv run b",
        "uv run --locked --package b b",
        "b",
        ".venv/bin/b",
        "env -i .venv/bin/python -Ic 'import b; b.main()'",
    ]
    ways += ["(. .venv/bin/activate; cd /; PYTHONPATH= b)"]
    printed = await job.output(" && ".join(ways), {"packages/a/src/a/__init__.py": "AGE = 'new'"})
    assert printed.splitlines() == ["new one"] * len(ways)


@pytest.mark.parametrize("infer", [False, True])
async def test_each_part_of_a_monorepo_has_its_own_environment(tmp_path, shell, infer):
    files = {}
    for part in ("api", "worker"):
        files[f"services/{part}/pyproject.toml"] = package("app", "dependencies = ['pytest']")
        files[f"services/{part}/src/app/__init__.py"] = "print('old')"
    repo = repository(tmp_path / "repo", files)
    outside(repo, "uv sync --project services/api; uv sync --project services/worker", shell)
    check = "cd services/worker && pytest && python -c 'import app' && cd - >&2 && services/api/.venv/bin/python -Ic 'import app'"
    job = await inside(repo, shell, check, infer=infer)
    edits = {f"services/{part}/src/app/__init__.py": f"print('{part}')" for part in ("api", "worker")}
    assert (await job.output(check, edits)).splitlines() == ["the project's", "worker", "api"]


async def test_a_copy_and_a_renamed_folder_follow_the_candidate_in_an_active_environment(tmp_path, shell):
    files = {"libs/a/pyproject.toml": package("a"), "libs/a/src/a/__init__.py": "", "code/__init__.py": ""}
    repo, active = repository(tmp_path / "repo", files), tmp_path / "active"
    outside(repo, f"uv venv {active}; uv pip install -p {active} ./libs/a", shell)
    finder = {"__editable___p_finder.py": _finder_template("p", {"p": str(repo / "code")}, {})}
    finder["p.pth"] = "import __editable___p_finder; __editable___p_finder.install()"
    write(next(active.glob("lib/*/site-packages")), finder)
    job = await inside(repo, shell | {"VIRTUAL_ENV": str(active), "PATH": f"{active}/bin:{shell['PATH']}"})
    edits = {"libs/a/src/a/__init__.py": "print('a')", "code/__init__.py": "print('p')"}
    assert await job.output("python -c 'import a, p'", edits) == "a\np"


async def test_a_tool_with_an_environment_of_its_own_starts(tmp_path, shell):
    outside(tmp_path, "uv tool install pytest", shell)
    write(tmp_path / "home", {".local/share/keyrings/login": "secret"})
    shell["PATH"] = f"{tmp_path}/home/.local/bin:{shell['PATH']}"
    job = await inside(repository(tmp_path / "repo", {"check.sh": "pytest"}), shell, "sh check.sh")
    assert await job.output(f"sh check.sh && ! cat {tmp_path}/home/.local/share/keyrings/login") == "the project's"


@pytest.mark.needs("poetry")
async def test_an_inferred_setup_follows_poetrys_lock(tmp_path, shell):
    write(tmp_path / "wheels", {"three/index.html": '<a href="../three-1-py3-none-any.whl">three</a>'})
    with serving(tmp_path / "wheels") as url:
        source = f"[[tool.poetry.source]]\nname = 'ours'\nurl = '{url}'\n"
        repo = write(
            tmp_path / "repo",
            {"pyproject.toml": f"[tool.poetry]\npackage-mode = false\ndependencies.three = '*'\n{source}"},
        )
        outside(repo, "uv venv; poetry lock; rm -r .venv", shell | {"POETRY_KEYRING_ENABLED": "false"})
        wheel(tmp_path / "wheels", "three", "2", {"three.py": "N = 'two'"})
        with (tmp_path / "wheels/three/index.html").open("a") as page:
            page.write('<a href="../three-2-py3-none-any.whl">three</a>')
        job = await inside(repository(repo, {}), shell, infer=True)
    assert await job.output("python -c 'import three; print(three.N)'") == "one"
