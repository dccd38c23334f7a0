"""Three-way merge of a candidate onto a newer head, by lines and then by definitions. No side's change is dropped."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from anthill.base.errors import Refusal
from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES, MergeRequest, MergeResult
from anthill.selection.rule import folders_of
from anthill.source.languages import language_of, syntax_error_line
from anthill.source.outline import Definition, outline
from anthill.source.pieces import inside, pieces
from anthill_guardians.diffs import renames
from anthill_guardians.repository import DELETE, Edit, Entry, Repository
from anthill_guardians.texts import as_bytes, as_text

_Tree = dict[str, Entry]
_Key = tuple[str, str, int]
"""A section's name, its role, and its occurrence number among sections with that name and role."""


class _Section(NamedTuple):
    blanks: list[str]
    lines: list[str]


async def merge(repository: Repository, request: MergeRequest) -> MergeResult:
    head, base, theirs = [await repository.entries(one) for one in (request.head, request.base, request.candidate)]
    ours, base, theirs = dict(head), dict(base), dict(theirs)
    if request.only is not None:
        only = set(request.only)
        kept = {path: entry for path, entry in base.items() if path not in only}
        theirs = kept | {path: theirs[path] for path in only if path in theirs}
    conflicts = []
    if request.head != request.base:
        for commit, mover, other in ((request.candidate, theirs, ours), (request.head, ours, theirs)):
            conflicts += _follow(await renames(repository, request.base, commit), base, mover, other)
    written: list[Edit] = []
    for path in sorted(path for path in base.keys() | theirs.keys() if theirs.get(path) != base.get(path)):
        if ours.get(path) in (base.get(path), theirs.get(path)):
            ours.update({path: theirs[path]}) if path in theirs else ours.pop(path, None)
        elif edit := await _merge_both(repository, path, ours.get(path), base.get(path), theirs.get(path)):
            written.append(edit)
        else:
            conflicts.append(path)
    if conflicts := sorted({*conflicts, *_files_that_are_folders(ours, head)}):
        return MergeResult(commit=None, conflicts=conflicts)
    removed: list[Edit] = [(path, DELETE, b"") for path in head.keys() - ours.keys()]  # first, to free their names
    taken: list[Edit] = [(path, entry.mode, entry) for path, entry in ours.items() if entry != head.get(path)]
    return MergeResult(commit=await repository.edit(request.head, [*removed, *taken, *written], request.message))


def _follow(renamed: Mapping[str, str], base: _Tree, mover: _Tree, other: _Tree) -> list[str]:
    """Repeats one side's renames in the base and the other side, so that edits follow a file. Returns conflicts."""
    conflicts = []
    for old, new in renamed.items():
        if old not in base or old in mover or new not in mover or new in other:
            continue
        if old in other:
            base[new], other[new] = base.pop(old), other.pop(old)
        else:
            conflicts.append(old)
    return conflicts


def _files_that_are_folders(merged: _Tree, head: Mapping[str, Entry]) -> set[str]:
    if merged.keys() <= head.keys():
        return set()
    return {folder[:-1] for path in merged for folder in folders_of(path) if folder[:-1] in merged}


async def _merge_both(
    repository: Repository, path: str, ours: Entry | None, base: Entry | None, theirs: Entry | None
) -> Edit | None:
    """Merges a path that both sides changed. None if they conflict."""
    if not (ours and theirs and ours.is_file and theirs.is_file) or (base and not base.is_file):
        return None
    if base is None and ours.mode != theirs.mode:
        return None
    mode = ours.mode if base and theirs.mode == base.mode else theirs.mode
    if ours.blob == theirs.blob or (base and base.blob in (ours.blob, theirs.blob)):
        return path, mode, theirs if base and ours.blob == base.blob else ours
    sides = {"ours": ours, "base": base, "theirs": theirs}
    blobs = [side.blob for side in sides.values() if side]
    contents = await repository.read(blobs, 2 * MAX_TEXT_BYTES)
    if not contents.keys() >= set(blobs):
        return None
    versions = {name: contents[side.blob] if side else b"" for name, side in sides.items()}
    merged = await repository.merge_lines(versions)
    if merged is None:
        merged = await asyncio.to_thread(_merge_file, path, versions)
    return None if merged is None else (path, mode, merged)


def _merge_file(path: str, versions: dict[str, bytes]) -> bytes | None:
    texts = {name: text for name, content in versions.items() if (text := as_text(content)) is not None}
    if len(texts) < len(versions) or (language := language_of(path)) is None:
        return None
    text = merge_definitions(language, **texts)
    try:
        return None if text is None else as_bytes(text, versions["ours"], path)
    except Refusal:
        return None


def merge_definitions(language: str, ours: str, base: str, theirs: str) -> str | None:
    """For changes that git finds too close together: neighbouring definitions, or additions in the same place."""
    mine, before, wanted = (_sections(language, text) for text in (ours, base, theirs))
    if [key for key in wanted if key in before] != list(before):  # they removed or moved something
        return None
    order, merged, keys = list(mine), dict(mine), list(wanted)
    for at, (key, section) in enumerate(wanted.items()):
        old, own = before.get(key), mine.get(key)
        if section == old:
            continue
        if own is None:
            if old or (at and keys[at - 1] not in merged):
                return None
            # An overload must stay with the rest of its name.
            follower = next((other for other in keys[at + 1 :] if other in merged), None)
            is_glued = follower and follower[0] == key[0]
            order.insert(
                order.index(follower) if follower and is_glued else order.index(keys[at - 1]) + 1 if at else 0, key
            )
            merged[key] = section
        elif own.lines in (section.lines, old and old.lines):
            merged[key] = _Section(section.blanks if old and own.blanks == old.blanks else own.blanks, section.lines)
        elif not old or section.lines != old.lines:
            return None
    text = "\n".join(line for key in order for line in (*merged[key].blanks, *merged[key].lines))
    return None if syntax_error_line(language, text) and not syntax_error_line(language, theirs) else text


def _sections(language: str, text: str) -> dict[_Key, _Section]:
    """Every line of the file, under the definition or the comment that it belongs to."""
    lines, seen = text.split("\n"), Counter[tuple[str, str]]()
    sections, at = {}, 0
    last = len(text.rstrip().split("\n"))
    spans = _spans(language, lines, pieces(outline(language, text), lines, 0, last))
    for name, role, top, end in (*spans, ("", "end", last, len(lines))):
        seen[name, role] += 1
        sections[name, role, seen[name, role]] = _Section(lines[at:top], lines[max(at, top) : end])
        at = max(at, end)
    return sections


def _spans(language: str, lines: list[str], found: list[Definition]) -> Iterator[tuple[str, str, int, int]]:
    for definition in found:
        if span := inside(language, definition, lines):
            yield *definition.key, definition.top, span[0]
            yield from _spans(language, lines, pieces(definition.members, lines, *span))
            yield f"{definition.name} ends", definition.role, span[1], definition.end
        else:
            yield *definition.key, definition.top, definition.end
