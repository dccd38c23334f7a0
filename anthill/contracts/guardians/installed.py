"""Finds the dependencies that are installed in a project's folder.

A cloned repository can contain its own, so they are untrusted: nothing in them is run here, and a link or path is
followed only if its target is what it claims to be.
"""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

MAX_DEPTH = 5
MAX_SEARCHED = 20_000
MAX_FOUND = 600
_MAX_BYTES = 2**20
_SITE_PACKAGES = "lib/*/site-packages"


@dataclass(frozen=True)
class Installed:
    folders: list[Path]
    """Each node_modules and Python environment, shallowest first."""
    packages: list[Path]
    """The folders that have a package.json."""
    python_projects: list[Path]
    """The folders that have a poetry.lock or a Pipfile."""

    @property
    def environments(self) -> list[Path]:
        return [folder for folder in self.folders if folder.name != "node_modules"]


def find_installed(project: Path) -> Installed:
    found, queue = Installed([], [], []), [(project, 0)]
    for folder, depth in queue:  # it grows
        entries = entries_of(folder)
        if is_package := any(entry.name == "package.json" for entry in entries):
            found.packages.append(folder)
        if any(entry.name in ("poetry.lock", "Pipfile") for entry in entries):
            found.python_projects.append(folder)
        for entry in entries:
            if not (entry.is_symlink() or entry.is_dir()) or not entry.name.isprintable():  # JSON must hold it
                continue
            if _holds_dependencies(entry.path):
                if len(found.folders) < MAX_FOUND and (is_package or not depth or entry.name != "node_modules"):
                    found.folders.append(Path(entry))
            elif depth < MAX_DEPTH and len(queue) < MAX_SEARCHED and entry.name[0] != "." and not entry.is_symlink():
                queue.append((Path(entry), depth + 1))
    return found


def dependency_folders(project: Path) -> list[Path]:
    """node_modules, and virtual or conda environments of any name, at the project's root."""
    return [Path(entry) for entry in entries_of(project) if _holds_dependencies(entry.path)]


def _holds_dependencies(folder: str) -> bool:
    if folder.endswith("/node_modules"):
        return os.path.realpath(folder).endswith("/node_modules")
    return exists(f"{folder}/pyvenv.cfg") or exists(f"{folder}/conda-meta")


def interpreters(environment: Path) -> Iterator[Path]:
    """The environment's own interpreter, which is usually a link, and the one that it was created from."""
    homes = [line.partition("=")[2].strip() for line in lines_of(environment / "pyvenv.cfg") if line.startswith("home")]
    for program in (environment / "bin/python", *(Path(home, "python3") for home in homes)):
        real = Path(os.path.realpath(program))
        if program.is_absolute() and real.name.startswith(("python", "pypy")) and os.access(real, os.X_OK):
            yield program


def import_folders(environment: Path) -> Iterator[Path]:
    """The folders that the environment's .pth files add to the import path, as editable installs do."""
    for file in sorted(environment.glob(f"{_SITE_PACKAGES}/*.pth")):
        folders = (Path(os.path.normpath(file.parent / line.rstrip())) for line in lines_of(file) if line.strip())
        yield from (folder for folder in folders if not folder.is_relative_to(environment) and has_modules(folder))


def source_folders(environment: Path, project: Path, editable_too: bool) -> Iterator[Path]:
    """Where in the project to import the packages that were installed from it, as copies or through a finder."""
    for file in sorted(environment.glob(f"{_SITE_PACKAGES}/*.dist-info/direct_url.json")):
        source = table_in(file)
        folder = Path(os.path.normpath(unquote(str(source.get("url")).removeprefix("file://"))))
        if folder.is_relative_to(project) and (editable_too or "'editable': True" not in str(source)):
            is_src = has_modules(folder / "src") and not exists(folder / "src/__init__.py")
            yield folder / "src" if is_src else folder


def has_modules(folder: Path) -> bool:
    return os.path.isdir(folder) and any([*folder.glob("*.py"), *folder.glob("*/*.py")])  # noqa: PTH112 (it never raises)


def exists(path: Path | str) -> bool:
    """`Path.exists` raises for a folder that we may not enter, and PATH often has one."""
    return "\0" not in str(path) and os.access(path, os.F_OK)


def entries_of(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []


def text_of(file: Path) -> str:
    """Empty for anything but a readable file."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as content:
                return os.fsdecode(content.read(_MAX_BYTES)).replace("\0", "").removeprefix("\ufeff")
    return ""


def lines_of(file: Path) -> list[str]:
    return text_of(file).splitlines()


def table_in(file: Path) -> dict[str, Any]:
    """The contents of a JSON or TOML file. Empty if it is missing or damaged, which is for its own tool to report."""
    with suppress(ValueError, RecursionError):
        table = (json.loads if file.suffix == ".json" else tomllib.loads)(text_of(file))
        return table if isinstance(table, dict) else {}
    return {}
