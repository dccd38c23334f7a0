"""Fits ranked definitions into a budget as verbatim excerpts, from which an agent can copy the text of an edit."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from anthill.contracts.guardians.checks import Frame
from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.builds.locate.codebase import SourceFile, Unit
from anthill_kernel.scenarios.builds.locate.keywords import Query, hits
from anthill_kernel.scenarios.builds.locate.packing import Excerpt

_CONSIDERED, _MAX_FILES = 120, 10
_SMALL_FILE, _SMALL_FIRST_FILE = 1200, 8000  # tokens; a file of this size is shown whole, if there is room
_SMALL_GAP = 40  # tokens; a gap of this size costs little more than its mark
_WINDOW_LINES, _COMMENT_LINES = 20, 30
_IMPORTS_TOKENS = 400


def overhead(path: str) -> int:
    """The tokens of the heading and fences around a file's text."""
    return estimate_tokens(path) + 12


def pack_verbatim(ranked: Sequence[Unit], budget: int, query: Query, frames: Collection[Frame] = ()) -> list[Excerpt]:
    """One excerpt per file, likeliest first. Of a long definition, the parts at `frames` or like `query`."""
    views: dict[SourceFile, _View] = {}
    room = budget
    for unit in ranked[:_CONSIDERED]:
        if unit.file in views or len(views) < _MAX_FILES:
            view = views.get(unit.file) or _View(unit.file)
            rows = range(_first_comment(unit), _rows(unit).stop)
            is_long = view.size(rows) > budget * (0.5 if views else 0.8)
            allowed = share = min(room, budget // 3) if is_long else room
            for part in _windows(unit, query, frames) if is_long else [rows]:
                allowed -= view.show([*_class_header(unit), *part], allowed)
            allowed -= view.show(_imports(view, unit), allowed) if view.rows else 0
            room -= share - allowed
            views |= {unit.file: view} if view.rows else {}
    for place, view in enumerate(views.values()):
        hidden = [row for row in range(view.length) if row not in view.rows]
        small = _SMALL_FILE if place else _SMALL_FIRST_FILE
        if len(hidden) < small and view.size(hidden) <= max(small - view.cost, view.cost // 3):
            room -= view.show(hidden, room)
    return [view.excerpt(ranked) for view in views.values()]


class _View:
    """The lines of one file that are shown."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.length = len(file.lines) - (len(file.lines) > 1 and not file.lines[-1])
        self.rows: set[int] = set()
        self.cost = 0
        self._line_tokens = cache(lambda row: estimate_tokens(file.lines[row] + "\n"))

    def size(self, rows: Iterable[int]) -> int:
        return sum(map(self._line_tokens, rows))

    def show(self, rows: Iterable[int], room: int) -> int:
        """Adds the rows if they fit in `room`, and returns what that cost."""
        wanted = self.rows.union(row for row in rows if row < self.length)
        if len(wanted) == len(self.rows):
            return 0
        for gap in self._gaps(wanted):
            if len(gap) < _SMALL_GAP and self.size(gap) <= _SMALL_GAP:
                wanted.update(gap)
        marks = sum(estimate_tokens(_mark(gap) + "\n") for gap in self._gaps(wanted))
        price = overhead(self.file.path) + self.size(wanted) + marks - self.cost
        if price > room:
            return 0
        self.rows, self.cost = wanted, self.cost + price
        return price

    def excerpt(self, ranked: Sequence[Unit]) -> Excerpt:
        gaps = self._gaps(self.rows)
        lines = {row: self.file.lines[row] for row in self.rows} | {gap.start: _mark(gap) for gap in gaps}
        units = [unit for unit in ranked if unit.file is self.file and self.rows.issuperset(_rows(unit))]
        return Excerpt(self.file, units, "\n".join(lines[row] for row in sorted(lines)), whole=not gaps)

    def _gaps(self, rows: set[int]) -> list[range]:
        shown = sorted(rows)
        return [range(a + 1, b) for a, b in zip([-1, *shown], [*shown, self.length], strict=True) if b - a > 1]


def _mark(gap: range) -> str:
    return f"[... lines {gap.start + 1}-{gap.stop} not shown ...]"


def _rows(unit: Unit) -> range:
    lines = unit.file.lines
    return range(unit.definition.top, min(unit.definition.end, len(lines) - (len(lines) > 1 and not lines[-1])))


def _first_comment(unit: Unit) -> int:
    """A comment that stands apart, with a blank line under it, is in no unit."""
    units, top = unit.file.units, unit.definition.top
    place = bisect_left(units, top, key=lambda other: other.definition.top)
    after_previous = units[place - 1].definition.end if place else top
    return after_previous if 0 <= top - after_previous <= _COMMENT_LINES else top


def _class_header(unit: Unit) -> range:
    owner = unit.owner
    return range(owner.start, max(min(owner.body, owner.members[0].top), owner.start + 1)) if owner else range(0)


def _imports(view: _View, unit: Unit) -> list[int]:
    """All of the file's imports, or where they are many, those that the unit uses."""
    rows = [row for one in unit.file.imports for row in _rows(one)]
    if view.size(rows) <= _IMPORTS_TOKENS:
        return rows
    used = unit.identifiers - {"import", "from", "as", "const", "var", "require"}
    needed = (one for one in unit.file.imports if one.identifiers & used and one.tokens <= _IMPORTS_TOKENS // 4)
    return [row for one in needed for row in _rows(one)]


def _windows(unit: Unit, query: Query, frames: Collection[Frame]) -> list[range]:
    rows, failing = _rows(unit), {frame.line - 1 for frame in frames if frame.path == unit.path}

    def promise(window: range) -> tuple[bool, float]:
        terms = dict.fromkeys(hits("\n".join(unit.file.lines[window.start : window.stop]), query))
        return not failing.isdisjoint(window), sum(query[term] for term in terms)

    windows = [rows[start : start + _WINDOW_LINES] for start in range(0, len(rows), _WINDOW_LINES)]
    signature = range(unit.definition.start, unit.definition.start + 1)
    return [signature, *sorted(windows, key=promise, reverse=True)[:_CONSIDERED]]
