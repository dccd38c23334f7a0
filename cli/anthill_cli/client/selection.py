"""Chooses which of a folder's files are sent, leaving out secrets, dependencies and what git ignores."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from anthill.contracts.guardians.installed import dependency_folders
from anthill.contracts.guardians.workspaces import check_source_size
from anthill.selection.rule import Rule, folders_of, matches, readable
from anthill.selection.wire import MAX_UNCOMMITTED, IgnoreFile, Selection
from anthill_cli.client.git import Git
from anthill_cli.client.ignored import content_of, generated_files, included_files

Entry = str
"""A mode and an object id, as git lists them. Parsing each of 100,000 would take seconds."""


@dataclass(frozen=True)
class Chosen:
    committed: dict[str, Entry]
    """All that HEAD has."""
    removed: set[str]
    staged: dict[str, Entry]
    """Uncommitted, and to be taken from the index."""
    edited: list[str]
    """Uncommitted, and to be taken from the folder."""
    held_back: set[str]
    """The committed version is sent for these."""
    absent: set[str]
    """Committed, and not checked out."""
    ignored: list[str]
    """Ignored, and to be sent all the same."""
    submodules: dict[str, list[str]]
    """With each, what is to be included from it."""
    selection: Selection


def choose(git: Git, include: Sequence[str], *, in_repository: bool = True) -> Chosen:
    """Nothing is written, so no secret becomes a git object."""
    committed = entries_of(git, "HEAD") if git.resolve("HEAD^{commit}") else {}
    listing = git.rows("ls-files", "-z", "-v", "--stage")
    index = {name: facts[2:-2] for facts, _, name in _columns(listing)}
    untracked, own_lists = _untracked(git)
    rule = Rule(include, [*untracked, *(f"{folder.name}/pyvenv.cfg" for folder in dependency_folders(git.folder))])
    marked = {name: facts[0] for facts, _, name in _columns(row for row in listing if row[0] in "hSs")}
    absent = {name for name, mark in marked.items() if mark != "h" and not os.path.lexists(f"{git.folder}/{name}")}
    overlooked = _edited_among(git, {name: index[name] for name in marked.keys() - absent})
    changed = {*git.rows("ls-files", "-z", "--modified", "--deleted"), *untracked, *filter(rule.includes, overlooked)}
    overlooked -= changed
    for name in overlooked:
        rule.leave(name, "edits", "only its uncommitted edits, which git is told to overlook")
    staged = {name: entry for name, entry in index.items() if entry != committed.get(name) and name not in changed}
    staged = {name: entry for name, entry in staged.items() if name in committed or rule.takes_name(name)}
    edited = existing(git.folder, [name for name in sorted(changed) if name in committed or rule.takes_name(name)])
    removed = {*(committed.keys() - index.keys()), *(committed.keys() & changed)} - set(edited)

    def takes(name: str, content: bytes) -> bool:
        if name in committed and not is_submodule(committed[name]):
            return rule.takes_edit(name, content, partial(git.blob, blob_of(committed[name])))
        return rule.takes_content(name, content)

    # A merge can stage what a partial clone has not fetched. It is not sent, so it need not be read.
    unseen = {name: staged.pop(name) for name in absent & staged.keys()}
    blobs = git.blobs({blob_of(entry) for entry in staged.values() if not is_submodule(entry)})
    wanted = {*staged, *edited}
    staged = {name: entry for name, entry in staged.items() if takes(name, blobs.get(blob_of(entry), b""))}
    edited = [name for name in edited if takes(name, content_of(f"{git.folder}/{name}"))]
    held_back = (wanted - {*staged, *edited}) | overlooked
    staged |= unseen
    own = [*index, *untracked]
    submodules = {name: _within(name, include) for name in sorted(index.keys() - absent) if is_submodule(index[name])}
    # A pattern that finds other files was meant for those, and not for the ignored ones among them.
    unused = [one for one in include if not any(matches(name, one) for name in own)]
    unused = [one for one in unused if not any(_within(name, [one]) for name in submodules)]
    named = included_files(git, unused, rule.strict)
    ignored = [*named, *generated_files(git.folder, [*own, *named], rule.strict)]
    ignored = [name for name in dict.fromkeys(ignored) if name not in committed or name in removed]
    uncommitted = sorted({*staged, *edited, *removed}) if in_repository else []
    selection = Selection(
        include=list(include),
        left_out=rule.left_out,
        uncommitted=[readable(name) for name in uncommitted[:MAX_UNCOMMITTED]],
        uncommitted_count=len(uncommitted),
        ignore_files=[file for file in (*(_outer_lists(git) if in_repository else ()), *own_lists) if file],
    )
    return Chosen(committed, removed, staged, edited, held_back, absent, ignored, submodules, selection)


def entries_of(git: Git, tree: str) -> dict[str, Entry]:
    rows = git.rows("ls-tree", "-r", "-z", tree)
    return {name: facts[:6] + facts[facts.rindex(" ") :] for facts, _, name in _columns(rows)}


def blob_of(entry: Entry) -> str:
    return entry[7:]


def is_submodule(entry: Entry) -> bool:
    return entry.startswith("160000")


def existing(folder: Path, names: Iterable[str]) -> list[str]:
    """The names that exist; raises if they are over the limits. Like git, it follows no link to a folder."""
    is_real = cache(lambda parent: (folder / parent).resolve() == folder / parent)
    there, size = [], 0
    for name in names:
        with suppress(FileNotFoundError, NotADirectoryError):
            if is_real(name.rpartition("/")[0]):
                size += os.lstat(f"{folder}/{name}").st_size
                there.append(name)
    check_source_size(size, len(there))
    return there


def _within(folder: str, patterns: Sequence[str]) -> list[str]:
    paths = (pattern.removeprefix("./").rstrip("/") for pattern in patterns)
    return [path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/")]


def _columns(rows: Iterable[str]) -> Iterable[tuple[str, str, str]]:
    return (row.partition("\t") for row in rows)


def _untracked(git: Git) -> tuple[list[str], list[IgnoreFile | None]]:
    """The files that are not ignored, and each ignored .gitignore, whose rules still apply."""
    listed = git.rows("ls-files", "-z", "--others", "--exclude-standard", "--exclude=!.gitignore")
    asked = "".join(f"./{name}\0" for name in listed if name.rpartition("/")[2] == ".gitignore")
    answer = git.rows("check-ignore", "-z", "--stdin", stdin=asked, may_fail=True) if asked else []
    ignored = dict.fromkeys(name.removeprefix("./") for name in answer)
    lists = [_ignore_file(git.folder / name, folder=name.removesuffix(".gitignore")) for name in ignored]
    return [name for name in listed if name not in ignored], lists


def _edited_among(git: Git, entries: dict[str, Entry]) -> set[str]:
    """People mark a file assume-unchanged or skip-worktree to keep a password in it."""
    names = [name for name, entry in entries.items() if entry.startswith("100") and (git.folder / name).is_file()]
    paths = "".join(f"{git.folder / name}\n" for name in names)
    blobs = git("hash-object", "--stdin-paths", stdin=paths).split() if names else []
    return {name for name, blob in zip(names, blobs, strict=True) if blob != blob_of(entries[name])}


def _outer_lists(git: Git) -> list[IgnoreFile | None]:
    """The ignore files of the user, of the repository, and of the folders above this one."""
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    global_file = git("config", "--path", "core.excludesFile", may_fail=True) or usual
    top, exclude_file, prefix = git(
        "rev-parse", "--show-toplevel", "--git-path", "info/exclude", "--show-prefix"
    ).split("\n")
    above = ["", *folders_of(prefix)][:-1]
    return [
        _ignore_file(Path(top, global_file), prefix=prefix),
        _ignore_file(git.folder / exclude_file, prefix=prefix),
        *(_ignore_file(Path(top, folder, ".gitignore"), prefix=prefix.removeprefix(folder)) for folder in above),
    ]


def _ignore_file(path: Path, folder: str = "", prefix: str = "") -> IgnoreFile | None:
    lines = path.read_text(errors="replace").split("\n") if path.is_file() else []
    text = "\n".join(line for line in lines if line and not line.startswith("#"))
    return IgnoreFile(text=text, folder=readable(folder), prefix=readable(prefix)) if text else None
