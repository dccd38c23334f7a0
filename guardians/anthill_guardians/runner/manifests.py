"""Infers a set-up command from a project's manifests: which folders need one, and each tool's steps."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.toolchain import named_folders
from anthill_guardians.environments import Setup

MAX_FOLDERS = 20
_KIND = "(base|common|dev|development|tests?|testing)"
_REQUIREMENTS = rf"(requirements([-_./]{_KIND})?|{_KIND}[-_]requirements|tests?/requirements)\.txt"
_PROJECTS = r"pyproject\.toml|setup\.py|Pipfile|package\.json|go\.(mod|work)|Cargo\.toml|requirements\.txt"
MANIFESTS = re.compile(
    rf"(?!(.*/)?node_modules/)([^/]+/){{0,4}}({_REQUIREMENTS}|{_PROJECTS}|setup\.cfg|(uv|poetry|Pipfile|yarn)\.lock"
    r"|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.yarnrc\.yml)"
)
_NOT_A_PART = re.compile(
    r"(^|/)(\.[^/]*|docs?|website|examples?|samples?|demos?|bench(marks?|es)?|tests?|testdata|fixtures|templates?"
    r"|vendor|third[-_]party|fuzz)/"
)
_RUNS_A_SCRIPT = re.compile(r"\b(make|just|task|cd)\b|\.sh\b")
_FOR_TESTS = ("test", "tests", "testing", "dev")
_PIP = "uv pip install -q"
_FUNCTIONS = r"""exec 2>&1 # some tools fail on stdout, and the error quotes the last lines
new_venv() { # the Python that the project asks for may be one that uv cannot download
  { uv venv -qc || uv venv -qc --no-project -p python3; } && export VIRTUAL_ENV=$PWD/.venv
}
any_version() { test -e PKG-INFO || git rev-parse HEAD >/dev/null || export SETUPTOOLS_SCM_PRETEND_VERSION=0; }
need_pytest() { test -e .venv/bin/pytest || uv pip install -q pytest; } # ours would not see the new environment
need_pipenv() { command -v pipenv || uv tool install -q pipenv; } # it stays on PATH, for a check that starts with it
need_poetry() { command -v poetry || uv tool install -q poetry ${UV_DEFAULT_INDEX:+--with poetry-plugin-pypi-mirror}; }
uv_sync() { # the lock has its registry's addresses, so from a mirror the same versions are taken, by their hashes
  test -n "$UV_DEFAULT_INDEX" && uv export "$@" -o "$TMPDIR/locked.txt" && uv pip install -q -r "$TMPDIR/locked.txt" ||
    uv sync "$@"
}
use_corepack() { mkdir -p ~/.local/bin && corepack enable --install-directory ~/.local/bin "$1"; }
use_manager() { npm install -g --force --loglevel=error --prefix ~/.local "$1"; }
need_manager() { realpath -q "$(command -v "$1")" | grep -qv corepack || use_manager "$2"; }
"""
_PNPM_FOR_LOCK: dict[str | None, int] = {"5": 7, "6": 8}


@dataclass(frozen=True)
class _Folder:
    prefix: str
    """Its path and a slash, or nothing for the root."""
    files: Mapping[str, str]

    def has(self, *names: str) -> bool:
        return any(self.prefix + name in self.files for name in names)

    def text(self, name: str) -> str:
        return self.files.get(self.prefix + name, "")

    def above(self) -> list["_Folder"]:
        parts = self.prefix.split("/")[:-1]
        return [_Folder("".join(f"{part}/" for part in parts[:depth]), self.files) for depth in range(len(parts))]

    def parsed(self, name: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        try:
            return _table(parse(self.text(name))) if self.text(name) else {}
        except (ValueError, RecursionError) as error:
            cause = f"{self.prefix}{name} cannot be read ({str(error)[:200]})"
            advice = "Change that, or give --setup."
            raise AnthillError(f"The set-up cannot be inferred, since {cause}. {advice}", "SETUP_FAILED") from error


def infer_setup(files: Mapping[str, str], check: str = "") -> Setup | None:
    """`files` holds the text of each path that MANIFESTS matches. None if they name no dependency."""
    projects = {path[: path.rfind("/") + 1] for path in files if re.fullmatch(_PROJECTS, path.rpartition("/")[2])}
    named = [f"{folder}/" for folder in named_folders(check, lambda folder: f"{folder}/" in projects)]
    named = [prefix for prefix in named if not _is_only_a_list(_Folder(prefix, files))]
    prefixes = ["", *sorted(named)[:MAX_FOLDERS]]
    steps = [step for prefix in prefixes for step in _steps(_Folder(prefix, files))]
    if not named and (not steps or _RUNS_A_SCRIPT.search(check)):
        # The check may not need these, so it is left to say whether one is missing.
        others = sorted(prefix for prefix in projects if 0 < prefix.count("/") < 3 and not _NOT_A_PART.search(prefix))
        steps += [
            f"{{ {step} || true; }}" for prefix in others[:MAX_FOLDERS] for step in _steps(_Folder(prefix, files))
        ]
    return Setup(" && ".join(steps), inferred=True, functions=_FUNCTIONS) if steps else None


def _is_only_a_list(folder: _Folder) -> bool:
    """tests/requirements.txt belongs to the project above it."""
    others = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml")
    return bool(re.search(r"(^|/)tests?/$", folder.prefix)) and not folder.has(*others)


def _steps(folder: _Folder) -> Iterator[str]:
    enter = [f"cd {shlex.quote(f'./{folder.prefix}')}"] if folder.prefix else []
    for tool in (_python, _node, _go, _cargo):
        if steps := list(tool(folder)):
            yield f"({' && '.join([*enter, *steps])})"


def _python(folder: _Folder) -> Iterator[str]:
    pyproject = folder.parsed("pyproject.toml", tomllib.loads)
    in_workspace = any("[tool.uv.workspace]" in above.text("pyproject.toml") for above in folder.above())
    if in_workspace and folder.has("pyproject.toml") and not folder.has("uv.lock", "poetry.lock"):
        return
    steps = [*_locked(folder, pyproject)] or [*_requirements(folder), *_unlocked(folder, pyproject)]
    scripts = folder.text("setup.py") + folder.text("setup.cfg")
    from_git = re.search("scm|vcs", str(pyproject.get("build-system"))) or re.search("[_-]scm", scripts)
    start, end = ["new_venv", *(["any_version"] if from_git else [])], "need_pytest"
    if steps:
        yield from (*start, *steps, end)
    elif _is_package(folder, pyproject):  # it has no dependencies, but its tests may ask for its metadata
        yield f"{{ {' && '.join([*start, f'{_PIP} -e .', end])} || rm -rf .venv; }}"


def _locked(folder: _Folder, pyproject: dict[str, Any]) -> Iterator[str]:
    if folder.has("uv.lock"):
        chosen = _extras(pyproject, "--extra") + _groups(pyproject, "--group")
        yield f"uv_sync -q --frozen --all-packages -p .venv{chosen}"
    elif folder.has("poetry.lock"):
        yield from _poetry(pyproject)
    elif folder.has("Pipfile.lock"):
        yield from ("need_pipenv", "pipenv sync --dev")


def _requirements(folder: _Folder) -> Iterator[str]:
    names = (path.removeprefix(folder.prefix) for path in sorted(folder.files) if path.startswith(folder.prefix))
    lists = [name for name in names if re.fullmatch(_REQUIREMENTS, name)]
    if lists := [name for name in lists if re.search(r"(?m)^[ \t]*[^#\s]", folder.text(name))]:
        yield " ".join([_PIP, *(f"-r {shlex.quote(name)}" for name in lists)])


def _unlocked(folder: _Folder, pyproject: dict[str, Any]) -> Iterator[str]:
    project, extras, groups = _table(pyproject, "project"), _extras(pyproject, "--extra"), _groups(pyproject, "--group")
    scripts = folder.text("setup.py") + folder.text("setup.cfg")
    needs_more = extras or groups or project.get("dependencies") or "dependencies" in str(project.get("dynamic"))
    if folder.has("Pipfile"):
        yield from ("need_pipenv", "pipenv install --dev --skip-lock")
    if _table(pyproject, "tool", "poetry"):
        yield from _poetry(pyproject)
    elif _table(pyproject, "tool", "uv").keys() & {"workspace", "dev-dependencies", "package"}:
        yield f"uv sync -q --inexact --all-packages -p .venv{extras}{groups}"
    elif _is_package(folder, pyproject):
        if needs_more or project.get("scripts") or re.search("(install|extras)_require|console_scripts", scripts):
            yield f"{_PIP} -e '.[{','.join(_FOR_TESTS)}]'{groups}"  # uv passes over the extras that it lacks
    elif needs_more:
        yield f"{_PIP}{f' -r pyproject.toml{extras}' if project else ''}{groups}"


def _is_package(folder: _Folder, pyproject: dict[str, Any]) -> bool:
    return folder.has("setup.py") or "build-system" in pyproject or "scripts" in _table(pyproject, "project")


def _poetry(pyproject: dict[str, Any]) -> Iterator[str]:
    yield "need_poetry"
    groups = _options("--with", _table(pyproject, "tool", "poetry", "group") | _table(pyproject, "dependency-groups"))
    yield f"poetry install -n --compile --no-root{_extras(pyproject, '--extras')}{groups}"
    # The project may be an application that cannot be packaged, and is tested from its folder.
    if _table(pyproject, "tool", "poetry").get("package-mode") is not False:
        yield "{ poetry install -nq --only-root || true; }"


def _extras(pyproject: dict[str, Any], option: str) -> str:
    declared = _table(pyproject, "project", "optional-dependencies") | _table(pyproject, "tool", "poetry", "extras")
    return _options(option, declared)


def _groups(pyproject: dict[str, Any], option: str) -> str:
    return _options(option, _table(pyproject, "dependency-groups"))


def _options(option: str, declared: dict[str, Any]) -> str:
    return "".join(f" {option} {name}" for name in _FOR_TESTS if name in declared)


def _node(folder: _Folder) -> Iterator[str]:
    package = folder.parsed("package.json", json.loads)
    is_locked = folder.has("package-lock.json", "npm-shrinkwrap.json")
    is_own = is_locked or folder.has("pnpm-lock.yaml", "yarn.lock")
    if not is_own and any(map(_is_node_workspace, folder.above())):
        return
    if not (_is_node_workspace(folder) or package.get("dependencies") or package.get("devDependencies")):
        return
    name, _, version = str(package.get("packageManager", "")).partition("@")
    if name == "pnpm" or (not name and folder.has("pnpm-lock.yaml", "pnpm-workspace.yaml")):
        lock = re.search(r"lockfileVersion: '?(\d+)", folder.text("pnpm-lock.yaml"))
        yield _manager("pnpm", version, _PNPM_FOR_LOCK.get(lock and lock[1], 10))
        yield f"pnpm install --{'frozen-lockfile' if folder.has('pnpm-lock.yaml') else 'no-lockfile'}"
    elif name == "yarn" or (not name and not is_locked and folder.has("yarn.lock")):
        is_modern = not version.startswith("1.") if version else folder.has(".yarnrc.yml")
        yield _manager("yarn", version, 4 if is_modern else 1)
        frozen = " --immutable" if is_modern else " --frozen-lockfile"
        yield f"yarn install{frozen if folder.has('yarn.lock') else ''}"
    else:
        yield f"npm {'ci' if is_locked else 'install --no-package-lock'} --no-audit --no-fund --loglevel=error"


def _manager(name: str, pinned: str, usual: int) -> str:
    """Corepack checks a pinned hash. Without one it wants the registry's signature, which mirrors often drop."""
    if pinned and not re.fullmatch(r"\d[\w.-]*", pinned, re.ASCII):
        return f"use_corepack {name}"
    package = f"{'@yarnpkg/cli-dist' if name == 'yarn' and usual > 1 else name}@{pinned or usual}"
    return f"use_manager {package}" if pinned else f"need_manager {name} {package}"


def _is_node_workspace(folder: _Folder) -> bool:
    return folder.has("pnpm-workspace.yaml") or '"workspaces"' in folder.text("package.json")


def _go(folder: _Folder) -> Iterator[str]:
    if folder.has("go.work") or re.search(r"(?m)^require\b", folder.text("go.mod")):
        yield "if command -v go; then go mod download; fi"


def _cargo(folder: _Folder) -> Iterator[str]:
    if re.search(r"dependencies[].]|\[workspace]", folder.text("Cargo.toml")):
        yield "if command -v cargo; then cargo fetch -q; fi"


def _table(value: Any, *keys: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return _table(value.get(keys[0]), *keys[1:]) if keys else value
