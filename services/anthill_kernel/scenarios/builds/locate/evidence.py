"""Collects one failing test's evidence about the fault: traceback frames, executed code, names and imports."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from anthill.contracts.guardians.checks import Case
from anthill_kernel.scenarios.builds.locate.codebase import IDENTIFIER, Codebase, Unit

_HOPS = 4
_DECAY = 0.6
_LINES_BEFORE = 10
_TOO_COMMON = 12  # definitions with one name, beyond which the name is ignored


@dataclass(frozen=True)
class Evidence:
    case: Case
    test: list[Unit]
    """The test's own code."""
    frames: list[Unit]
    """The program's part of the traceback, innermost first."""
    just_before: set[str]
    """The names in the lines that led up to the error. A wrong value often came from one of those."""
    ran: set[Unit]
    """The units that the test executed, if the runner can tell."""
    reach: dict[Unit, float]
    """The units that the test refers to by name, directly (1) or through other code (less)."""
    imported: set[str]
    """The program's files that the test's file imports."""

    @property
    def is_unwritten(self) -> bool:
        """Whether the test ran into a stub, which is then its innermost frame."""
        return bool(self.frames and re.search("NotImplemented|not implemented", self.case.message, re.IGNORECASE))

    def involves(self, unit: Unit) -> bool:
        by_name = not self.ran or unit.definition.kind != "function"
        return unit in self.frames or unit in self.ran or (by_name and unit in self.reach)


def gather(codebase: Codebase, case: Case, protected: Callable[[str], bool], scripts: Sequence[str] = ()) -> Evidence:
    """`scripts` are files that the check's command names; they stand in for the test if the report names none."""
    framed = [unit for frame in case.frames if (unit := codebase.at(frame))]
    test = _test_code(codebase, case, framed, protected, scripts)
    imported = {path for path in (*_imports(codebase, test), *scripts) if not protected(path)}

    def is_program(unit: Unit) -> bool:
        return not (protected(unit.path) or unit.is_inline_test)

    return Evidence(
        case=case,
        test=test,
        frames=list(dict.fromkeys(unit for unit in reversed(framed) if is_program(unit))),
        just_before=_just_before(codebase, case, protected),
        ran={unit for frame in case.calls if (unit := codebase.at(frame)) and not protected(unit.path)},
        reach={unit: nearness for unit, nearness in _reach(codebase, test, imported).items() if is_program(unit)},
        imported=imported,
    )


def _test_code(
    codebase: Codebase, case: Case, framed: list[Unit], protected: Callable[[str], bool], scripts: Sequence[str]
) -> list[Unit]:
    own = [unit for unit in framed if protected(unit.path) or unit.is_inline_test]
    file = codebase.files.get(case.path or "") or (own[0].file if own else None)
    if file is None:
        return [
            unit
            for path in scripts
            if protected(path) and path in codebase.files
            for unit in codebase.files[path].units
        ]
    name = re.sub(r"\[.*|/.*", "", re.split(r"::| > ", re.sub(r"\[.*", "", case.id))[-1])
    name = name.partition("(")[0] if file.grammar == "java" else name  # JUnit 5 adds its parameters' types
    named = [unit for unit in file.units if unit.name == name or unit.name.endswith(f".{name}")]
    if (
        found := [unit for unit in own if unit in named]
        or named
        or [unit for unit in own if unit.definition.kind in ("function", "test")]
    ):
        return found[:1]
    # It failed before any test began. The tests that use what the error names say what is wanted.
    missing = set(IDENTIFIER.findall(case.message.rpartition("\n")[2])) & {
        name for unit in file.units for name in unit.identifiers
    }
    return sorted(file.units, key=lambda unit: (unit not in own, not unit.identifiers & missing))


def _just_before(codebase: Codebase, case: Case, protected: Callable[[str], bool]) -> set[str]:
    for frame in case.frames[-1:]:
        if not protected(frame.path) and (unit := codebase.at(frame)):
            first = max(unit.definition.start + 1, frame.line - _LINES_BEFORE)
            return set(IDENTIFIER.findall("\n".join(unit.file.lines[first : frame.line])))
    return set()


def _imports(codebase: Codebase, test: list[Unit]) -> list[str]:
    files = {unit.file for unit in test}
    keys = {("name", name) for file in files for unit in (file.imports or file.units) for name in unit.identifiers}
    keys |= {("folder", posixpath.dirname(file.path)) for file in files}
    # Java needs no import within a package, and Rust none for a full path or the test's own file.
    keys |= {("name", name) for unit in test if unit.file.grammar in ("java", "rust") for name in unit.identifiers}
    own = [unit.path for unit in test if unit.is_inline_test]
    return [*own, *(path for key in keys for path in codebase.by_module.get(key, ()))]


def _reach(codebase: Codebase, start: list[Unit], imported: set[str]) -> dict[Unit, float]:
    nearness: dict[Unit, float] = {}
    frontier = dict.fromkeys(start[:20], 1 / _DECAY)
    for _ in range(_HOPS):
        found: dict[Unit, float] = {}
        for unit, weight in sorted(frontier.items(), key=lambda item: -item[1])[:40]:
            for name in unit.identifiers:
                namesakes = codebase.by_name.get(name, [])
                near = [other for other in namesakes if other.file is unit.file or other.path in imported] or namesakes
                for other in near if len(near) <= _TOO_COMMON else ():
                    if other not in nearness:
                        found[other] = max(found.get(other, 0), weight * _DECAY / len(near) ** 0.5)
        nearness |= found
        frontier = found
    return nearness
