"""Splits a file or a class into its definitions and the text between them, so that every line is covered."""

from collections.abc import Sequence

from anthill.source.outline import Definition

COMMENT_STARTS = ("#", "//", "/*", "*")


def pieces(definitions: Sequence[Definition], lines: list[str], start: int, end: int) -> list[Definition]:
    """`definitions`, with a statement for what lies between two of them: loose comments, or a test suite's hooks."""
    found = []
    for definition in (*definitions, None):
        rows = [row for row in range(start, definition.top if definition else end) if lines[row].strip()]
        if rows:
            name = " ".join(" ".join(lines[rows[0] : rows[-1] + 1]).split())
            found.append(Definition(name, "statement", rows[0], rows[0], rows[-1] + 1, ""))
        if definition:
            found.append(definition)
            start = definition.end
    return found


def inside(language: str, owner: Definition, lines: list[str]) -> tuple[int, int] | None:
    """The lines between its opening and its closing. None unless its members have lines of their own."""
    if not owner.members:
        return None
    first, last = owner.members[0], owner.members[-1]
    if language != "python":
        return (owner.body + 1, owner.end - 1) if owner.body < first.top and last.end < owner.end else None
    start = first.top
    while start > owner.start and lines[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    return (
        (start, owner.end) if start > owner.start and lines[start - 1].partition("#")[0].rstrip()[-1:] == ":" else None
    )


def is_comment(piece: Definition) -> bool:
    return piece.kind == "statement" and piece.name.startswith(COMMENT_STARTS)
