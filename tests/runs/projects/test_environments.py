"""Projects whose dependencies lie where uv, Poetry or npm put them. Each is fixed in one call, with no flag."""

import json
import sys

import pytest

from tests.harness.checks import NODE_MODULES
from tests.harness.model import block, in_turn
from tests.harness.packages import npm_package, repack, wheel
from tests.harness.projects import BROKEN, FIXED, TEST
from tests.harness.stack import git, repository
from tests.harness.toolchains import outside, shell_of

IGNORED = {".gitignore": ".venv/\nnode_modules/\n__pycache__/\n"}
PROJECT = "[project]\nname = 'calc'\nversion = '1'\nrequires-python = '>=3.11'\n"
ADD = "export function add(a, b) {\n  return a - b;\n}\n"


@pytest.fixture
def shell(tmp_path):
    wheels = repack(wheel(tmp_path / "wheels", "three", "1", {"three.py": ""}), "pytest")
    return shell_of(tmp_path / "home", UV_OFFLINE="1", UV_FIND_LINKS=str(wheels), UV_PYTHON=sys.executable)


def is_fixed_in_one_call(stack, model, repo, check, path, text, **variables):
    model.script = in_turn(block(path, text))
    run = stack.build(repo, check=check, **variables)
    assert (run["status"], run["model_calls"], run["files"]) == ("verified", 1, [path]), run
    return git(repo, "diff", "--numstat", f"{run['branch']}^!").split()[:2] == ["1", "1"]


@pytest.mark.needs("uv")
def test_uv_run(stack, model, tmp_path, shell):
    built = (
        "[dependency-groups]\ndev = ['pytest']\n[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n"
    )
    built += "[tool.uv]\nenvironments = ['sys_platform == \"linux\"']\n"  # the folder has no wheels for Windows
    files = {"pyproject.toml": PROJECT + built, "src/calc/__init__.py": BROKEN, "tests/test_calc.py": TEST}
    outside(repo := repository(tmp_path / "repo", IGNORED | files), "uv sync --compile-bytecode", shell)
    assert is_fixed_in_one_call(stack, model, repo, "uv run pytest -q", "src/calc/__init__.py", FIXED)


@pytest.mark.needs("uv", "poetry")
def test_poetry_run_with_its_environment_outside_the_project(stack, model, tmp_path, shell):
    files = {"pyproject.toml": f"{PROJECT}[tool.poetry]\npackage-mode = false\n", "calc.py": BROKEN}
    repo = repository(tmp_path / "repo", IGNORED | files | {"test_calc.py": f"import three\n{TEST}"})
    install = 'uv pip install --compile-bytecode -p "$(poetry run printenv VIRTUAL_ENV)" three pytest'
    outside(repo, install, shell | {"POETRY_VIRTUALENVS_OPTIONS_NO_PIP": "true"})
    cache = str(tmp_path / "home/.cache")
    assert is_fixed_in_one_call(stack, model, repo, "poetry run pytest -q", "calc.py", FIXED, XDG_CACHE_HOME=cache)


@pytest.mark.needs("npm")
def test_node_modules_in_a_subfolder(stack, model, tmp_path, shell):
    package = {"type": "module", "scripts": {"test": "node --test"}, "dependencies": {"three": "file:three.tgz"}}
    test = "import test from 'node:test';\nimport { equal } from 'node:assert';\nimport three from 'three';\n"
    files = {
        "package.json": json.dumps(package),
        "three.tgz": npm_package("three", {"index.js": "module.exports = 3"}),
        "calc.js": ADD,
        "calc.test.js": f"{test}import {{ add }} from './calc.js';\ntest('adds', () => equal(add(1, 2), three));\n",
    }
    repo = repository(tmp_path / "repo", IGNORED | {f"web/{name}": text for name, text in files.items()})
    outside(repo / "web", "npm install --offline --no-package-lock", shell)
    assert is_fixed_in_one_call(stack, model, repo, "cd web && npm test", "web/calc.js", ADD.replace("-", "+"))


@pytest.mark.needs("npm")
def test_vitest_with_a_config_file(stack, model, tmp_path):
    test = "import { expect, test } from 'vitest';\nimport { add } from './calc.js';\n"
    files = {
        "package.json": json.dumps({"type": "module", "scripts": {"test": "vitest run"}}),
        "vitest.config.js": "import { defineConfig } from 'vitest/config';\nexport default defineConfig({});\n",
        "calc.js": ADD,
        "calc.test.js": f"{test}test('adds', () => expect(add(1, 2)).toBe(3));\n",
    }
    repo = repository(tmp_path / "repo", {".gitignore": "node_modules\n"} | files)
    (repo / "node_modules").symlink_to(NODE_MODULES)
    assert is_fixed_in_one_call(stack, model, repo, "npm test", "calc.js", ADD.replace("-", "+"))
