"""Where a set-up command installs things, and the toolchain that it leaves."""

import os
from collections.abc import Iterator
from pathlib import Path

from anthill.contracts.guardians.downloads import STORES, cargo_config
from anthill.contracts.guardians.installed import exists, find_installed
from anthill.contracts.guardians.node_modules import own_packages, packages_to_copy
from anthill.contracts.guardians.toolchain import import_roots, likeliest_first
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.toolchains.places import write_new

_STORES = {
    "GOMODCACHE": "go",
    "COREPACK_HOME": "corepack",
    "CARGO_HOME": "cargo",
    "MAVEN_REPOSITORY": "maven/repository",
    "MAVEN_USER_HOME": "maven",
    "GRADLE_USER_HOME": "gradle",
}
_MIRRORS = {
    "PIP_INDEX_URL": ("UV_DEFAULT_INDEX", "POETRY_PYPI_MIRROR_URL", "PIPENV_PYPI_MIRROR"),
    "PIP_FIND_LINKS": ("UV_FIND_LINKS",),
    "npm_config_registry": ("COREPACK_NPM_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "pnpm_config_registry"),
}
_IN_THE_TREE = {
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "PIPENV_VENV_IN_PROJECT": "1",
    "YARN_NODE_LINKER": "node-modules",
}
_WHILE_INSTALLING = {
    "UV_COMPILE_BYTECODE": "1",  # a job cannot save it, so each would compile again
    "PIPENV_VERBOSITY": "-1",
    "NO_COLOR": "1",
    "POETRY_KEYRING_ENABLED": "false",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "COREPACK_DEFAULT_TO_LATEST": "0",
}


def setup_variables(root: Path, tools: Toolchain) -> dict[str, str]:
    """Also gives cargo the user's settings, since they may name its registry."""
    given = tools.variables
    if "CARGO_HOME" in given:
        write_new(root / "cargo/config.toml", cargo_config(Path(given["CARGO_HOME"])), root)
    write_new(root / "home/.mavenrc", 'set -- "$@" "-Dmaven.repo.local=$MAVEN_REPOSITORY"\n', root)
    mirrors = mirror_variables(given)
    stores = {name: str(root / folder) for name, folder in _STORES.items()}
    return mirrors | _lasting(root, tools) | stores | _WHILE_INSTALLING | {"VIRTUAL_ENV": str(root / "venv")}


def mirror_variables(given: dict[str, str]) -> dict[str, str]:
    """Tells the other installers what pip and npm were told."""
    return {name: given[known] for known, names in _MIRRORS.items() if given.get(known) for name in names}


def installed_toolchain(root: Path, tools: Toolchain, kept: list[Path], folders: list[str]) -> Toolchain:
    """`kept` is what the set-up added to its tree, and `folders` are those that the check works in."""
    tree, active = root / "tree", root / "venv"
    installed, variables = find_installed(tree), _lasting(root, tools)
    places = {one: one for one in installed.environments if one in kept}
    environments = likeliest_first(places, [*(tree / folder for folder in folders), tree])
    if exists(active / "pyvenv.cfg"):
        environments.insert(0 if exists(active / "bin/pytest") else len(environments), active)
    if environments[:1] == [active]:
        variables["VIRTUAL_ENV"] = str(active)
    elif environments:
        variables["PATH"] = f"{environments[0]}/bin:{variables['PATH']}"
    return Toolchain(
        variables=variables | dict(_filled_stores(root)),
        readable=[*tools.readable, str(root)],
        links={str(path.relative_to(tree)): str(path) for path in kept} | own_packages(tree, installed),
        import_roots=import_roots(tree, environments),
        origin=str(tree),
        copies=packages_to_copy(installed),
        environments=[str(one) for one in environments],
    )


def _lasting(root: Path, tools: Toolchain) -> dict[str, str]:
    """The variables of both the set-up and the jobs after it."""
    replaced = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH")
    kept = {name: value for name, value in tools.variables.items() if name not in replaced}
    own = "".join(f"{root / folder}/bin:" for folder in ("venv", "home/.local", "cargo", "home/go"))
    return kept | _IN_THE_TREE | {"PATH": own + kept.get("PATH", os.defpath)}


def _filled_stores(root: Path) -> Iterator[tuple[str, str]]:
    """Where the set-up downloaded nothing, jobs keep the user's own store."""
    for name, folder in _STORES.items():
        if any(exists(root / folder / part) for part in STORES[name]):
            yield name, str(root / folder)
