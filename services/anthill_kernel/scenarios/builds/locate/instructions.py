"""Finds a repository's instructions for agents: AGENTS.md, or else CLAUDE.md, at its root and above given files."""

import posixpath
import re
from collections.abc import Iterable

from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.paths import INSTRUCTION_NAMES, is_instructions
from anthill_kernel.scenarios.builds.locate.verbatim import overhead

_MAX_FILES = 8
_POINTER = re.compile(r"^[ \t]*@(\S+)[ \t\r]*$|\A([\w./-]+\.md)\Z", re.MULTILINE)  # the second is a link's text


def governing(codebase: Codebase, paths: Iterable[str]) -> dict[str, str]:
    """Texts by path, the root's first. A line that is only `@path` brings that file in too."""
    found = [path for path, file in codebase.surveyed.items() if is_instructions(path) and file.text.strip()]
    found.sort(key=lambda path: (INSTRUCTION_NAMES.index(posixpath.basename(path).lower()), path), reverse=True)
    by_folder = {posixpath.dirname(path): path for path in found}
    folders = ["", *(path[: slash.start()] for path in paths for slash in re.finditer("/", path))]
    waiting = [by_folder[folder] for folder in dict.fromkeys(folders) if folder in by_folder]
    texts: dict[str, str] = {}
    while waiting and len(texts) < _MAX_FILES:
        if (path := waiting.pop(0)) not in texts:
            text, folder = codebase.surveyed[path].text, posixpath.dirname(path)
            targets = [posixpath.normpath(posixpath.join(folder, "".join(one))) for one in _POINTER.findall(text)]
            followed = [target for target in targets if target in codebase.surveyed]
            only_points = followed == targets and not _POINTER.sub("", text).strip()
            texts[path], waiting = "" if only_points else text.strip("\n"), followed + waiting
    return {path: text for path, text in texts.items() if text}


def fit(texts: dict[str, str], budget: int) -> list[tuple[str, str]]:
    """Each gets an equal share, and what the short ones leave goes to the long."""
    fitted = {}
    for done, path in enumerate(sorted(texts, key=lambda path: len(texts[path]))):
        if text := _clip(texts[path], budget // (len(texts) - done) - overhead(path)):
            fitted[path] = text
            budget -= overhead(path) + estimate_tokens(text)
    return [(path, fitted[path]) for path in texts if path in fitted]


def _clip(text: str, budget: int) -> str:
    if estimate_tokens(text) <= budget:
        return text
    kept = text[: max(budget, 0) * 8]
    while kept:
        kept = kept[: len(kept) * 19 // 20]
        kept = kept[: kept.rfind("\n")] if "\n" in kept[-200:] else kept
        line = kept.count("\n") + 1
        if estimate_tokens(clipped := f"{kept}\n[... cut at line {line}; read the file for the rest ...]") <= budget:
            return clipped
    return ""
