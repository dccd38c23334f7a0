"""Finds the paths and variables that the sandbox needs for a command to run as it does in this shell, and no more.

The original project folder is never exposed: an editable install would otherwise test that, not the candidate.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from anthill.contracts.guardians import managers
from anthill.contracts.guardians.downloads import URL_WITH_PASSWORD, find_stores, go_settings, readable_parts
from anthill.contracts.guardians.installed import (
    Installed,
    exists,
    find_installed,
    has_modules,
    import_folders,
    source_folders,
)
from anthill.contracts.guardians.managers import Shell
from anthill.contracts.guardians.node_modules import linked_parts, own_packages, packages_to_copy
from anthill.contracts.guardians.programs import installations, likely_words, parts_of, words_of
from anthill.contracts.guardians.workspaces import Toolchain

_VARIABLES = re.compile(
    r"PATH|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|VIRTUAL_ENV|UV_(PROJECT_ENVIRONMENT|PYTHON_DOWNLOADS)"
    r"|CONDA_(PREFIX|DEFAULT_ENV)|MAMBA_ROOT_PREFIX"
    r"|PYENV_(ROOT|VERSION)|JAVA_HOME|PYTHONPATH|NODE_(ENV|PATH)|COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)"
    r"|GO(ROOT|FLAGS|PROXY|SUMDB|TOOLCHAIN|PRIVATE|NOPROXY|NOSUMDB|EXPERIMENT|AMD64)|GO111MODULE|CGO_(ENABLED|\w+FLAGS)"
    r"|RUSTUP_\w+|RUST(DOC)?FLAGS|(PIP|UV)_(\w*INDEX(_URL|_STRATEGY)?|FIND_LINKS|CERT|OFFLINE)"
    r"|SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS)|(?i:npm_config_registry|(https?|no)_proxy)"
)
_LOCATES_FILES = re.compile("CERT|_CA_|FIND_LINKS|JAVA_HOME|LD_LIBRARY_PATH|NODE_PATH|PYTHONPATH")
_ASK_PYTHON = """import importlib.util, json, site, sys
print(json.dumps([bool(importlib.util.find_spec("pytest")), site.getuserbase(), sys.base_prefix, *sys.path[1:]]))"""
_MAX_IMPORT_ROOTS = 200


@dataclass
class _Found:
    variables: dict[str, str]
    path: list[str]
    wanted: set[Path] = field(default_factory=set)
    environments: list[Path] = field(default_factory=list)
    """Python's, with the likeliest for the commands first."""
    links: dict[str, str] = field(default_factory=dict)
    search_path: list[Path] = field(default_factory=list)
    """Where the Python on PATH imports from."""


def find_toolchain(
    environment: Mapping[str, str],
    project: Path | None = None,
    commands: str = "",
    declared: str = "",
    *,
    finds_check: bool = False,
) -> Toolchain:
    """`commands` may name programs, folders of the project, and conda environments.

    So may `declared`, the commands in the project's own file, but a full path there exposes nothing.
    With `finds_check` the kernel will choose the check, so the project's own environment is preferred to PATH's.
    """
    if project and finds_check:
        declared = f"{declared}\n{likely_words(project)}"
    shell = Shell(go_settings(Shell(environment)) | dict(environment))
    stores, project = find_stores(shell), project and project.resolve()
    variables = {
        name: ":".join(_by_real_path(part, project) for part in value.split(":")) if name.endswith("PATH") else value
        for name, value in shell.variables.items()
        if _VARIABLES.fullmatch(name) and not URL_WITH_PASSWORD.search(value)
    }
    located = [Path(part) for name in filter(_LOCATES_FILES.search, variables) for part in variables[name].split(":")]
    # Our own Python has pytest. A new project has no environment to prefer to it.
    own, theirs = [str(Path(sys.executable).parent)], variables.get("PATH", os.defpath).split(os.pathsep)
    path = [folder for folder in (theirs + own if project else own + theirs) if folder.startswith("/")]
    found = _Found(variables | stores, [*path], {*located, *readable_parts(stores), *parts_of(Path(sys.base_prefix))})
    installed = find_installed(project) if project else Installed([], [], [])
    if project:
        _add_project(found, shell, project, installed, f"{commands}\n{declared}", finds_check)
    else:
        _add_python(found, shell, None)
    found.variables["PATH"] = os.pathsep.join(dict.fromkeys(found.path))
    # The project's own programs may be links to anywhere. They are followed only if the user has them on PATH.
    search_path = os.pathsep.join(one for one in found.path if one in path or not _is_within(project, one))

    imported = [folder for one in found.environments for folder in import_folders(one)]
    found.wanted |= {
        *imported,
        *found.search_path,
        *installations(search_path, found.environments, commands, declared, shell.home),
    }
    if not project:
        return Toolchain(variables=found.variables, readable=_readable(found.wanted, [shell.home, Path.home()]))
    outside = {path for path in found.wanted if not _leads_into(project, path, installed)}
    return Toolchain(
        variables=found.variables,
        readable=_readable({*outside, *installed.folders}, [shell.home, Path.home(), project]),
        links=found.links,
        import_roots=import_roots(project, found.environments, found.search_path),
        origin=str(project),
        copies=packages_to_copy(installed),
        environments=[str(one) for one in found.environments],
    )


def named_folders(commands: str, is_folder: Callable[[str], bool]) -> list[str]:
    """The folders of the project that the commands work in, as in `cd api && pytest`, each before those above it."""
    paths = (Path(os.path.normpath(word.rpartition("=")[2][:1000])) for word in words_of(commands))
    inside = (path for path in paths if path.parts and path.parts[0] not in ("/", "//", ".."))
    return [*filter(is_folder, dict.fromkeys(str(above) for path in inside for above in (path, *path.parents[:-1])))]


def likeliest_first(environments: dict[Path, Path], folders: list[Path]) -> list[Path]:
    """`environments` has each one's place in the project, and where it really is."""

    def rank(place: Path) -> tuple[int, bool, bool]:
        nearness = folders.index(place.parent) if place.parent in folders else len(folders)
        return nearness, not exists(environments[place] / "bin/pytest"), place.name != ".venv"

    return [environments[place] for place in sorted(environments, key=rank)]


def import_roots(project: Path, environments: list[Path], more: Iterable[Path] = ()) -> list[str]:
    """Only the first one's editable installs count: in a monorepo, two may each have a package of the same name."""
    folders = [folder for one in environments[:1] for folder in import_folders(one)]
    folders += [folder for one in environments for folder in source_folders(one, project, one == environments[0])]
    folders = [Path(_by_real_path(str(folder), project)) for folder in (*folders, *more)]
    own = (folder for folder in folders if folder.is_relative_to(project) and has_modules(folder))
    return [*dict.fromkeys(str(folder.relative_to(project)) for folder in own)][:_MAX_IMPORT_ROOTS]


def _is_within(project: Path | None, path: str) -> bool:
    return project is not None and "\0" not in path and Path(os.path.realpath(path)).is_relative_to(project)


def _by_real_path(path: str, project: Path | None) -> str:
    """A shell may have reached the project through a link. Only under its real name is a path moved to the copy."""
    is_aliased = project and path.startswith("/") and not Path(path).is_relative_to(project)
    return os.path.realpath(path) if is_aliased and _is_within(project, path) else path


def _leads_into(project: Path, path: Path, installed: Installed) -> bool:
    """Paths inside a dependency folder are readable already. Listing one separately would expose a link's target."""
    real = Path(_by_real_path(str(path), project))
    return real.is_relative_to(project) and (real == path or not any(map(real.is_relative_to, installed.folders)))


def _add_project(
    found: _Found, shell: Shell, project: Path, installed: Installed, commands: str, prefers_own: bool
) -> None:
    within = named_folders(commands, lambda folder: os.path.isdir(project / folder))  # noqa: PTH112 (it never raises)
    folders, variables = [*(project / folder for folder in within), project], found.variables
    places = {one: one for one in installed.environments}
    # Poetry and Pipenv prefer a project's own .venv, so theirs is offered as that.
    for folder in {*folders, *installed.python_projects}:
        if folder / ".venv" not in places and (kept := managers.kept_environment(shell, folder)):
            places[folder / ".venv"] = kept
            variables["POETRY_VIRTUALENVS_IN_PROJECT"] = "true"
    everything = {folder: folder for folder in installed.folders} | places
    found.links = {str(place.relative_to(project)): str(real) for place, real in everything.items()}
    found.links |= own_packages(project, installed)
    found.wanted |= set(linked_parts(project, installed))

    if node := managers.nvm_installation(shell, folders[0]):
        found.path.insert(0, str(node / "bin"))
    if "PYENV_VERSION" not in variables and (version := managers.pyenv_version(shell, folders[0])):
        variables["PYENV_VERSION"] = version
    named = managers.conda_environments(shell, commands)
    if stores := [str(one.parent) for one in named if one.parent.name == "envs"]:
        variables["CONDA_ENVS_PATH"] = ":".join(dict.fromkeys(stores))
    if (for_uv := variables.get("UV_PROJECT_ENVIRONMENT", "")).startswith("/"):
        named.append(Path(for_uv))
    declared = managers.declared_conda_environment(shell, folders)
    own = [*likeliest_first(places, folders), *filter(None, [declared])]

    in_conda = variables.get("CONDA_DEFAULT_ENV") != "base" and variables.get("CONDA_PREFIX")
    active = variables.get("VIRTUAL_ENV") or in_conda
    has_pytest = _add_python(found, shell, project)
    is_needed = own and not has_pytest and (exists(own[0] / "bin/pytest") or "pytest" not in commands)
    if own and not active and (is_needed or prefers_own):
        active = str(own[0])
        found.path.insert(0, f"{active}/bin")
    found.environments = [*dict.fromkeys([*named, *([Path(active)] if active else []), *own])]
    found.wanted |= {part for one in found.environments for part in parts_of(one)}


def _add_python(found: _Found, shell: Shell, project: Path | None) -> bool:
    """Returns whether the user has a pytest of their own on PATH."""
    path = os.pathsep.join(one for one in found.path if not _is_within(project, one))  # nothing of its may be run here
    python = shutil.which("python", path=path) or shutil.which("python3", path=path)
    theirs = os.pathsep.join(folder for folder in found.path if Path(folder) != Path(sys.executable).parent)
    pytest = shutil.which("pytest", path=theirs)
    if not python:
        return bool(pytest)
    # PYTHONPATH may name the project, whose sitecustomize.py would then be run.
    variables = {**shell.variables, **found.variables, "PATH": path, "PYTHONPATH": ""}
    with suppress(OSError, ValueError, IndexError, subprocess.SubprocessError):  # it is broken
        asked = subprocess.check_output(
            [python, "-c", _ASK_PYTHON], env=variables, cwd="/", timeout=30, stderr=subprocess.DEVNULL
        )
        imports_pytest, found.variables["PYTHONUSERBASE"], base, *search_path = json.loads(asked.splitlines()[-1])
        found.wanted |= set(parts_of(Path(base)))
        found.search_path = [*map(Path, search_path)]
        if pytest and Path(pytest).parent.name == "shims" and not imports_pytest:
            pytest = None  # pyenv has a shim for it if any of its versions does
    return bool(pytest)


def _readable(wanted: set[Path], private: list[Path]) -> list[str]:
    paths = {path for path in wanted if path.is_absolute() and exists(path)}
    return sorted(str(path) for path in paths if not any(folder.is_relative_to(path.resolve()) for folder in private))
