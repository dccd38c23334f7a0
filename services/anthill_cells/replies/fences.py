"""Finds where a fenced code block ends, given that models nest fences, and forget to close some."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from anthill.base.errors import Refusal
from anthill.source.languages import language_named, syntax_error_line
from anthill_cells.replies.names import as_path
from anthill_cells.replies.replacements import REPLACE_END, SEARCH_START

FENCE = re.compile(r"([ \t]*(?:[-*] )?)(`{3,}|~{3,})([^`]*)")
GLUED_FENCE = re.compile(r"([^`]*[^`\s][ \t]*)(```[\w+-]*)")  # "Here it is: ```python", or "return x```"
_PROSE = ("md", "markdown", "mdx")
_MAX_QUOTED_FENCES = 40


class Body(NamedTuple):
    lines: list[str]
    after: int
    """The index of the first line after the block."""
    closed: bool


class Fenced:
    """The block that opens above line `start`. `kind` is its file's suffix, or else its fence's label."""

    def __init__(self, lines: list[str], start: int, opening: re.Match[str], kind: str, known: list[str]) -> None:
        self._lines = lines
        self._start = start
        self._column, self._marker = len(opening[1]), opening[2]
        self._kind = kind
        self._known = known

    def body(self) -> Body:
        language = language_named(self._kind)
        body = self._by_layout(is_code=language is not None)
        if language is None or not body.closed or not syntax_error_line(language, "\n".join(body.lines)):
            return body
        # A fence in a string or a comment leaves the code above it unfinished.
        for at in islice(self._fences(self._start), _MAX_QUOTED_FENCES):
            if not self._label(at) and not syntax_error_line(language, "\n".join(self._lines[self._start : at])):
                return Body(self._lines[self._start : at], at + 1, True) if at >= body.after else body
        return body

    def _by_layout(self, *, is_code: bool) -> Body:
        is_inside, last = False, self._start
        for at in self._fences(self._start):
            if not is_inside and self._label(at) and (glued := self._glued(last, at)):  # this one opens the next block
                return glued
            if not is_inside and not self._label(at) and (is_code or not self._opens_inner(at)):
                return Body(self._lines[self._start : at], at + 1, True)
            is_inside, last = bool(self._label(at)) or not is_inside, at + 1
        if glued := self._glued(last, len(self._lines)):
            return glued
        openings = (at for at in self._fences(self._start + 1) if self._label(at))
        if any(as_path(self._lines[at - 1], self._known) for at in openings):
            raise Refusal("a block is not closed before the next file begins; end each with ```")
        code = self._lines[self._start :]
        while code and (not code[-1].strip() or (code[-1].strip() == self._marker and last < self._start + len(code))):
            code.pop()  # a closing fence that was indented too far
        return Body(code, len(self._lines), False)

    def _opens_inner(self, at: int) -> bool:
        """Whether a bare fence starts an example in the file. If it ends the file, the next one starts a block."""
        later = list(islice(self._fences(at + 1), 2))
        if not later or self._label(later[0]) or later[0] == at + 1:
            return False
        above, below, next_above = self._lines[at - 1].strip(), self._lines[at + 1].strip(), self._lines[later[0] - 1]
        is_led_in = at == self._start or not above or above.endswith(":") or above.startswith("#")
        next_starts_nothing = later[0] + 1 in (*later, len(self._lines)) or not self._lines[later[0] + 1].strip()
        names_a_file = as_path(next_above, self._known) or as_path(self._lines[later[0] - 2], self._known)
        if names_a_file and not (next_starts_nothing and is_led_in and below):
            return False
        if next_starts_nothing:
            return bool(below) or len(later) > 1
        if self._kind not in _PROSE or not below or len(later) < 2:
            return False
        if is_led_in != (not next_above.strip() or next_above.rstrip().endswith(":")):
            return is_led_in
        raise Refusal("there is no telling which ``` ends the file; put a file that has fences between ```` lines")

    def _fences(self, start: int) -> Iterator[int]:
        is_quoted, reach = False, 1 if self._kind in ("diff", "patch") else 4
        for at in range(start, len(self._lines)):
            line = self._lines[at]
            is_quoted = bool(SEARCH_START.match(line)) or (is_quoted and not REPLACE_END.match(line))
            fence = None if is_quoted else FENCE.fullmatch(line)
            is_near = fence and not fence[1].strip() and len(fence[1]) < self._column + reach
            if is_near and line.lstrip().startswith(self._marker):
                yield at

    def _label(self, at: int) -> str:
        return self._lines[at].strip().lstrip(self._marker[0])

    def _glued(self, start: int, end: int) -> Body | None:
        if self._kind in _PROSE and end < len(self._lines):  # prose may well speak of fences
            return None
        for at in range(start, end):
            if (line := GLUED_FENCE.fullmatch(self._lines[at].rstrip())) and line[2] == self._marker:
                return Body([*self._lines[self._start : at], line[1]], at + 1, True)
        return None
