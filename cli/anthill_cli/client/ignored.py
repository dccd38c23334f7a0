"""Chooses the ignored files that are sent: those that a tool generated beside the sources, and those that are named."""

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.selection import generated
from anthill.selection.detectors import MAX_SCANNED_BYTES
from anthill.selection.rule import Rule, folders_of, is_generated, matches
from anthill_cli.client.git import Git


def generated_files(root: Path, own: Collection[str], rule: Rule) -> list[str]:
    """`own` are all the files that git does not ignore. `rule` includes nothing."""
    taken = []
    for folder, path, limit in _candidates(root, own):
        with suppress(OSError), (root / folder / path).open("rb") as file:
            content, whole = file.read(min(limit, MAX_SCANNED_BYTES)), folder + path
            if not generated.is_made_by_a_tool(path.rpartition("/")[2], content):
                continue
            if os.fstat(file.fileno()).st_size > limit:
                rule.leave(whole, "large", f"ignored, and over {limit // 2**20} MiB")
            elif generated.may_be_private(path, content):
                rule.leave(whole, "secret", "ignored, and it may hold settings or a password")
            elif rule.takes_name(whole) and rule.takes_content(whole, content):
                taken.append(whole)
    if len(taken) > generated.MAX_FILES:
        reason = f"over {generated.MAX_FILES:,} ignored files are generated, from this one on"
        rule.leave(taken[generated.MAX_FILES], "large", reason)
    return taken[: generated.MAX_FILES]


def included_files(git: Git, patterns: Sequence[str], rule: Rule) -> list[str]:
    """A file's own path sends it, whatever it holds. What a folder or a glob finds must pass `rule`."""
    ignored = git.rows("ls-files", "-z", "--others", "--ignored", "--exclude-standard") if patterns else []
    taken = []
    for pattern in patterns:
        if not (found := [name for name in ignored if matches(name, pattern)]):
            raise AnthillError(f"There is no file {pattern!r} to include. Give a path from the project's root.")
        for name in found:
            is_named = name == pattern.removeprefix("./") and not name.endswith("/")
            if is_named or (rule.takes_name(name) and rule.takes_content(name, content_of(f"{git.folder}/{name}"))):
                taken.append(name)
    return taken


def _candidates(root: Path, own: Collection[str]) -> Iterator[tuple[str, str, int]]:
    """A folder of the project's, an ignored file's path from there, and the size that it may have."""
    names = defaultdict[str, set[str]](set)
    for path in own:
        names[path[: (start := path.rfind("/") + 1)]].add(path[start:])
    # A nested repository is listed as a folder with one empty name, and build output often has a .gitkeep.
    used = (folder for folder, inner in names.items() if any(name[:1] not in ("", ".") for name in inner))
    folders = {"", *(above for folder in used for above in folders_of(folder))}
    for folder in sorted(folders):
        inside, beside = f"{root}/{folder}", names[folder]
        with suppress(OSError), os.scandir(inside) as entries:
            others = sorted((entry for entry in entries if entry.name not in beside), key=lambda entry: entry.name)
            for entry in others:
                if entry.is_file(follow_symlinks=False):
                    paths = [entry.name]
                elif generated.FOLDER.fullmatch(entry.name) and f"{folder}{entry.name}/" not in folders:
                    paths = list(_files_in(entry, inside))
                else:
                    continue
                for path in paths:
                    limit = generated.size_limit(path.rpartition("/")[2], beside)
                    if limit and not is_generated(folder + path) and (root / folder).resolve() == root / folder:
                        yield folder, path, limit


def _files_in(folder: os.DirEntry[str], start: str) -> Iterator[str]:
    """No link is followed, and no other repository entered."""
    if folder.is_dir(follow_symlinks=False) and not os.path.lexists(f"{folder.path}/.git"):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.is_file(follow_symlinks=False):
                yield entry.path.removeprefix(start)
            yield from _files_in(entry, start)


def content_of(path: str) -> bytes:
    if not stat.S_ISREG((facts := os.lstat(path)).st_mode):
        return b""
    with open(path, "rb") as file:  # noqa: PTH123 (a Path for each of 100,000 files takes a second)
        return file.read(min(MAX_SCANNED_BYTES, facts.st_size))
