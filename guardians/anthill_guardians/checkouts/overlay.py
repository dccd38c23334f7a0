"""Keeps a colony's overlay, writes its files into trees, and says why ants cannot change them."""

import asyncio
import os
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.git import AUTHORSHIP
from anthill.selection.overlay import FACTS, FOLDER, MAX_FACTS_BYTES, REF, Facts, Head, Kind
from anthill.selection.rule import folders_of
from anthill_guardians.repository import REGULAR, Entry, Repository

_WHY: dict[Kind, str] = {
    "ignored": "is ignored by git, and the check gets the user's own",
    "submodule": "belongs to a submodule, which is another repository",
    "lfs": "is stored in Git LFS",
    "sparse": "is outside the user's sparse checkout",
}
_AGE_SECONDS = 3600
_RECORD = "overlay"
"""It holds the commit's id. A ref would take a process to read, and break the quarantine of a second upload."""


@dataclass(frozen=True)
class Overlay:
    commit: str | None = None
    facts: Facts = field(default_factory=Facts)
    files: Mapping[str, Entry] = field(default_factory=dict)

    @property
    def key(self) -> list[str]:
        """What a set-up may build on: the files, and the tags that give a version."""
        tags = self.facts.head.tags if self.facts.head else []
        return [*(tag.name for tag in tags), *(entry.blob for entry in self.files.values())]

    def paths(self, *kinds: Kind) -> list[str]:
        return [path for path, kind in self.facts.places.items() if kind in kinds]

    def objection(self, path: str) -> str | None:
        """Why no commit may write this path, if none may."""
        places = self.facts.places
        if kind := next(filter(None, (places.get(place[:-1]) for place in folders_of(f"{path}/"))), None):
            return f"{path} {_WHY[kind]}, so no change to it can be submitted; solve it in other files"
        return f"{path} is a folder in the user's project" if f"{path}/" in self._folders else None

    async def write(self, repository: Repository, tree: Path) -> None:
        if not self.files:
            return
        with tempfile.TemporaryDirectory(dir=repository.folder) as private:
            git = bare(Path(private), GIT_OBJECT_DIRECTORY=str(repository.folder / "objects"), GIT_WORK_TREE=str(tree))
            (git.folder / "info/attributes").write_text("* -text -ident -working-tree-encoding\n")  # bytes as they are
            await git.git("read-tree", "--reset", "-u", f"{self.commit}:{FOLDER}")
        await asyncio.to_thread(self._backdate, tree)

    def _backdate(self, tree: Path) -> None:
        """An ant may have changed what they were generated from, so `make` and its like must find them out of date."""
        then = time.time() - _AGE_SECONDS
        for path in self.files.keys() & self.paths("ignored"):
            with suppress(FileNotFoundError):  # its name is not UTF-8
                os.utime(tree / path, (then, then), follow_symlinks=False)

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self.facts.places for folder in folders_of(path)}


def bare(folder: Path, **variables: str) -> Repository:
    """An empty git directory, without the cost of starting `git init`."""
    for name in ("refs/heads", "refs/tags", "info", "objects/pack"):
        (folder / name).mkdir(parents=True)
    (folder / "HEAD").write_text("ref: refs/heads/main\n")
    return Repository(folder, None, **variables)


def overlay_commit(repository: Repository) -> str | None:
    with suppress(FileNotFoundError):
        return (repository.folder / _RECORD).read_text() or None
    return None


async def overlay_of(repository: Repository) -> Overlay:
    commit = overlay_commit(repository)
    return await read_overlay(repository, commit) if commit else Overlay()


async def read_overlay(repository: Repository, commit: str) -> Overlay:
    entries, prefix = await repository.entries(commit), f"{FOLDER}/"
    try:
        blob = entries[FACTS].blob
        facts = Facts.model_validate_json((await repository.read([blob], MAX_FACTS_BYTES))[blob])
    except (KeyError, ValidationError):
        raise AnthillError(f"The commit {REF} has no valid {FACTS}. Make the bundle without it.") from None
    files = {path.removeprefix(prefix): entry for path, entry in entries.items() if path.startswith(prefix)}
    return Overlay(commit, facts, files)


async def keep_overlay(repository: Repository, commit: str | None) -> None:
    await asyncio.to_thread(write_private, repository.folder / _RECORD, commit or "")


async def overlay_for(repository: Repository, base: str, head: Head) -> str:
    """An overlay with no files, for a commit that came without one."""
    seconds = (await repository.git("log", "-1", "--format=%ct", base)).strip()
    facts = Facts(head=head.model_copy(update={"time": int(seconds) % 2**32 if seconds.isdigit() else 0}))
    tree = await repository.tree_of(
        await repository.commit(None, [(FACTS, REGULAR, facts.model_dump_json().encode())], "Overlay")
    )
    return (
        (await repository.git("commit-tree", "-p", base, "-m", "Overlay", tree, stdin=b"", ok=(0,), **AUTHORSHIP))
        .decode()
        .strip()
    )
