"""Finds the dependencies that are installed in a project's folder.

A cloned repository can contain its own, so they are untrusted: nothing in them is run here, and a link or path is
followed only if its target is what it claims to be.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def dependency_folders(project: Path) -> list[Path]:
    """node_modules, and virtual or conda environments of any name."""
    return sorted(
        folder
        for folder in project.iterdir()
        if folder.name == Path(os.path.realpath(folder)).name == "node_modules"
        or any(os.access(folder / marker, os.F_OK) for marker in ("pyvenv.cfg", "conda-meta"))
    )


def interpreters(environment: Path) -> Iterator[Path]:
    """The environment's own interpreter, which is usually a link, and the one that it was created from."""
    homes = [line.partition("=")[2].strip() for line in _lines(environment / "pyvenv.cfg") if line.startswith("home")]
    for program in (environment / "bin/python", *(Path(home, "python3") for home in homes)):
        real = Path(os.path.realpath(program))
        if program.is_absolute() and real.name.startswith(("python", "pypy")) and os.access(real, os.X_OK):
            yield program


def import_folders(environment: Path) -> Iterator[Path]:
    """The folders that the environment's .pth files add to the import path, as editable installs do."""
    for file in environment.glob("lib/*/site-packages/*.pth"):
        folders = (Path(os.path.normpath(file.parent / line.rstrip())) for line in _lines(file) if line.strip())
        yield from (folder for folder in folders if not folder.is_relative_to(environment) and has_modules(folder))


def has_modules(folder: Path) -> bool:
    return os.path.isdir(folder) and any([*folder.glob("*.py"), *folder.glob("*/*.py")])  # noqa: PTH112 (it never raises)


def _lines(file: Path) -> list[str]:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as content:
                return os.fsdecode(content.read(2**16)).replace("\0", "").splitlines()
    return []
