"""Lists what a commit changed, definition by definition, with a one-line summary of each small change."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import dedent

from anthill.contracts.guardians.diffs import FileDiff
from anthill.source.languages import language_of
from anthill.source.outline import flatten, outline

_MOST_LINES = 3
_WIDEST_LINE = 100


@dataclass(frozen=True)
class Edit:
    path: str
    name: str
    """The function's name. Empty for imports, other statements and files that we do not parse."""
    old: str
    new: str

    @property
    def place(self) -> str:
        return f"`{self.name}` in {self.path}" if self.name else self.path

    def lines(self) -> tuple[list[str], list[str]]:
        """The lines removed, and the lines added."""
        old, new = ([line.strip() for line in text.split("\n") if line.strip()] for text in (self.old, self.new))
        changes = [change for change in difflib.SequenceMatcher(None, old, new).get_opcodes() if change[0] != "equal"]
        return (
            [line for _, start, end, _, _ in changes for line in old[start:end]],
            [line for _, _, _, start, end in changes for line in new[start:end]],
        )

    def in_a_line(self) -> str | None:
        """The edit in one line, or None if it is too large: half of a change would mislead."""
        removed, added = self.lines()
        if max(len(removed), len(added)) > _MOST_LINES or any(len(line) > _WIDEST_LINE for line in removed + added):
            return None
        was, now = (" ".join(f"`{line}`" for line in lines) for lines in (removed, added))
        if was and now:
            return f"{was} became {now}"
        return f"{now} was added" if now else f"{was} was removed" if was else None


def edits_in(diff: Sequence[FileDiff]) -> list[Edit]:
    found, old_texts = [], {file.path: file.old_text for file in diff}
    for file in (file for file in diff if file.new):
        path = file.path
        before, after = _pieces(path, old_texts[file.renamed_from or path]), _pieces(path, file.new_text)
        found += [
            Edit(path, name, before.get(name, ""), text) for name, text in after.items() if before.get(name, "") != text
        ]
    return found


def _pieces(path: str, text: str) -> dict[str, str]:
    """A file's functions by name, and all the rest of it under an empty name."""
    lines, language = text.split("\n"), language_of(path)
    functions = [found for found in flatten(outline(language, text)) if found.kind == "function"] if language else []
    inside = {row for function in functions for row in range(function.top, function.end)}
    rest = "\n".join(line for row, line in enumerate(lines) if row not in inside and line.strip())
    return {**{function.name: dedent(function.text(lines)) for function in functions}, "": rest}
