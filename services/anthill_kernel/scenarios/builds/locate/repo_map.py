"""Draws a map of a repository within a budget: its folders and files, and the definitions of the likeliest files."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.builds.locate.codebase import SourceFile, Unit
from anthill_kernel.scenarios.builds.locate.paths import is_foreign, is_test_path, prior

_OUTLINED_FILES = 5
_MAX_ENTRIES = 60  # in one line
_FOLDERS_TRIED = 200


def repo_map(paths: Collection[str], likely: Sequence[SourceFile], scores: Mapping[Unit, float], budget: int) -> str:
    """`likely` are the files to outline, likeliest first. `scores` choose among their definitions."""
    outlines, room = [], budget * 2 // 5
    for file in likely[:_OUTLINED_FILES]:
        if line := _outline(file, scores, min(room, budget // 5)):
            outlines.append(line)
            room -= estimate_tokens(line) + 1
    wanted = list(dict.fromkeys(unit.path for unit in scores))[:_OUTLINED_FILES]
    return "\n".join([*_folders(paths, wanted, budget - budget * 2 // 5 + room), *outlines])


def _folders(paths: Iterable[str], wanted: Sequence[str], budget: int) -> list[str]:
    """A line for each folder that fits. Those above the `wanted` files come first, then the program's, by depth."""
    entries, sizes = defaultdict[str, set[str]](set), Counter[str]()
    for path in paths:
        for folder, entry in _steps(path):
            entries[folder].add(entry)
            sizes[entry] += 1
    on_the_way = list(dict.fromkeys(["", *(entry for path in wanted for _, entry in _steps(path))]))
    nearness = {entry: place for place, entry in enumerate(on_the_way)}

    def order(entry: str) -> tuple[int, float, bool, int, int, str]:
        place = nearness.get(entry, len(nearness))
        return place, -prior(entry), is_test_path(entry), entry.count("/"), -sizes[entry], entry

    lines, room = {}, budget
    for folder in sorted(entries, key=order)[:_FOLDERS_TRIED]:
        if folder not in nearness and is_foreign(folder):
            continue
        inside = sorted(entries[folder], key=lambda entry: (entry not in nearness, entry not in entries, order(entry)))
        names = [
            (entry, entry.removeprefix(folder) + f" ({sizes[entry]} files)" * (entry in entries)) for entry in inside
        ]
        if (folder in nearness or len(inside) > 1 or inside[0] not in entries) and (
            line := _line(folder or "./", names, min(room, max(budget // 4, 80)))
        ):
            lines[folder] = line
            room -= estimate_tokens(line) + 1
    return [lines[folder].replace(" (1 files)", " (1 file)") for folder in sorted(lines)]


def _steps(path: str) -> Iterable[tuple[str, str]]:
    """Each folder above a file, with its entry that leads there. A folder's path ends with a slash."""
    folder = ""
    for name in path.split("/")[:-1]:
        yield folder, (folder := f"{folder}{name}/")
    yield folder, path


def _outline(file: SourceFile, scores: Mapping[Unit, float], budget: int) -> str:
    names: dict[str, int] = {}
    for unit in sorted(file.units, key=lambda unit: -scores.get(unit, 0)):
        for found in filter(None, (unit.owner, unit.definition)):
            if found.kind in ("function", "class"):
                names.setdefault(found.name, found.start + 1)
    return _line(f"{file.path} defines", [(f"{line:9}", f"{name}:{line}") for name, line in names.items()], budget)


def _line(title: str, entries: Sequence[tuple[str, str]], budget: int) -> str:
    """As many of the first entries as fit, in the order of their keys. An entry is a key and its text."""
    title, kept = _printable(title), []
    budget -= estimate_tokens(f"{title}: , and {len(entries)} more\n")
    for key, text in entries[:_MAX_ENTRIES]:
        if (budget := budget - estimate_tokens(f", {_printable(text)}")) < 0:
            break
        kept.append((key, _printable(text)))
    more = f", and {len(entries) - len(kept)} more" * (len(kept) < len(entries))
    return f"{title}: {', '.join(text for _, text in sorted(kept))}{more}" if kept else ""


def _printable(name: str) -> str:
    return name if name.isprintable() else json.dumps(name)
