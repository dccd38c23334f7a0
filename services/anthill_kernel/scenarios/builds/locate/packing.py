"""Packs the top-ranked definitions into a token budget, as code excerpts for a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass

from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.builds.locate.codebase import SourceFile, Unit

_FILE_OVERHEAD = 20  # its path, and the fences
_CONSIDERED = 80
_SHORT_FILE_LINES = 40
_WITH_DOCSTRINGS = 2  # in real projects, docstrings take half of the room


@dataclass(frozen=True)
class Excerpt:
    file: SourceFile
    units: list[Unit]
    """Those that are shown in full, likeliest first."""
    code: str
    whole: bool


def pack(ranked: Sequence[Unit], budget: int, *, near_line: int = 0) -> list[Excerpt]:
    """One excerpt per file, likeliest first. If even the first unit is too long, show its lines around `near_line`."""
    documented = ranked[:_WITH_DOCSTRINGS]

    def cost(units: list[Unit]) -> int:
        return estimate_tokens(_render(units, documented)) + _FILE_OVERHEAD

    if ranked and cost([ranked[0]]) > budget:
        return [_part_of(ranked[0], budget - _FILE_OVERHEAD, near_line)]
    chosen: dict[SourceFile, list[Unit]] = {}
    costs: dict[SourceFile, int] = {}
    for unit in ranked[:_CONSIDERED]:
        room = budget - sum(costs.values())
        least = list(dict.fromkeys([*chosen.get(unit.file, []), unit]))
        rest = [other for other in _rest_of_a_short_file(unit.file) if other not in least]
        for units in [least + rest, least] if rest else [least]:
            if len(unit.code_rows) < room and (price := cost(units)) - costs.get(unit.file, 0) <= room:
                chosen[unit.file], costs[unit.file] = units, price
                break
    return [
        Excerpt(file, units, _render(units, documented), len(units) == len(file.units))
        for file, units in chosen.items()
    ]


def _rest_of_a_short_file(file: SourceFile) -> list[Unit]:
    """Where a definition cannot be replaced, small models write a whole file better than a search and replace."""
    return file.units if not file.language and len(file.lines) <= _SHORT_FILE_LINES else []


def _render(units: list[Unit], documented: Sequence[Unit]) -> str:
    """Units of one file, with the imports that they use and the classes that they are in."""
    file = units[0].file
    if len(units) == len(file.units):
        return file.text.strip("\n")
    used = {name for unit in units for name in unit.identifiers} - {"import", "from", "as", "const", "require"}
    imports = [unit for unit in file.imports if unit.identifiers & used and unit.tokens < 60]
    spans = {row for unit in (*units, *imports) for row in range(unit.definition.top, unit.definition.end)}
    for owner in {unit.owner for unit in units if unit.owner}:
        spans |= {*range(owner.start, owner.members[0].top), *range(owner.members[-1].end, owner.end)}
    hidden = set[int]()
    for unit in (unit for unit in units if unit not in documented):
        hidden |= set(range(unit.definition.top, unit.definition.end)).difference(unit.code_rows)
    lines = [("\n" if row - 1 not in spans else "") + file.lines[row] for row in sorted(spans - hidden)]
    return "\n".join(lines).strip("\n")


def _part_of(unit: Unit, budget: int, near_line: int) -> Excerpt:
    first, last = unit.definition.start, unit.definition.end
    centre = near_line if first < near_line <= last else first
    rows = []
    for row in sorted(range(first, last), key=lambda row: abs(row - centre)):
        if (budget := budget - estimate_tokens(unit.file.lines[row]) - 1) < 0:
            break
        rows.append(row)
    return Excerpt(unit.file, [], "\n".join(unit.file.lines[row] for row in sorted(rows)), whole=False)
