"""Keeps a tree's files and a commit in step, with a git directory that no command can reach.

The `.git` inside the tree is the ant's own. It is written once, before any command runs, and never read.
"""

import asyncio
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from anthill.base.disks import require_room
from anthill.base.git import AUTHORSHIP
from anthill_guardians.agent_trees.changes import Changes, deleted_blobs, read_status
from anthill_guardians.agent_trees.files import Files
from anthill_guardians.checkouts.git_folder import excluded, write_git_folder
from anthill_guardians.checkouts.overlay import Overlay, bare, overlay_of
from anthill_guardians.repository import GitError, Repository, first_bytes, lines

GIT_SECONDS = 120
"""A command can leave a pipe where git expects a file."""
_MAX_OUTPUT_BYTES = 64 * 2**20
_MAX_TOLD = 5
_CONFIG = """\
[core]
untrackedCache = true
quotePath = false
fsyncMethod = batch
[index]
version = 4
[status]
showUntrackedFiles = all
"""
# Git would enter a submodule, and obey the configuration that a command wrote there.
_STATUS = ("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all")


class Checkout:
    def __init__(self, repository: Repository, folder: Path, files: Files, links: set[str]) -> None:
        """`links` are the toolchain's paths in the tree."""
        self._repository, self._folder, self._files, self._links = repository, folder, files, links
        places = {"GIT_OBJECT_DIRECTORY": str(repository.folder / "objects"), "GIT_WORK_TREE": str(files.tree)}
        self._git = Repository(folder, None, **places, **AUTHORSHIP)
        self.overlay = Overlay()
        self._stamps: dict[str, tuple[int, int]] = {}
        self.commit: str | None = None
        """The commit that the files are at. None if they may have changed since."""

    async def git(
        self, *arguments: str, paths: Iterable[str] = (), limit: int = _MAX_OUTPUT_BYTES, **env: str
    ) -> bytes:
        """Runs git on the tree, with `paths` as its input. Exit code 1 is no failure: it stands for "none found"."""
        with tempfile.TemporaryFile(dir=self._folder) as stdin:
            stdin.writelines(os.fsencode(path) + b"\0" for path in paths)
            stdin.seek(0)
            ok = (0, 1) if {"grep", "check-ignore"} & set(arguments[:3]) else (0,)
            try:
                async with asyncio.timeout(GIT_SECONDS):
                    return await first_bytes(
                        self._git.stream(*arguments, config=None, stdin=stdin, ok=ok, **env), limit
                    )
            except TimeoutError:
                raise GitError(f"git {arguments[0]} took over {GIT_SECONDS} s") from None

    async def create(self, commit: str, furnish: Callable[[], None]) -> None:
        """Fills an empty tree, and gives it a repository that holds only `commit`'s files. `furnish` adds the rest."""
        own, self.overlay = self._files.tree / ".git", await overlay_of(self._repository)
        bare(self._folder)
        (self._folder / "config").write_text(_CONFIG)
        (self._folder / "info/exclude").write_text(excluded(self._links, self.overlay))
        (self._folder / "shallow").write_text(f"{commit}\n")
        self._move_head(commit)
        await self.git("read-tree", "--reset", "-u", commit)
        await self.overlay.write(self._repository, self._files.tree)
        if large := (await self._repository.entries(commit)).keys() & self.overlay.paths("lfs"):
            await self.git("update-index", "--skip-worktree", "-z", "--stdin", paths=large)
        await write_git_folder(self._repository, commit, self.overlay, own, self._links)
        await asyncio.to_thread(furnish)
        await self._files.hand_over_all()
        await self.git(*_STATUS)  # fills the index's caches, so that the first command need not
        await asyncio.to_thread(shutil.copy2, self._folder / "index", own / "index")
        self._stamps = await asyncio.to_thread(self._stamp_overlay)
        self.commit = commit

    async def reset(self, commit: str) -> None:
        """Ignored files and caches stay."""
        if self.commit == commit:
            return
        self.commit = None
        differing = await self.git("diff-index", "--name-only", "-z", "--ignore-submodules=all", commit)
        await self.git("read-tree", "--reset", "-u", commit)
        await self.git("clean", "-ffdq")
        await asyncio.to_thread(self._files.renew, os.fsdecode(differing).split("\0")[:-1])
        self._move_head(commit)
        self.commit = commit

    async def changes(self, only: Sequence[str] = ()) -> Changes:
        status, sizes = await self.git(*_STATUS, "--", *(f":(literal){path}" for path in only)), b""
        if deleted := deleted_blobs(status):
            sizes = await self._git.git("cat-file", "--batch-check=%(objectsize)", stdin=lines(deleted))
        deleted_sizes = Counter(int(size) for size in sizes.split() if size.isdigit())
        return await asyncio.to_thread(read_status, status, self._files.tree, self._links, self.overlay, deleted_sizes)

    async def commit_changes(self, parent: str, message: str, only: Sequence[str] = ()) -> tuple[str, Changes]:
        """The files must have been at `parent`. With `only`, no other path is looked at, which is quicker."""
        changes, commit = await self.changes(only), parent
        if changes.removed or changes.written:
            require_room(self._folder)
            if changes.removed:
                await self.git("update-index", "--force-remove", "-z", "--stdin", paths=changes.removed)
            if changes.written:
                await self.git("update-index", "--add", "--replace", "-z", "--stdin", paths=changes.written)
            tree = (await self.git("write-tree", "--missing-ok")).decode().strip()
            commit = (await self.git("commit-tree", "-p", parent, "-m", message, tree)).decode().strip()
            await asyncio.to_thread(self._files.renew, changes.written)
            self._move_head(commit)
        self.commit = commit
        return commit, changes

    async def overlay_changes(self) -> list[str]:
        """Why each change to the overlay's files since the last call is in no commit. The files stay as they are."""
        before, self._stamps = self._stamps, await asyncio.to_thread(self._stamp_overlay)
        changed = [path for path, stamp in before.items() if self._stamps.get(path) != stamp]
        return [*filter(None, map(self.overlay.objection, changed[:_MAX_TOLD]))]

    def _stamp_overlay(self) -> dict[str, tuple[int, int]]:
        stamps = {}
        for path in self.overlay.files:
            with suppress(OSError):
                facts = os.lstat(f"{self._files.tree}/{path}")
                stamps[path] = facts.st_size, facts.st_mtime_ns
        return stamps

    def _move_head(self, commit: str) -> None:
        (self._folder / "HEAD").write_text(f"{commit}\n")
