"""Compares two commits: the typed diff, and the count of lines for each file."""

from collections.abc import Iterable
from itertools import accumulate

from anthill.contracts.guardians.diffs import MAX_DIFF_TEXT_BYTES, FileDiff, Version
from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES, FileChange
from anthill_guardians.repository import EXECUTABLE, LINK, Entry, Repository
from anthill_guardians.texts import as_text


async def diff(repository: Repository, base: str, commit: str) -> list[FileDiff]:
    old, new = await repository.entries(base), await repository.entries(commit)
    paths = [path for path, now in new.items() if (was := old.get(path)) is not now and was != now]
    paths = sorted([*paths, *(old.keys() - new.keys())])
    versions = await read_versions(repository, (side[path] for path in paths for side in (old, new) if path in side))
    targets = await renames(repository, base, commit)
    sources = {target: source for source, target in targets.items()}
    return [
        FileDiff(
            path=path,
            old=versions[old[path]] if path in old else None,
            new=versions[new[path]] if path in new else None,
            renamed_from=sources.get(path),
            renamed_to=targets.get(path),
        )
        for path in paths
    ]


async def renames(repository: Repository, base: str, commit: str) -> dict[str, str]:
    """The new path of each file that git takes to be renamed, by its old path."""
    old, new = await repository.entries(base), await repository.entries(commit)
    if old.keys() <= new.keys() or new.keys() <= old.keys():
        return {}
    rows = await repository.git("diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", base, commit)
    fields = rows.decode(errors="replace").split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=True))


async def read_versions(repository: Repository, entries: Iterable[Entry]) -> dict[Entry, Version]:
    by_size = sorted(set(entries), key=lambda entry: (entry.size, entry.blob))
    totals = accumulate(entry.size for entry in by_size)
    wanted = [
        entry.blob
        for entry, total in zip(by_size, totals, strict=True)
        if total <= MAX_DIFF_TEXT_BYTES and (entry.is_file or entry.mode == LINK)
    ]
    contents = await repository.read(wanted, MAX_TEXT_BYTES)
    return {entry: _version(entry, contents.get(entry.blob)) for entry in by_size}


async def diff_stat(repository: Repository, base: str, commit: str) -> list[FileChange]:
    files = {file.path: file for file in await diff(repository, base, commit)}
    rows = await repository.git("diff-tree", "-r", "-z", "-M", "--numstat", base, commit)
    fields, changes = iter(rows.decode(errors="replace").split("\0")[:-1]), []
    for row in fields:
        added, removed, path = row.split("\t", 2)
        source, path = (None, path) if path else (next(fields), next(fields))
        counts = {"added": int(added.replace("-", "0")), "removed": int(removed.replace("-", "0"))}
        kind = files[path].kind if path in files else "change"  # names that are not UTF-8 can stand for each other
        changes.append(FileChange(path=path, kind=kind, renamed_from=source, **counts))
    return changes


def _version(entry: Entry, content: bytes | None) -> Version:
    if entry.mode == LINK:
        return Version(type="link", blob=entry.blob, text=(content or b"").decode(errors="replace"))
    if not entry.is_file:
        return Version(type="submodule", blob=entry.blob)
    text = None if content is None else as_text(content)
    return Version(
        type="binary" if text is None else "text",
        blob=entry.blob,
        is_executable=entry.mode == EXECUTABLE,
        text=text or "",
    )
