"""Writes a tree's own `.git`, before any command runs there. Anthill never reads it afterwards.

Its history is made up: every commit has the tree's files, and there are just enough to put each tag at its distance.
So a project has the user's version number on every candidate, and a check depends on nothing but the files.
"""

import asyncio
import os
import re
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from anthill.base.git import EMAIL, NAME
from anthill.selection.overlay import Head
from anthill_guardians.checkouts.overlay import Overlay, bare
from anthill_guardians.repository import Repository, lines

_MAX_WHOLE_BYTES = 128 * 2**20
"""A larger project's `.git` lacks its large files, or the two copies together could pass the disk limit."""
_CACHES = (
    *("__pycache__", "*.py[co]", ".*_cache", ".hypothesis", "*.egg-info", ".eggs", ".coverage", ".coverage.*"),
    *(".venv", "/venv", ".tox", ".nox", "node_modules", ".nyc_output", ".eslintcache", "*.tsbuildinfo", ".gradle"),
)
# The files may get another owner after the index is written, and git would then read them all again.
_CONFIG = f"""\
[core]
checkStat = minimal
trustCtime = false
quotePath = false
[user]
name = {NAME}
email = {EMAIL}
"""
_THROWAWAY = {"GIT_CONFIG_PARAMETERS": "'core.fsync=none' 'fastimport.unpackLimit=0'"}


def excluded(links: Collection[str], overlay: Overlay) -> str:
    """Ignore rules for caches, the toolchain's links and the overlay's files."""
    paths = sorted({*links, *overlay.paths("ignored", "submodule")})
    literal = ("/" + re.sub(r"[^\w/]", r"\\\g<0>", path) for path in paths if path.isprintable())
    return "".join(f"{rule}\n" for rule in (*_CACHES, *literal))


async def write_git_folder(
    repository: Repository, commit: str, overlay: Overlay, folder: Path, links: Collection[str]
) -> None:
    """All but the index. It gets no object that `commit` and the user's own commit do not have."""
    ours = '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(repository.folder / "objects")) + '"'
    own = bare(folder, GIT_ALTERNATE_OBJECT_DIRECTORIES=ours, **_THROWAWAY)
    head = overlay.facts.head or Head(time=int(time.time()))
    (folder / "HEAD").write_text(f"ref: refs/heads/{head.branch}\n")
    (folder / "config").write_text(_CONFIG)
    (folder / "info/exclude").write_text(excluded(links, overlay))
    tree, size = await repository.tree_of(commit), sum(one.size for one in (await repository.entries(commit)).values())
    wanted = [tree]
    if overlay.commit:  # its parent is the user's commit, which is packed only once
        base, kept = f"{overlay.commit}^^{{tree}}", repository.folder / "base-packs" / overlay.commit
        if not kept.exists():
            kept.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=repository.folder) as private:
                (made := Path(private, "packs")).mkdir()
                await _pack(repository, [base], made, size)
                with suppress(OSError):  # another tree was first
                    await asyncio.to_thread(made.rename, kept)
        wanted.append(f"^{base}")
        await asyncio.to_thread(shutil.copytree, kept, folder / "objects/pack", dirs_exist_ok=True)
    await _pack(own, wanted, folder / "objects/pack", size)
    await own.git("fast-import", "--quiet", stdin=lines(_history(head, tree)))


async def _pack(repository: Repository, trees: list[str], into: Path, project_bytes: int) -> None:
    options, wanted = ["--revs"], lines(trees)
    if project_bytes > _MAX_WHOLE_BYTES:  # before git 2.43, pack-objects cannot filter into a file
        listing = ("rev-list", "--objects", "--no-object-names", "--filter=blob:limit=64k", "--stdin")
        options, wanted = [], await repository.git(*listing, stdin=wanted)
    await repository.git("pack-objects", "--quiet", "--window=0", "--non-empty", *options, into / "pack", stdin=wanted)


def _history(head: Head, tree: str) -> Iterator[str]:
    """As `git fast-import` reads it. A commit's mark is its distance, plus one."""
    oldest = max((tag.distance for tag in head.tags), default=0)

    def signed(earlier: int) -> str:
        return f"{NAME} <{EMAIL}> {max(0, head.time - earlier)} +0000\ndata 12\nThe project"

    for distance in range(oldest, -1, -1):
        yield f"commit refs/heads/{head.branch}\nmark :{distance + 1}\ncommitter {signed(distance)}"
        if distance == oldest:
            yield f'M 040000 {tree} ""'
    for rank, tag in enumerate(head.tags):
        if tag.is_annotated:
            yield f"tag {tag.name}\nfrom :{tag.distance + 1}\ntagger {signed(rank)}"
        else:
            yield f"reset refs/tags/{tag.name}\nfrom :{tag.distance + 1}"
