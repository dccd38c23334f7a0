"""Applies a candidate's changes to a head that has moved on. Both sides survive, or it is a conflict."""

import asyncio

from anthill.source.languages import language_of
from anthill.source.outline import flatten, outline
from anthill.source.splice import splice
from anthill.workspaces import MAX_TEXT_BYTES, MergeRequest, MergeResult
from anthill_guardians.repository import Repository
from anthill_guardians.texts import as_bytes, as_text


async def merge(repository: Repository, request: MergeRequest) -> MergeResult:
    ours, base, theirs = [await repository.entries(one) for one in (request.head, request.base, request.candidate)]
    changed = await repository.differences(request.base, request.candidate)
    paths = [path for path in changed if theirs[path] != ours.get(path)]
    blobs = [side[path].blob for path in paths for side in (ours, base, theirs) if path in side]
    contents = await repository.read(blobs, 2 * MAX_TEXT_BYTES)
    files, conflicts = [], []
    for path in paths:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        versions = {name: contents[side[path].blob] if path in side else b"" for name, side in sides.items()}
        merged = versions["theirs"] if ours.get(path) == base.get(path) else await repository.merge_lines(versions)
        if merged is None and (language := language_of(path)):
            texts = {name: as_text(content) or "" for name, content in versions.items()}
            text = await asyncio.to_thread(merge_definitions, language, **texts)
            merged = None if text is None else as_bytes(text, versions["ours"])
        if merged is None:
            conflicts.append(path)
        else:
            files.append((path, theirs[path].mode, merged))
    if conflicts:
        return MergeResult(commit=None, conflicts=conflicts)
    return MergeResult(commit=await repository.edit(request.head, files, request.message))


def merge_definitions(language: str, ours: str, base: str, theirs: str) -> str | None:
    """For changes that git finds too close together: neighbouring definitions, or additions in the same place."""
    before, mine, wanted = (_leaves(language, text) for text in (base, ours, theirs))
    changed = [name for name, text in wanted.items() if text != before.get(name)]
    if any(mine.get(name) not in (before.get(name), wanted[name]) for name in changed):
        return None
    lines, parts = theirs.split("\n"), []
    for definition in outline(language, theirs):
        if members := [member.text(lines) for member in definition.members if member.name in changed]:
            opening, closing = (
                lines[definition.start : definition.members[0].top],
                lines[definition.members[-1].end : definition.end],
            )
            parts.append("\n".join([*opening, *members, *closing]))
        elif definition.name in changed:
            parts.append(definition.text(lines))
    fragment = "\n".join(parts) + "\n"
    # If the fragment does not say all that they changed (a deletion, say), using it would drop the rest silently.
    if _code_lines(splice(language, base, fragment)) != _code_lines(theirs):
        return None
    merged = splice(language, ours, fragment)
    expected = mine | {name: wanted[name] for name in changed}
    return merged if _leaves(language, merged) == expected else None


def _leaves(language: str, text: str) -> dict[str, str]:
    lines, leaves = text.split("\n"), dict[str, str]()
    for definition in flatten(outline(language, text)):
        if not definition.members:
            leaves[definition.name] = leaves.get(definition.name, "") + definition.text(lines)
    return leaves


def _code_lines(text: str) -> list[str]:
    return sorted(line for line in text.split("\n") if line.strip())
