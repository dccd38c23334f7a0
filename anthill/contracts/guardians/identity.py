"""Tells a test whose id changed between two runs from a test that was removed.

An id may hold a time, a UUID, a line number or the program's own data. Such a test is still there if a new one has
taken its place. Each new id stands for at most one old one, so a table that lost a row has always lost a test.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from itertools import product

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult

_NUMBERS = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\b(0x)?[\da-f]{8,}\b|[-+]?\d+(\.\d+)?", re.IGNORECASE)
# pytest's and JUnit's `test[row]`, Go's `Test/row`, and `test_0_row`, as `parameterized` and `ddt` write it.
_TABLE = re.compile(r"(.*?::\w+(?:\([^()]*\))?)(?:\[.*\]|/.*)|(.*::test\w*?)_\d+_\w*", re.DOTALL)
_HAS_TITLES = re.compile(r".*\.[cm]?[jt]sx?")


def pair_up(before: CheckResult, after: CheckResult) -> dict[str, str]:
    """For each id that only `before` has, the id of the same test in `after`, if it has one."""
    gone, new = _only_in(before, after), _only_in(after, before)
    pairs: dict[str, str] = {}
    keys: list[Callable[[Case], Hashable]] = [_without_numbers, _table, _title_words, _passing_in_suite]
    if any("::" not in name for name in gone):
        keys.insert(1, _title)
    # Equal statuses go first: runners keep no order, and a failure must not be traded for another test's pass.
    for same_status, key in product((True, False), keys):
        if not (gone and new):
            break
        free: defaultdict[Hashable, deque[str]] = defaultdict(deque)
        for case in new.values():
            if place := key(case):
                free[place, same_status and case.status].append(case.id)
        for case in list(gone.values()):
            if waiting := free.get((key(case), same_status and case.status)):
                pairs[case.id] = waiting.popleft()
                del gone[case.id], new[pairs[case.id]]
    return pairs


def with_ids_of(before: CheckResult, after: CheckResult) -> CheckResult:
    """`after`, with each test under the id that it had in `before`."""
    if not (old := {new: old for old, new in pair_up(before, after).items()}):
        return after
    cases = [case.model_copy(update={"id": old[case.id]}) if case.id in old else case for case in after.cases]
    return after.model_copy(update={"cases": cases})


def _only_in(one: CheckResult, other: CheckResult) -> dict[str, Case]:
    known = {WHOLE_CHECK, *(case.id for case in other.cases)}
    return {case.id: case for case in one.cases if case.id not in known and not case.unloaded}


def _without_numbers(case: Case) -> Hashable:
    """A name in code cannot hold a time, so `test_1` is not `test_2`."""
    file, _, name = case.id.rpartition("::")
    return None if name.isidentifier() else (file, _NUMBERS.sub("0", name))


def _title(case: Case) -> Hashable:
    """Format 1's logs name a JavaScript test without its file."""
    return (case.path is None or _HAS_TITLES.fullmatch(case.path)) and case.id.removeprefix(f"{case.path}::")


def _table(case: Case) -> Hashable:
    found = _TABLE.fullmatch(case.id)
    return found and (found[1] or found[2])


def _title_words(case: Case) -> Hashable:
    """A title in JavaScript is any string, such as `parses ${code}`: its first word and its length stay."""
    suite, words = _suite_and_title(case)
    return suite and (suite, len(words), words[0].casefold())


def _passing_in_suite(case: Case) -> Hashable:
    """A title may be data alone. That is too little to go by for a test that is to be fixed."""
    return case.status == "passed" and _suite_and_title(case)[0]


def _suite_and_title(case: Case) -> tuple[tuple[str, str] | None, list[str]]:
    suite, _, title = case.id.removeprefix(f"{case.path}::").rpartition(" > ")
    has_titles = case.path is not None and _HAS_TITLES.fullmatch(case.path) and title.strip()
    return (str(case.path), suite) if has_titles else None, title.split()
