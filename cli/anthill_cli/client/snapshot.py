"""Packs a folder as it is now into a git bundle of one commit. Its files, index and HEAD are never touched."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.git import isolated_environment
from anthill.contracts.guardians.workspaces import check_source_size
from anthill.selection.wire import Selection
from anthill_cli.client.git import Git
from anthill_cli.client.selection import Entry, blob_of, choose, entries_of, existing, is_submodule


def pack_repository(folder: Path, scratch: Path, include: Sequence[str]) -> tuple[Path, Selection]:
    git = Git(folder)
    if git("rev-parse", "--show-object-format") != "sha1":
        raise AnthillError(f"{folder} uses SHA-256 object ids, which are not supported. Work on a plain copy.")
    chosen, base = choose(git, include), git.resolve("HEAD^{commit}")
    if chosen.selection.uncommitted or not base:
        tree = _write_tree(git, scratch, base, chosen.removed, chosen.staged, chosen.edited)
        if tree != git.resolve("HEAD^{tree}"):
            parents = ["-p", base] if base else []
            base = git("commit-tree", "--no-gpg-sign", "-m", "Anthill base: uncommitted changes", *parents, tree)
    # Only that commit is sent, not its history: to a shallow repository, it has none.
    private, objects = _private_repository(scratch), folder / git("rev-parse", "--git-path", "objects")
    (scratch / "git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
    (scratch / "git/shallow").write_text(f"{base}\n")
    size = private("rev-list", "--objects", "--disk-usage", base, may_fail=True)  # packing gigabytes takes minutes
    check_source_size(int(size or 0), 0)
    return _bundle(private, base), chosen.selection


def pack_folder(folder: Path, scratch: Path, include: Sequence[str]) -> tuple[Path, Selection]:
    private = _private_repository(scratch)
    (scratch / "git/info").mkdir()
    (scratch / "git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")  # bytes as they are
    own, outer = Git(folder, **private.environment, GIT_WORK_TREE=str(folder)), Git(folder)
    # A subfolder of a repository goes by that repository's rules, unless they ignore it altogether.
    inside = bool(outer("ls-files", "--cached", "--others", "--exclude-standard", may_fail=True))
    chosen = choose(outer if inside else own, include, in_repository=inside)
    committed = {name: entry for name, entry in chosen.committed.items() if not is_submodule(entry)}
    names = {*committed, *chosen.staged, *chosen.edited} - chosen.removed - chosen.held_back

    def copy(entry: Entry) -> Entry:
        blob = private("hash-object", "-w", "--stdin", stdin=os.fsdecode(outer.blob(blob_of(entry))))
        return entry.replace(blob_of(entry), blob)

    files = existing(folder, sorted(names))
    stored = {name: committed[name] for name in chosen.held_back & committed.keys()}
    if inside and (filtered := _under_a_filter(outer, files)):
        stored |= entries_of(outer, _write_tree(outer, scratch, "", (), {}, filtered))
    substitutes = {name: copy(entry) for name, entry in stored.items()}
    tree = _write_tree(own, scratch, "", (), substitutes, [name for name in files if name not in stored])
    return _bundle(private, private("commit-tree", "-m", "Anthill base: the folder as it was", tree)), chosen.selection


def _under_a_filter(git: Git, names: list[str]) -> list[str]:
    """A filter may encrypt, as git-crypt's does. That of LFS hides nothing."""
    rows = git.rows("check-attr", "-z", "--stdin", "filter", stdin="".join(f"{name}\0" for name in names))
    return [
        name for name, used in zip(rows[::3], rows[2::3], strict=True) if used not in ("unspecified", "unset", "lfs")
    ]


def _write_tree(
    git: Git, scratch: Path, start: str, removed: Collection[str], entries: Mapping[str, Entry], files: list[str]
) -> str:
    """The commit `start`, with these changes. It goes through an index of our own."""
    git = Git(git.folder, **git.environment, GIT_INDEX_FILE=str(scratch / "index"))
    git("read-tree", start or "--empty")
    for options, batch in (
        (["--force-remove", "--stdin"], removed),
        (["--index-info"], [f"{entry}\t{name}" for name, entry in entries.items()]),
        (["--add", "--remove", "--replace", "--stdin"], files),
    ):
        if batch:
            git("update-index", "-z", *options, stdin="".join(f"{row}\0" for row in batch))
    return git("write-tree")


def _private_repository(scratch: Path) -> Git:
    private = Git(scratch, **isolated_environment(), GIT_DIR=str(scratch / "git"))
    private("init", "--quiet", "--bare", "--template=")
    return private


def _bundle(private: Git, commit: str) -> Path:
    private("update-ref", "refs/heads/base", commit)
    try:
        private("bundle", "create", "--quiet", "source", "refs/heads/base")
    except AnthillError as error:
        raise AnthillError(
            f"{error} If this is a partial clone, run `git sparse-checkout disable`.", error.code
        ) from None
    return private.folder / "source"
