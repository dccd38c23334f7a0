"""A job's own view of a node_modules or a virtual environment.

Its upper folders are real, so tools can write their caches there. The packages are links to the read-only originals.
Whatever points into the original project points at the job's tree instead.
"""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from anthill.contracts.guardians.installed import entries_of, text_of

_MAX_COPIED_BYTES = 2**20
_MAX_SHEBANG = 250
_HIDDEN_PACKAGES = (".bin", ".pnpm", ".store", ".bun", ".deno", ".prisma")
"""The other hidden folders in a node_modules are caches, which may hold what was built from the original's code."""
_UPPER_FOLDERS = re.compile(r"bin|lib(64)?(/[^/]+(/site-packages)?)?")
_POINTERS = re.compile(r".*\.(pth|egg-link)|_.*\.py")
"""The files of site-packages in which an editable install keeps its paths."""


@dataclass(frozen=True)
class Moves:
    """Folders, and what stands for each in a job."""

    folders: dict[str, str]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self.folders, key=len, reverse=True))) or "(?!)"
        return re.compile(rf"(?<![\w.-])({names})(?![\w.-])")

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: self.folders[found[0]], text)


def mirror_modules(source: Path, place: Path, moved: Moves, copies: list[str]) -> None:
    above_copies = {str(folder) for package in copies for folder in Path(package).parents}
    queue = [(source, place, False)]
    for folder, own, is_copied in queue:  # it grows
        own.mkdir()
        for entry in entries_of(folder):
            name, is_folder = entry.name, entry.is_dir(follow_symlinks=False)
            if folder == source and name[0] == "." and name not in _HIDDEN_PACKAGES and not entry.is_file():
                continue
            if is_folder and (is_copied or entry.path in copies):
                queue.append((Path(entry), own / name, True))
            elif is_folder and (name == ".bin" or name[0] == "@" or entry.path in above_copies):
                queue.append((Path(entry), own / name, False))
            elif is_copied and entry.is_file(follow_symlinks=False):
                with suppress(PermissionError):
                    shutil.copy(entry, own / name)
            else:
                _mirror_entry(entry, own / name, moved, str)


def points_into(environment: Path, origin: str) -> bool:
    """Whether a virtual environment has an editable install of something in `origin`."""
    entries = (entry for folder in environment.glob("lib/*/site-packages") for entry in entries_of(folder))
    return any(origin in text_of(Path(entry)) for entry in entries if _POINTERS.fullmatch(entry.name))


def mirror_environment(source: Path, place: Path, moved: Moves, inner: str = "") -> None:
    place.mkdir()
    for entry in entries_of(source):
        path, own = f"{inner}{entry.name}", place / entry.name
        if entry.is_dir(follow_symlinks=False) and _UPPER_FOLDERS.fullmatch(path):
            mirror_environment(Path(entry), own, moved, f"{path}/")
        elif path.startswith("bin/"):
            _mirror_entry(entry, own, moved, lambda script: _startable(moved(script), place))
        elif path != ".lock":  # uv's, which it opens for writing
            _mirror_entry(entry, own, moved, moved if _POINTERS.fullmatch(entry.name) else None)


def _mirror_entry(entry: os.DirEntry[str], place: Path, moved: Moves, edit: Callable[[str], str] | None) -> None:
    """With `edit`, a small text file is copied. A link is never followed here: it may lead to a file of ours."""
    if entry.is_symlink():
        place.symlink_to(moved(os.path.normpath(Path(entry).parent / Path(entry).readlink())))
        return
    if edit and entry.is_file() and entry.stat().st_size < _MAX_COPIED_BYTES:
        with suppress(PermissionError):
            if b"\0" not in (content := Path(entry).read_bytes()):
                mode = 0o777 if entry.stat().st_mode & 0o100 else 0o666
                with os.fdopen(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as copy:
                    copy.write(os.fsencode(edit(os.fsdecode(content))))
                return
    place.symlink_to(entry.path)


def _startable(script: str, programs: Path) -> str:
    """Linux cannot start a script whose interpreter has a long path, or one with a space."""
    first, _, rest = script.partition("\n")
    if first.startswith(f"#!{programs}/") and (" " in str(programs) or len(os.fsencode(first)) > _MAX_SHEBANG):
        python, _, options = first.removeprefix(f"#!{programs}/").partition(" ")
        return f"#!/bin/sh\n'''exec' {shlex.quote(f'{programs}/{python}')} {options} \"$0\" \"$@\"\n' '''\n{rest}"
    return script
