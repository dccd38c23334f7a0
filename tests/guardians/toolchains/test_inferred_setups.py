"""Which folders and tools an inferred set-up takes. The other files here run them."""

import json
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill_guardians.runner.manifests import MANIFESTS, infer_setup

BUILT = "[build-system]\nrequires = ['setuptools']\n"
NODE = '{"dependencies": {"a": "1"}}'
_STEP = re.compile(
    r"(?:cd|uv[ _]sync|uv pip install|poetry install|(?<!_)pipenv|p?npm|yarn|need_manager|use_manager|use_corepack|go mod|cargo) \w*[^&|;)]*"
)


def steps(files, check=""):
    assert all(map(MANIFESTS.fullmatch, files))
    if (setup := infer_setup(files, check)) is None:
        return None
    command = re.sub(r"command -v \w+| -n?q| --no-(audit|fund)| --loglevel=error", "", setup.command)
    found = (step.strip().replace("uv pip install", "pip") for step in _STEP.findall(command))
    return "; ".join(step for step in found)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"requirements.txt": "# none yet\n\n", "package.json": '{"scripts": {}}', "go.mod": "module a\n", "Cargo.toml": ""}, None),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 80\n"}, None),
        ({"pyproject.toml": f"{BUILT}[project]\nname = 'a'\ndependencies = []\n"}, "pip -e ."),
        ({"requirements/base.txt": "a", "dev-requirements.txt": "b\r\n", "tests/requirements.txt": "c"}, "pip -r dev-requirements.txt -r requirements/base.txt -r tests/requirements.txt"),
        ({"setup.py": "setup(install_requires=['a'])"}, "pip -e '.[test,tests,testing,dev]'"),
        ({"pyproject.toml": "[project]\noptional-dependencies = {test = ['b'], gpu = ['c']}"}, "pip -r pyproject.toml --extra test"),
        ({"pyproject.toml": "[dependency-groups]\ndev = ['a']\ndocs = ['c']"}, "pip --group dev"),
        ({"pyproject.toml": "[tool.uv]\ndev-dependencies = ['a']"}, "uv sync --inexact --all-packages -p .venv"),
        ({"pyproject.toml": "[dependency-groups]\ntests = []", "uv.lock": "", "requirements.txt": "a"}, "uv_sync --frozen --all-packages -p .venv --group tests"),
        ({"pyproject.toml": "[tool.poetry]\npackage-mode = false\ngroup.test.optional = true"}, "poetry install -n --compile --no-root --with test"),
        ({"Pipfile": "", "Pipfile.lock": ""}, "pipenv sync --dev"),
        ({"package.json": NODE}, "npm install --no-package-lock"),
        ({"package.json": NODE, "package-lock.json": ""}, "npm ci"),
        ({"package.json": NODE, "pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "need_manager pnpm pnpm@8; pnpm install --frozen-lockfile"),
        ({"package.json": NODE, "yarn.lock": ""}, "need_manager yarn yarn@1; yarn install --frozen-lockfile"),
        ({"package.json": '{"packageManager": "yarn@4.1.0", "workspaces": []}', "yarn.lock": ""}, "use_manager @yarnpkg/cli-dist@4.1.0; yarn install --immutable"),
        ({"package.json": '{"packageManager": "pnpm@9.1.0+sha512.ab", "workspaces": []}'}, "use_corepack pnpm; pnpm install --no-lockfile"),
        ({"go.mod": "module a\nrequire b v1\n", "Cargo.toml": "[dev-dependencies]"}, "go mod download; cargo fetch"),
    ],
)  # fmt: skip
def test_the_steps_for_each_manifest(files, expected):
    assert steps(files) == expected


PARTS = {"api/requirements.txt": "a", "web/package.json": NODE, "docs/requirements.txt": "b"}
API, WEB = "cd ./api/; pip -r requirements.txt", "cd ./web/; npm install --no-package-lock"


@pytest.mark.parametrize(
    ("more", "check", "expected"),
    [
        ({}, "cd web && npm test", WEB),
        ({}, "pytest api/tests/test_a.py::test_b", API),
        ({}, "make test", f"{API}; {WEB}"),
        ({"go.work": ""}, "go test ./...", "go mod download"),
        ({"package.json": '{"workspaces": ["web"]}', "package-lock.json": ""}, "npm test --prefix=web", "npm ci"),
        ({"tests/requirements.txt": "c"}, "pytest tests", "pip -r tests/requirements.txt"),
    ],
)
def test_the_folders_of_a_monorepo(more, check, expected):
    assert steps(PARTS | more, check) == expected


@pytest.mark.parametrize("path", ["pyproject.toml", "package.json", "web/package.json"])
def test_a_manifest_that_cannot_be_read_is_named(path):
    with pytest.raises(AnthillError, match=f"{path} cannot be read.*--setup"):
        infer_setup({path: "[" * 5000}, "cd web")


@settings(max_examples=25)
@given(st.text(st.characters(codec="utf-8", exclude_characters="/\0"), min_size=1).filter(lambda name: name[0] != "."))
def test_what_a_repository_names_stays_text(name):
    package = json.dumps({"packageManager": f"pnpm@{name}", "workspaces": []})
    command = infer_setup({f"-{name}/package.json": package}).command
    assert re.search(
        r"(use_corepack pnpm|use_manager pnpm@[\w.-]+) && pnpm install --no-lockfile\) \|\| true; }$", command
    )
    script = f'cd() {{ printf %s "$@"; exit; }}; {command}'
    assert subprocess.run(["bash", "-c", script], capture_output=True).stdout.decode() == f"./-{name}/"
