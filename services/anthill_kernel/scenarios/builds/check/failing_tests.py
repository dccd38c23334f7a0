"""Keeps the tests that failed at the start as the user wrote them, with their rows, helpers and data."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case
from anthill.contracts.guardians.diffs import FileDiff
from anthill.source.compiled import outline_of
from anthill.source.languages import language_of
from anthill.source.outline import Definition, flatten
from anthill_kernel.scenarios.builds.check.appending import alteration
from anthill_kernel.scenarios.builds.check.inline_tests import examples_alteration, vitest_blocks
from anthill_kernel.scenarios.builds.check.references import Mentions, folder_of
from anthill_kernel.scenarios.builds.locate.paths import is_code

# What a runner applies to a test that does not name it.
_IMPLICIT = re.compile(r"(?i)set_?up|tear_?down|pytestmark|^(TestMain|init)$")
_APPLIES_ITSELF = re.compile(r"autouse|@(Before|After|Rule)")
_COMMENT = re.compile(r"\s*(#(?![!\[]|\s*(if|el|endif|define))|//(?!go:))")
_QUOTED = re.compile(r"""['"`]([^'"`\n]{1,200})['"`]""")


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
        definitions = outline_of(path, old)
        checked: set[frozenset[str]] = set()
        for case in self._cases:
            if (names := _names_in(case, path, old, definitions)) is None or frozenset(names) in checked:
                continue
            checked.add(frozenset(names))
            if is_inline and not (names and any(one.kind == "test" for one in flatten(definitions))):
                fault = examples_alteration(path, old, new) or _inline_alteration(case, path, old, new, definitions)
            elif file.kind != "change" and not is_inline:
                fault = "deletes, renames or replaces the file"
            elif names:
                fault = _alteration_of(names, path, old, new, is_inline=is_inline)
            else:
                fault = alteration(path, old, new)
            if fault:
                return f"holds {case.id[:200]}, which failed at the start, and your change {fault}"
        if not (is_inline or is_code(path)) and (reader := self._reader_of(path)):
            return f"is data of {reader.id[:200]}, which failed at the start"
        return None

    def _reader_of(self, path: str) -> Case | None:
        name = posixpath.basename(path)
        stem, code = name.partition(".")[0], dict[tuple[str, frozenset[str]], bool]()
        for case in self._cases:
            rest = case.id.partition("::")[2] or case.id
            if stem and re.search(rf"(?<![a-zA-Z\d]){re.escape(stem)}(?![a-zA-Z\d])", rest):
                return case
            if not (case.path and (text := self._texts.get(case.path))):
                continue
            if re.search(r"\.(snap|ambr)$", name) and posixpath.basename(case.path).partition(".")[0] == stem:
                return case
            names = _names_in(case, case.path, text, outline_of(case.path, text)) or set()
            if (key := (case.path, frozenset(names))) not in code:
                own = _only(_needed(names, case.path, text), case.path, text) if names else text
                strings = {posixpath.basename(string) for string in _QUOTED.findall(own)}
                code[key] = name in strings or Mentions({case.path: own}).matches(path)
            if code[key]:
                return case
        return None


def _names_in(case: Case, path: str, text: str, definitions: Sequence[Definition]) -> set[str] | None:
    """The definitions that are this test. Empty if the whole file stands for it, and None if it is elsewhere."""
    lines = [frame.line for frame in case.frames if frame.path == path]
    if case.unloaded:
        return set() if case.path == path or lines or _is_built_with(case, path) else None
    owner, has_owner, _ = case.id.partition("::")
    may_be_here = not case.path and not (has_owner and posixpath.basename(path).partition(".")[0] not in owner)
    if not (case.path == path or lines or may_be_here):
        return None
    title, found = _title(case, path), list(flatten(definitions))
    named = {one.name for one in found if f".{title}".endswith(f".{one.name}") and not one.members}
    named = named or {one.name for one in found if f".{one.name}".endswith(f".{title.rpartition('.')[2]}")}
    if named or (case.path and case.path != path):  # a helper that it failed in is no test
        return named or None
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


def _inline_alteration(case: Case, path: str, old: str, new: str, definitions: Sequence[Definition]) -> str | None:
    """For tests that have no definition of their own: all those of a crate that did not build, or a build file's."""
    tests = {one.name for one in flatten(definitions) if one.kind == "test" and not one.members}
    if tests:
        return _alteration_of(tests, path, old, new, is_inline=True) if case.unloaded else None
    return None if is_code(path) else "alters how the tests are declared"


def _alteration_of(names: set[str], path: str, old: str, new: str, *, is_inline: bool) -> str | None:
    needed = _needed(names, path, old, only_tests=is_inline and path.endswith(".rs"))
    return alteration(path, _only(needed, path, old), _only(needed, path, new))


def _needed(names: set[str], path: str, text: str, *, only_tests: bool = False) -> set[str]:
    """These tests, what they use in their file, and the classes or suites around all that."""
    lines, found = text.split("\n"), [one for one in flatten(outline_of(path, text)) if one.kind != "import"]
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
    dropped = {row for one in _others(names, outline_of(path, text)) for row in range(one.top, one.end)}
    return "\n".join(line for row, line in enumerate(text.split("\n")) if not (row in dropped or _COMMENT.match(line)))


def _others(names: set[str], definitions: Sequence[Definition]) -> Iterator[Definition]:
    for one in definitions:
        yield from _others(names, one.members) if one.name in names else [one]
