"""Keeps the tests that failed at the start as the user wrote them, with their rows, helpers and data."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case
from anthill.contracts.guardians.diffs import FileDiff
from anthill.source.compiled import outline_of
from anthill.source.languages import language_of
from anthill.source.outline import Definition, flatten
from anthill_kernel.scenarios.builds.check.guards.appending import alteration
from anthill_kernel.scenarios.builds.check.guards.inline_tests import examples_alteration, vitest_blocks
from anthill_kernel.scenarios.builds.check.guards.references import Mentions, folder_of
from anthill_kernel.scenarios.builds.check.rejection import named
from anthill_kernel.scenarios.builds.locate.paths import is_code

# What a runner applies to a test that does not name it.
_IMPLICIT = re.compile(r"(?i)set_?up|tear_?down|pytestmark|^(TestMain|init)$")
_APPLIES_ITSELF = re.compile(r"autouse|@(Before|After|Rule)")
_COMMENT = re.compile(r"\s*(#(?![!\[]|\s*(if|el|endif|define))|//(?!go:))")
_QUOTED = re.compile(r"""['"`]([^'"`\n]{1,200})['"`]""")
_outline = lru_cache(4)(outline_of)
_Held = list[tuple[Case, set[str]]]
"""The failing tests in a file, each with its definitions there."""


class FailingTests:
    def __init__(self, failing: Iterable[Case], texts: Mapping[str, str]) -> None:
        """`texts` are the user's files."""
        self._cases = [case for case in failing if case.id != WHOLE_CHECK]
        self._texts = texts

    def fault(self, file: FileDiff, *, is_inline: bool = False) -> str | None:
        """What a change that does more than add to a file's tests does to a failing one, if anything."""
        path, old, new = file.path, file.old_text, file.new_text
        if is_inline and (blocks := vitest_blocks(old)):
            old, new = blocks, vitest_blocks(new)
        if held := self._held(path, old):
            if is_inline:
                fault = _inline_fault(held, path, old, new)
            elif file.kind != "change":
                fault = "deletes, renames or replaces the file"
            else:
                fault = _alteration_of(_all(held), path, old, new)
            if fault:
                tests = named(case.id[:200] for case, _ in held)
                return f"holds {tests}, which failed at the start, and your change {fault}"
        if not (is_inline or is_code(path)) and self._is_read(path):
            return "is data of a test that failed at the start"
        return None

    def _held(self, path: str, text: str) -> _Held:
        found = list(flatten(_outline(path, text)))
        return [(case, names) for case in self._cases if (names := _names_in(case, path, text, found)) is not None]

    def _is_read(self, path: str) -> bool:
        """Whether a failing test names the file, has a row named like it, or keeps its snapshots there."""
        name = posixpath.basename(path)
        stem, strings, mentions = name.partition(".")[0], *self._places
        row = re.compile(rf"(?<![a-zA-Z\d]){re.escape(stem or name)}(?![a-zA-Z\d])")
        if any(row.search(case.id.partition("::")[2] or case.id) for case in self._cases):
            return True
        stems = (posixpath.basename(case.path or "").partition(".")[0] for case in self._cases)
        return name in strings or mentions.matches(path) or (name.endswith((".snap", ".ambr")) and stem in stems)

    @cached_property
    def _places(self) -> tuple[set[str], Mentions]:
        """The names of files in the failing tests' strings, and their globs."""
        code = {}
        for path in {case.path for case in self._cases if case.path}:
            text = self._texts.get(path, "")
            names = _all(self._held(path, text))
            code[path] = _only(_needed(names, path, text), path, text) if names else text
        return {posixpath.basename(one) for text in code.values() for one in _QUOTED.findall(text)}, Mentions(code)


def _all(held: _Held) -> set[str]:
    """Empty if the whole file stands for one of them."""
    return {name for _, names in held for name in names} if all(names for _, names in held) else set()


def _names_in(case: Case, path: str, text: str, found: Sequence[Definition]) -> set[str] | None:
    """The definitions that are this test. Empty if the whole file stands for it, and None if it is elsewhere."""
    lines = [frame.line for frame in case.frames if frame.path == path]
    if case.unloaded:
        return set() if case.path == path or lines or _is_built_with(case, path) else None
    owner, has_owner, _ = case.id.partition("::")
    may_be_here = not case.path and not (has_owner and posixpath.basename(path).partition(".")[0] not in owner)
    if not (case.path == path or lines or may_be_here):
        return None
    title = _title(case, path)
    same = {one.name for one in found if f".{title}".endswith(f".{one.name}") and not one.members}
    same = same or {one.name for one in found if f".{one.name}".endswith(f".{title.rpartition('.')[2]}")}
    if same or (case.path and case.path != path):  # a helper that it failed in is no test
        return same or None
    if not (case.path or lines or re.search(rf"(?<!\w){re.escape(title.rpartition('.')[2])}(?!\w)", text)):
        return None
    around = [[one for one in found if one.start < line <= one.end] for line in lines]
    return {inner[-1].name for inner in around} if all(around) else set()


def _title(case: Case, path: str) -> str:
    """Its name as an outline has it: without its file, and without the row of a table."""
    name = case.id.partition("::")[2] or case.id
    if language_of(path) in ("javascript", "typescript", "tsx"):
        return name.replace(" > ", ".")
    return re.split(r"[\[(/]", name)[0].replace("::", ".")


def _is_built_with(case: Case, path: str) -> bool:
    """A package of Go's, or a crate, fails to load as a whole."""
    places = {frame.path for frame in case.frames}
    if path.endswith(".go"):
        return any(folder_of(place) == folder_of(path) and place.endswith(".go") for place in places)
    return path.endswith(".rs") and any(place.endswith(".rs") for place in places)


def _inline_fault(held: _Held, path: str, old: str, new: str) -> str | None:
    """A failure with no test of its own is that of an example, of a crate that did not build, or of a build file's."""
    tests = {one.name for one in flatten(_outline(path, old)) if one.kind == "test" and not one.members}
    fault = examples_alteration(path, old, new) if is_code(path) or ">>>" in old else "alters how tests are declared"
    if fault and any(not names & tests for _, names in held):
        return fault
    if not any(case.unloaded for case, _ in held):
        tests &= {name for _, names in held for name in names}
    return _alteration_of(tests, path, old, new, only_tests=path.endswith(".rs")) if tests else None


def _alteration_of(names: set[str], path: str, old: str, new: str, *, only_tests: bool = False) -> str | None:
    if not names:
        return alteration(path, old, new)
    needed = _needed(names, path, old, only_tests=only_tests)
    return alteration(path, _only(needed, path, old), _only(needed, path, new))


def _needed(names: set[str], path: str, text: str, *, only_tests: bool = False) -> set[str]:
    """These tests, what they use in their file, and the classes or suites around all that."""
    lines, found = text.split("\n"), [one for one in flatten(_outline(path, text)) if one.kind != "import"]
    needed = set(names)
    while True:
        needed |= {one.name for one in found if any(member.name in needed for member in one.members)}
        words = set(re.findall(r"\w+", _only(needed, path, text)))
        near = {"", *(f"{name}." for name in needed)}
        more = {
            one.name
            for one in found
            if one.name not in needed
            and (one.kind == "test" if only_tests else one.kind != "test" or not language_of(path))
            and (
                any(member.name in needed for member in one.members)
                or (one.name.removesuffix(one.short_name) in near and _is_used(one, words, lines))
            )
        }
        if not more:
            return needed
        needed |= more


def _is_used(one: Definition, words: set[str], lines: list[str]) -> bool:
    if one.kind == "statement":  # such as `CASES.append(row)`
        return bool(
            (target := re.match(r"\w+(?=\.(append|extend|update|push)\(| \+=)", one.name)) and target[0] in words
        )
    is_implicit = _IMPLICIT.search(one.short_name) and not re.match(r"(?i)test(?!Main)", one.short_name)
    applies = _APPLIES_ITSELF.search("\n".join(lines[one.start : one.body + 1]))
    return bool(is_implicit or applies or not words.isdisjoint([one.short_name, *one.also]))


def _only(names: set[str], path: str, text: str) -> str:
    """The file without its comments and its other definitions."""
    dropped = {row for one in _others(names, _outline(path, text)) for row in range(one.top, one.end)}
    return "\n".join(line for row, line in enumerate(text.split("\n")) if not (row in dropped or _COMMENT.match(line)))


def _others(names: set[str], definitions: Sequence[Definition]) -> Iterator[Definition]:
    for one in definitions:
        yield from _others(names, one.members) if one.name in names else [one]
