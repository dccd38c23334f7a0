"""Writes git trees from a user's files, through an index of our own."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from anthill.base.git import isolated_environment
from anthill_cli.client.git import Git
from anthill_cli.client.selection import Chosen, Entry, blob_of, entries_of, existing, is_submodule


def private_repository(scratch: Path) -> Git:
    private = Git(scratch, **isolated_environment(), GIT_DIR=str(scratch / "git"))
    private("init", "--quiet", "--bare", "--template=")
    (scratch / "git/info").mkdir()
    (scratch / "git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")  # bytes as they are
    return private


def on_folder(private: Git, folder: Path) -> Git:
    return Git(folder, **private.environment, GIT_WORK_TREE=str(folder))


def write_tree(
    git: Git, scratch: Path, start: str, removed: Collection[str], entries: Mapping[str, Entry], files: list[str]
) -> str:
    """The commit `start`, with these changes."""
    git = Git(git.folder, **git.environment, GIT_INDEX_FILE=str(scratch / "index"))
    git("read-tree", start or "--empty")
    for options, batch in (
        (["--force-remove", "--stdin"], removed),
        (["--index-info"], [f"{entry}\t{name}" for name, entry in entries.items()]),
        (["--add", "--remove", "--replace", "--stdin"], files),
    ):
        if batch:
            git("update-index", "-z", *options, stdin="".join(f"{row}\0" for row in batch))
    return git("write-tree", "--missing-ok")  # a partial clone lacks what is not checked out


def files_on_disk(folder: Path, chosen: Chosen) -> list[str]:
    entries = chosen.committed | chosen.staged
    names = {*entries, *chosen.edited} - chosen.removed - chosen.held_back
    return existing(folder, sorted(name for name in names if not is_submodule(entries.get(name, ""))))


def folder_tree(private: Git, folder: Path, chosen: Chosen, files: list[str], outer: Git | None) -> str:
    """A tree in `private` with the bytes of these files. `outer` is the repository that they are in."""
    stored: dict[str, Entry] = {}
    if outer:
        held = {name: chosen.committed[name] for name in chosen.held_back & chosen.committed.keys()}
        held = {name: entry for name, entry in held.items() if not is_submodule(entry)}
        if filtered := _under_a_filter(outer, files):
            held |= entries_of(outer, write_tree(outer, private.folder, "", (), {}, filtered))
        for name, entry in held.items():
            blob = private("hash-object", "-w", "--stdin", stdin=os.fsdecode(outer.blob(blob_of(entry))))
            stored[name] = entry.replace(blob_of(entry), blob)
    plain = [name for name in files if name not in stored]
    return write_tree(on_folder(private, folder), private.folder, "", (), stored, plain)


def _under_a_filter(git: Git, names: list[str]) -> list[str]:
    """A filter may encrypt, as git-crypt's does. That of LFS hides nothing."""
    rows = git.rows("check-attr", "-z", "--stdin", "filter", stdin="".join(f"{name}\0" for name in names))
    return [
        name for name, used in zip(rows[::3], rows[2::3], strict=True) if used not in ("unspecified", "unset", "lfs")
    ]
