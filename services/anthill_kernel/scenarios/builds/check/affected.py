"""Chooses the tests on which a candidate is tried first: its task's, and those nearest to what it changed.

A wrong guess costs only time, since the whole check runs before a merge.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from anthill.contracts.guardians.checks import CheckResult
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile, Unit

SHARE, OWN_SHARE = 0.06, 0.15
"""Of the suite's time, or of its tests where the runner gives no times."""
MAX_TESTS = 1000
_MAX_NAMES = 200


def affected(old: Codebase, changed: Iterable[SourceFile], result: CheckResult, own: Collection[str]) -> list[str]:
    """`own`, and then whole files of passing tests, nearest first, while all fit in `SHARE`.

    Empty if `own` is over `OWN_SHARE`: then the whole check is cheaper than both.
    """
    passing, sizes = defaultdict[str, list[str]](list), Counter(case.path for case in result.cases)
    for case in result.cases:
        if case.status == "passed" and case.path in old.surveyed:
            passing[case.path].append(case.id)

    def cost(path: str | None, tests: int) -> float:
        return result.file_seconds.get(path or "", 0) * tests / sizes[path] if result.file_seconds else tests

    whole = sum(cost(path, size) for path, size in sizes.items())
    spent, chosen = sum(cost(case.path, 1) for case in result.failures_of(own)), list(own)
    if spent > OWN_SHARE * whole:
        return []
    for path in _nearest_first(old, list(changed), passing):
        tests = passing[path]
        if spent + cost(path, len(tests)) <= SHARE * whole and len(chosen) + len(tests) <= MAX_TESTS:
            spent += cost(path, len(tests))
            chosen += tests
    return chosen


def _nearest_first(old: Codebase, changed: list[SourceFile], tests: Collection[str]) -> list[str]:
    """Files that name a changed definition, then those named after or beside its file, then those of its callers."""
    names = {name for file in changed for unit in _changed_units(old, file) for name in _names(unit)}
    near = (file for file in old.files.values() if file.path not in tests and any(name in file.text for name in names))
    callers = {name for file in near for unit in file.units if unit.identifiers & names for name in _names(unit)}
    named, calling, modules = _any_of(names), _any_of(callers), _any_of({file.module for file in changed})
    folders = {posixpath.dirname(file.path) for file in changed}

    def nearness(path: str) -> tuple[bool, ...]:
        text = old.surveyed[path].text
        is_namesake = bool(modules.search(posixpath.basename(path).replace("test_", "").replace("_test", "")))
        is_beside = posixpath.dirname(path) in folders and path.endswith(".go")
        return bool(named.search(text)), is_namesake or is_beside, bool(calling.search(text))

    ranks = {path: nearness(path) for path in sorted(tests)}
    return sorted((path for path in ranks if any(ranks[path])), key=ranks.__getitem__, reverse=True)


def _changed_units(old: Codebase, new: SourceFile) -> list[Unit]:
    kept = {unit.text for unit in new.units}
    return [unit for unit in old.surveyed[new.path].units if unit.text not in kept] if new.path in old.surveyed else []


def _names(unit: Unit) -> list[str]:
    """A constructor or an operator is reached through its class."""
    is_special = unit.is_constructor or unit.definition.short_name.startswith("__")
    name = unit.owner.short_name if unit.owner and is_special else unit.definition.short_name
    return [name] if name.isidentifier() and unit.definition.kind != "import" else []


def _any_of(names: Collection[str]) -> re.Pattern[str]:
    words = [re.escape(name) for name in sorted(names, key=lambda name: (-len(name), name))[:_MAX_NAMES] if name]
    return re.compile(rf"\b(?:{'|'.join(words)})\b" if words else "(?!)")
