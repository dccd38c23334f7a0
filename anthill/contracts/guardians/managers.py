"""Finds what Poetry, Pipenv, conda, pyenv and nvm keep for a project outside its folder.

Their files are read and they are never asked, since they would load the project's plug-ins and hooks.
"""

import hashlib
import os
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping
from pathlib import Path

from anthill.contracts.guardians.installed import entries_of, exists, lines_of, table_in, text_of

_NAME = r"\w[\w.+-]{0,99}"
_CONDA_RUN = re.compile(r"(?:conda|mamba) +run\b[^;&|]*? (?:-n|--name|-p|--prefix)[ =]['\"]?([^\s'\";&|]+)")


class Shell:
    """The variables of the user's shell, and the folders that they name."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self.variables = variables
        self.home = Path(variables.get("HOME") or Path.home())
        self.cache = self.folder("XDG_CACHE_HOME", ".cache")
        self.config = self.folder("XDG_CONFIG_HOME", ".config")
        self.data = self.folder("XDG_DATA_HOME", ".local/share")

    def folder(self, variable: str, usual: Path | str) -> Path:
        return self.path(self.variables.get(variable) or str(usual))

    def path(self, written: str) -> Path:
        return self.home / written.removeprefix("~/")


def kept_environment(shell: Shell, folder: Path) -> Path | None:
    """The virtual environment that Poetry or Pipenv made for `folder`."""
    found = [*_poetry_environments(shell, folder), *_pipenv_environments(shell, folder)]
    return next((environment for environment in found if exists(environment / "pyvenv.cfg")), None)


def _poetry_environments(shell: Shell, folder: Path) -> Iterator[Path]:
    if not exists(folder / "pyproject.toml"):
        return
    config = table_in(shell.folder("POETRY_CONFIG_DIR", shell.config / "pypoetry") / "config.toml")
    config |= table_in(folder / "poetry.toml")
    cache = shell.folder("POETRY_CACHE_DIR", str(config.get("cache-dir") or shell.cache / "pypoetry"))
    chosen = table.get("path") if isinstance(table := config.get("virtualenvs"), dict) else None
    usual = str(chosen or "{cache-dir}/virtualenvs").replace("{cache-dir}", str(cache))
    store = shell.folder("POETRY_VIRTUALENVS_PATH", usual)
    digest = urlsafe_b64encode(hashlib.sha256(os.fsencode(folder)).digest()).decode()[:8]
    for name, used in table_in(store / "envs.toml").items():  # what `poetry env use` chose
        if name.endswith(f"-{digest}") and isinstance(used, dict):
            yield store / f"{name}-py{used.get('minor')}"
    made = [entry for entry in entries_of(store) if f"-{digest}-py" in entry.name]
    yield from map(Path, sorted(made, key=lambda entry: -entry.stat(follow_symlinks=False).st_mtime))


def _pipenv_environments(shell: Shell, folder: Path) -> Iterator[Path]:
    if exists(folder / "Pipfile"):
        made = map(Path, entries_of(shell.folder("WORKON_HOME", shell.data / "virtualenvs")))
        yield from (environment for environment in made if lines_of(environment / ".project") == [str(folder)])


def conda_environments(shell: Shell, commands: str) -> list[Path]:
    """Those that `conda run` names in the commands."""
    return [found for name in _CONDA_RUN.findall(commands) if (found := _conda_environment(shell, name))]


def declared_conda_environment(shell: Shell, folders: list[Path]) -> Path | None:
    for file in (folder / f"environment.{suffix}" for folder in folders for suffix in ("yml", "yaml")):
        if name := re.search(rf"(?m)^name: *['\"]?({_NAME})", text_of(file)):
            return _conda_environment(shell, name[1])
    return None


def _conda_environment(shell: Shell, name: str) -> Path | None:
    given = shell.variables
    bases = [Path(given["CONDA_EXE"]).parent.parent] if given.get("CONDA_EXE") else []
    bases += [shell.folder("MAMBA_ROOT_PREFIX", "micromamba"), shell.data / "mamba", shell.home / ".conda"]
    stores = [*map(Path, filter(None, given.get("CONDA_ENVS_PATH", "").split(":"))), *(base / "envs" for base in bases)]
    known = [Path(line) for line in lines_of(shell.home / ".conda/environments.txt") if Path(line).name == name]
    places = [bases[0]] if name == "base" else [*(store / name for store in stores), *known]
    return next((place for place in places if exists(place / "conda-meta")), None)


def pyenv_version(shell: Shell, folder: Path) -> str | None:
    """From the nearest .python-version, which the copy lacks if it is ignored or lies above the project."""
    words = _nearest(folder, ".python-version")
    versions = [entry.name for entry in entries_of(shell.folder("PYENV_ROOT", ".pyenv") / "versions")]
    return ":".join(filter(None, (_newest(word, versions) for word in words))) or None


def nvm_installation(shell: Shell, folder: Path) -> Path | None:
    """The installed Node that the nearest .nvmrc names."""
    nvm = shell.folder("NVM_DIR", shell.config / "nvm" if exists(shell.config / "nvm") else ".nvm")
    versions = [entry.name for entry in entries_of(nvm / "versions/node")]
    words = _nearest(folder, ".nvmrc")
    for _ in range(5):  # an alias may name another
        if not words or not re.fullmatch(rf"{_NAME}|lts/(\*|\w+)", words[0]):
            break
        wanted = "" if words[0] in ("node", "stable") else f"v{words[0].removeprefix('v')}"
        if version := _newest(wanted, versions):
            return nvm / "versions/node" / version
        # An alias of an LTS line names its last release, which may not be the one that is installed.
        alias = text_of(nvm / "alias" / words[0]).split()
        words = [word.partition(".")[0] for word in alias] if words[0].startswith("lts/") else alias
    return None


def _nearest(folder: Path, name: str) -> list[str]:
    file = next((above / name for above in (folder, *folder.parents) if exists(above / name)), None)
    return re.sub("#.*", "", text_of(file)).split()[:20] if file else []


def _newest(wanted: str, versions: list[str]) -> str | None:
    matching = [version for version in versions if not wanted or f"{version}.".startswith(f"{wanted}.")]
    return max(matching, key=lambda version: [*map(int, re.findall("[0-9]+", version))], default=None)
