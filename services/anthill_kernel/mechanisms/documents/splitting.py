"""Splits a text into passages by page, heading or definition. Only white space is dropped between them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from anthill.contracts.kernel.documents import DocumentKind, Place
from anthill.contracts.turn.models import estimate_tokens
from anthill.source.compiled import outline_of
from anthill.source.outline import flatten

PASSAGE_TOKENS = 200
"""The default embedding model reads 256 tokens, which leaves room for the headings."""
PAGE_END = "\f"
_PASSAGE_CHARACTERS = 1200
_HEADING_CHARACTERS = 80
_DEEPEST_INDENT = 64
_BREAKS = [re.compile(pattern) for pattern in (r"\n[ \t]*\n", r"\n", r"[.!?]\s|\u3002", r"\s")]
"""Places to split at, best first."""
_VISIBLE = re.compile(r"\S")

Sections = dict[int, str | None]
"""Each section's first line, from 0, and its heading."""


class Span(Place):
    start: int
    end: int


def split(text: str, kind: DocumentKind, filename: str) -> Iterator[Span]:
    if kind == "pdf":
        for page, bounds in enumerate(pairwise(_starts(text, PAGE_END)), 1):
            yield from (Span(start=start, end=end, page=page) for start, end in _cut(text, *bounds))
        return
    sections: Sections = {0: None}
    if kind == "markdown":
        sections |= _by_headings(text)
    elif kind == "code":
        sections |= _by_definitions(filename.lower(), text)
    lines = _starts(text, "\n")
    for first, after in pairwise([*sorted(sections), len(lines) - 1]):
        heading = " ".join((sections[first] or "").split())[-_HEADING_CHARACTERS:] or None
        for start, end in _cut(text, lines[first], lines[after]):
            first_line, last_line = bisect_right(lines, start), bisect_right(lines, end - 1)
            yield Span(start=start, end=end, heading=heading, first_line=first_line, last_line=last_line)


def _starts(text: str, separator: str) -> list[int]:
    """The start offset of each part, and then the end of the text."""
    return [min(at, len(text)) for at in accumulate((len(part) + 1 for part in text.split(separator)), initial=0)]


def _by_headings(text: str) -> Sections:
    """A heading with nothing under it but a deeper one goes with that one."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable("inline").parse(text)
    sections: Sections = {}
    above: dict[str, str] = {}
    start = 0
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            is_nested = place and tokens[place - 1].type == "heading_close" and tokens[place - 1].tag < token.tag
            start = start if is_nested else token.map[0]
            above = {tag: title for tag, title in above.items() if tag < token.tag}
            above[token.tag] = tokens[place + 1].content
            sections[start] = " > ".join(list(above.values())[-2:])
    return sections


def _by_definitions(path: str, text: str) -> Sections:
    """Imports, constants and statements that follow each other stay together."""
    definitions = outline_of(path, text)
    named = {one.top: one.name for one in flatten(definitions) if one.kind in ("function", "class", "test")}
    return {one.top: None for before, one in pairwise(definitions) if before.top in named} | named


def _cut(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Each piece is as long as it may be, up to the best break in its last two thirds."""
    while visible := _VISIBLE.search(text, start, stop):
        line = max(start, text.rfind("\n", start, visible.start()) + 1)
        start = max(line, visible.start() - _DEEPEST_INDENT)
        end = min(stop, start + _PASSAGE_CHARACTERS)
        while (tokens := estimate_tokens(text[start:end])) > PASSAGE_TOKENS:
            end = start + (end - start) * PASSAGE_TOKENS // tokens
        if end < stop:
            ends = ([found.end() for found in kind.finditer(text, (2 * start + end) // 3, end)] for kind in _BREAKS)
            end = next((found[-1] for found in ends if found), end)
        if piece := text[start:end].rstrip():
            yield start, start + len(piece)
        start = end
