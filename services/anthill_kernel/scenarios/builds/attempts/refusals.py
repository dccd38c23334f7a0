"""Finds, before any call, why quick replies cannot reach a goal. They only write text, and prove it by new tests."""

import posixpath
import re
from collections.abc import Callable, Sequence

from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES
from anthill_kernel.scenarios.builds.check.languages import LanguageKit
from anthill_kernel.scenarios.builds.check.needs import MISSING_MODULE
from anthill_kernel.scenarios.builds.goal.names import asks_to_use, paths_named
from anthill_kernel.scenarios.builds.goal.reading import asks_for_the_check
from anthill_kernel.scenarios.builds.goal.wishes import Wish, wishes_of
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.paths import MAX_FURTHER_FILES, is_code

USE_AN_AGENT = "Use --mode agent"


def refusal(goal: str, codebase: Codebase, failures: Sequence[Evidence], protects: Callable[[str], bool]) -> str | None:
    """The cause and the way out, if the heart of the goal, which is its first clause, is beyond any reply."""
    wishes = wishes_of(goal)
    if wishes and not asks_for_the_check(wishes[0].clause) and (cause := _beyond_text(wishes[0], codebase, protects)):
        return f"Quick mode cannot {cause}. {USE_AN_AGENT}, or do that part yourself."
    if path := _unreadable(wishes, codebase, failures, protects):
        size = f"it is over {MAX_TEXT_BYTES >> 20} MiB, or is not text"
        return f"Quick mode cannot read or edit {path}: {size}. {USE_AN_AGENT}, or split the file."
    may_write_it = any(wish.verb == "add" for wish in wishes)
    for failure in () if may_write_it else failures:
        if name := needed_package(failure.case.message, goal, codebase):
            return not_installed(name)
    return None


def refusal_of_tests_first(goal: str, kit: LanguageKit) -> str | None:
    """The same, for a goal that no failing test shows."""
    wishes = wishes_of(goal)
    if wishes and all(wish.verb == "test" or _is_about_prose(wish) for wish in wishes):
        return f"Quick mode needs a new test that fails on the old code, and this goal changes no code. {USE_AN_AGENT}."
    if not kit.has_stubs:
        cause = f"No test fails yet, and quick mode cannot write tests for {kit.language}."
        return f"{cause} {USE_AN_AGENT}, or add a failing test."
    return None


def needed_package(message: str, goal: str, codebase: Codebase) -> str | None:
    """A package that this error misses, and that the goal asks to use."""
    missing = MISSING_MODULE.search(message)
    if not (missing and asks_to_use(goal, name := missing[missing.lastindex or 0])):
        return None
    return None if any(name in re.split(r"[/.]", path) for path in codebase.paths) else name


def not_installed(package: str) -> str:
    cause = f"The goal needs `{package}`, which is not installed, and quick mode cannot add a dependency."
    return f"{cause} {USE_AN_AGENT}, or install it with --setup."


def _beyond_text(wish: Wish, codebase: Codebase, protects: Callable[[str], bool]) -> str | None:
    if wish.verb == "depend":
        return "add a dependency"
    if not (paths := paths_named(wish.name, codebase) if wish.name else []):
        return None
    if wish.verb == "delete" or (wish.verb == "rename" and wish.target):
        return f"{wish.verb} {wish.name}: its replies only write files"
    return (
        f"change {wish.name}, which belongs to the check"
        if wish.verb == "change" and all(map(protects, paths))
        else None
    )


def _unreadable(
    wishes: Sequence[Wish], codebase: Codebase, failures: Sequence[Evidence], protects: Callable[[str], bool]
) -> str | None:
    """A file that the goal is to change, or the only one of the program that every failing test uses."""
    if len(codebase.paths) > MAX_FURTHER_FILES:  # then others are unread too
        return None
    unread = {path for path in codebase.paths - codebase.surveyed.keys() if is_code(path) and not protects(path)}
    for wish in wishes[:1]:
        places = [wish.name * (wish.verb == "change"), *re.findall(r"\b(?:in|[Ff]ix) `?([\w./-]+\w)", wish.clause)]
        if named := unread.intersection(path for name in places if name for path in paths_named(name, codebase)):
            return min(named)

    def used(failure: Evidence) -> set[str]:
        if failure.frames or failure.ran or failure.imported:
            return set()
        imported = {name for unit in failure.test[:1] for line in unit.file.imports for name in line.identifiers}
        ran = {frame.path for frame in (*failure.case.frames, *failure.case.calls)}
        return {path for path in unread if path in ran or posixpath.basename(path).partition(".")[0] in imported}

    needed = [used(failure) for failure in failures] if unread else []
    return min(needed[0]) if needed and all(needed) else None


def _is_about_prose(wish: Wish) -> bool:
    about = r"(?:the |an? )?`?(?:[\w/-]*(?:readme|changelog)\b|docs\b|documentation\b|[\w/-]+\.(?:md|rst)\b)"
    is_code_for_it = r"(?![\w.`]* (?:generator|parser|command|tool|script|builder|function))"
    verbs = r"(?:update|write|add|rewrite|(?:fix (?:an? |the )?typos?|document .{1,80}) in)"
    return bool(re.match(rf"{verbs} {about}{is_code_for_it}", wish.clause, re.IGNORECASE))
