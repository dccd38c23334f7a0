"""Gathers what a folder has besides its commit: ignored files that are needed, submodules and LFS files."""

import os
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import MAX_SOURCE_BYTES
from anthill.selection.overlay import FACTS, FOLDER, MAX_BYTES, MAX_FILES, Facts, Head, Kind
from anthill.selection.rule import Rule, folders_of, is_generated, readable
from anthill.selection.wire import MAX_LEFT_OUT, MAX_UNCOMMITTED, LeftOut, Selection
from anthill_cli.client.git import Git
from anthill_cli.client.git_trees import files_on_disk, folder_tree, on_folder, write_tree
from anthill_cli.client.ignored import content_of
from anthill_cli.client.selection import Chosen, Entry, blob_of, choose, entries_of, existing

_POINTER = b"version https://git-lfs"


class OverlayWriter:
    def __init__(self, private: Git, folder: Path, chosen: Chosen, source_bytes: int) -> None:
        """Its objects go into `private`, never into the user's repository."""
        self._private, self._folder, self._chosen = private, folder, chosen
        self._bytes_left, self._files_left = min(MAX_BYTES, (MAX_SOURCE_BYTES - source_bytes) * 9 // 10), MAX_FILES
        self._places: dict[str, Kind] = dict.fromkeys(_topmost(chosen), "sparse")
        self._entries: dict[str, Entry] = {}
        self._plain: list[str] = []
        self._taken: list[str] = []
        self._left_out = list(chosen.selection.left_out)
        for name in chosen.ignored:
            self._add_file(name, "ignored")
        for name, include in chosen.submodules.items():
            self._places[name] = "submodule"
            self._add_submodule(f"{name}/", include)

    @property
    def selection(self) -> Selection:
        taken = [*map(readable, self._taken[:MAX_UNCOMMITTED])]
        return self._chosen.selection.model_copy(update={"overlay": taken, "left_out": self._left_out[:MAX_LEFT_OUT]})

    def add_lfs_files(self, git: Git) -> None:
        """The commit has pointers in their place. One that the user has not fetched stays a pointer."""
        chosen = self._chosen
        listed = git.rows("ls-files", "-z", "--cached", "--others", "--exclude-standard", ":(attr:filter=lfs)")
        sent = {*chosen.committed, *chosen.staged, *chosen.edited} - chosen.removed - chosen.held_back
        for name in sorted(sent.intersection(listed)):
            if (file := self._folder / name).is_file() and file.resolve() == file:
                with file.open("rb") as content:
                    if content.read(len(_POINTER)) != _POINTER:
                        self._add_file(name, "lfs")

    def commit(self, base: str, head: Head | None) -> str:
        private, own = self._private, on_folder(self._private, self._folder)
        facts = Facts(head=head, places={readable(path): kind for path, kind in self._places.items()})
        rows = [f"100644 blob {private('hash-object', '-w', '--stdin', stdin=facts.model_dump_json())}\t{FACTS}\n"]
        if self._entries or self._plain:
            rows.append(
                f"040000 tree {write_tree(own, private.folder, '', (), self._entries, self._plain)}\t{FOLDER}\n"
            )
        return private("commit-tree", "-p", base, "-m", "Overlay", private("mktree", stdin="".join(rows)))

    def _add_file(self, name: str, kind: Kind) -> None:
        if self._take(name, self._folder, [name]):
            self._places[name] = kind
            self._plain.append(name)

    def _add_submodule(self, prefix: str, include: list[str]) -> None:
        folder = self._folder / prefix
        if folder.resolve() != folder or not (folder / ".git").exists():
            return
        try:
            chosen = choose(git := Git(folder), include)
            files = [*files_on_disk(folder, chosen), *existing(folder, chosen.ignored)]
        except AnthillError as error:
            if error.code not in ("TOO_LARGE", "GIT_FAILED"):
                raise
            reason = "a submodule that " + ("is too large" if error.code == "TOO_LARGE" else "git cannot read")
            self._left_out.append(LeftOut(path=readable(prefix), kind="repository", reason=reason))
            return
        if self._take(prefix, folder, files):
            entries, rule = (
                entries_of(self._private, folder_tree(self._private, folder, chosen, files, git)),
                Rule(include),
            )
            for name, entry in entries.items():
                if name not in chosen.committed or self._is_no_secret(folder, name, entry, chosen, rule):
                    self._entries[prefix + name] = entry
            self._taken += [prefix + name for name in (*chosen.ignored, *chosen.staged, *chosen.edited)]
            for one in (*chosen.selection.left_out, *rule.left_out):
                self._left_out.append(one.model_copy(update={"path": readable(prefix) + one.path}))
            for name, patterns in chosen.submodules.items():
                self._add_submodule(f"{prefix}{name}/", patterns)

    def _is_no_secret(self, folder: Path, name: str, entry: Entry, chosen: Chosen, rule: Rule) -> bool:
        """Being committed says little here: people keep secrets in a submodule to keep them out of the project."""
        content = self._private.blob(blob_of(entry)) if name in chosen.held_back else content_of(f"{folder}/{name}")
        return (is_generated(name) or rule.takes_name(name)) and rule.takes_content(name, content)

    def _take(self, place: str, folder: Path, files: list[str]) -> bool:
        size = sum(os.lstat(f"{folder}/{name}").st_size for name in files)
        if size > self._bytes_left or len(files) > self._files_left:
            reason = f"what is not in the commit may have {MAX_BYTES // 2**20} MiB and {MAX_FILES:,} files in all"
            self._left_out.append(LeftOut(path=readable(place), kind="large", reason=reason))
            return False
        self._bytes_left -= size
        self._files_left -= len(files)
        self._taken.append(place)
        return True


def _topmost(chosen: Chosen) -> list[str]:
    """What is not checked out, with a folder in place of its files where it has no others."""
    if not chosen.absent:
        return []
    present = {*chosen.committed, *chosen.staged, *chosen.edited} - chosen.absent
    used = {folder for name in present for folder in folders_of(name)}
    return sorted({next(one for one in folders_of(f"{name}/") if one not in used)[:-1] for name in chosen.absent})
