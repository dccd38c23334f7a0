"""Packs a folder as it is now into a bundle of one commit and its overlay. Its files, index and HEAD never change."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import check_source_size
from anthill.selection.head import read_head
from anthill.selection.overlay import REF
from anthill.selection.wire import Selection
from anthill_cli.client import sparse
from anthill_cli.client.git import Git
from anthill_cli.client.git_trees import files_on_disk, folder_tree, on_folder, private_repository, write_tree
from anthill_cli.client.overlay import OverlayWriter
from anthill_cli.client.selection import choose


def pack_repository(folder: Path, scratch: Path, include: Sequence[str], commit: str = "") -> tuple[Path, Selection]:
    """With a `commit`, that is sent in place of HEAD and the uncommitted changes."""
    git = Git(folder)
    if git("rev-parse", "--show-object-format") != "sha1":
        raise AnthillError(f"{folder} uses SHA-256 object ids, which are not supported. Work on a plain copy.")
    chosen, base = choose(git, include), commit or git.resolve("HEAD^{commit}")
    if not commit and (chosen.selection.uncommitted or not base):
        tree = write_tree(git, scratch, base, chosen.removed, chosen.staged, chosen.edited)
        if tree != git.resolve("HEAD^{tree}"):
            parents = ["-p", base] if base else []
            base = git("commit-tree", "--no-gpg-sign", "-m", "Anthill base: uncommitted changes", *parents, tree)
    if chosen.absent:
        base = sparse.narrow(git, scratch, base, chosen.absent)
    # Only that commit is sent, not its history: to a shallow repository, it has none.
    private, objects = private_repository(scratch), folder / git("rev-parse", "--git-path", "objects")
    (scratch / "git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
    (scratch / "git/shallow").write_text(f"{base}\n")
    size = private("rev-list", "--objects", "--disk-usage", base, may_fail=True)  # packing gigabytes takes minutes
    check_source_size(int(size or 0), 0)
    overlay = OverlayWriter(private, folder, chosen, int(size or 0))
    overlay.add_lfs_files(git)
    return _bundle(private, base, overlay.commit(base, read_head(partial(git, may_fail=True)))), overlay.selection


def pack_folder(folder: Path, scratch: Path, include: Sequence[str]) -> tuple[Path, Selection]:
    private, outer = private_repository(scratch), Git(folder)
    # A subfolder of a repository goes by that repository's rules, unless they ignore it altogether.
    inside = bool(outer("ls-files", "--cached", "--others", "--exclude-standard", may_fail=True))
    chosen = choose(outer if inside else on_folder(private, folder), include, in_repository=inside)
    tree = folder_tree(private, folder, chosen, files_on_disk(folder, chosen), outer if inside else None)
    base = private("commit-tree", "-m", "Anthill base: the folder as it was", tree)
    overlay = OverlayWriter(private, folder, chosen, int(private("rev-list", "--objects", "--disk-usage", base)))
    head = read_head(partial(outer, may_fail=True)) if inside else None
    return _bundle(private, base, overlay.commit(base, head)), overlay.selection


def _bundle(private: Git, base: str, overlay: str) -> Path:
    private("update-ref", "--stdin", stdin=f"update refs/heads/base {base}\nupdate {REF} {overlay}\n")
    private("bundle", "create", "--quiet", "source", "refs/heads/base", REF)
    return private.folder / "source"
