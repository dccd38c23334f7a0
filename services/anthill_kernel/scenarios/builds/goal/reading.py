"""What code can tell from a goal with no model: which failures it is about, and which of its parts are not done."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.contracts.guardians.diffs import FileDiff
from anthill_kernel.scenarios.builds.goal import names
from anthill_kernel.scenarios.builds.goal.wishes import MAX_GOAL_CHARACTERS, Extra, Wish, prose_of, wishes_of
from anthill_kernel.scenarios.builds.locate.codebase import IDENTIFIER, Codebase, Unit
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.keywords import hits, query_of
from anthill_kernel.scenarios.builds.locate.paths import is_code

_CHECK = (
    r"(?:tests?|specs?|suite|checks?|ci|build|pipeline|lint(?:er|ing)?|type[ -]?check(?:er|ing|s)?|pytest|mypy|pyright"
    r"|ruff|flake8|pylint|eslint|tsc|clippy|vet|jest|vitest)"
)
_ASKS_FOR_THE_CHECK = re.compile(
    rf"\b(?:make|get|until|so|turn)\b[^\n;]{{0,80}}\b{_CHECK}\b[^\n;]{{0,60}}\b(?:pass(?:es|ing)?|green|succeeds?|happy)\b"
    rf"|\b(?:fix|repair|mend|pass|satisfy|resolve) (?:(?:the|all|my|our|these|this|of|unit) ){{0,3}}`?{_CHECK}\b"
    rf"|\b(?:failing|broken|red|failed) (?:\w{{1,20}} )?{_CHECK}\b"
    rf"|\b{_CHECK}(?:`|'s)? (?:(?:is|are|now|still) ){{0,2}}(?:fail(?:s|ing|ures?|ed)?|red|broken|errors|warnings)\b"
    rf"|\b{_CHECK} (?:should|must) (?:all )?pass\b|\b(?:fix|resolve) (?:the |all ){{0,2}}type errors\b",
    re.IGNORECASE,
)
_GENERIC = query_of(
    "new command function method class file module option flag code error return value use support line docs readme"
    " changelog assert self def import none true false all each every one get give call name program project problem"
    " issue wrong broken fail crash everything thing"
)
_STUB = re.compile(r'raise NotImplementedError|(?:throw new Error|panic)\("not implemented"\);?')
_BESIDE_THE_PROGRAM = re.compile(
    r"\b(to|in) (the )?\S{0,80}?(\btests?|\bdocs?|documentation|readme|changelog|\bexamples?|\bci)(\b|_)", re.IGNORECASE
)
_COMMENTS = re.compile(r'""".*?"""|/\*.*?\*/|(?:#|//)[^\n]*', re.DOTALL)
_EXTRAS: dict[Extra, tuple[str, str]] = {
    "changelog": ("the changelog is not updated", r"change|history|news|release|whats.?new"),
    "readme": ("the README is not updated", r"readme"),
    "docs": ("the docs are not updated", r"doc|guide|manual|readme|example|(^|/)man/"),
    "tests": ("no test is added or changed", r"test|spec|fixture|bench"),
}


def asks_for_the_check(goal: str) -> bool:
    """Whether the goal is to make the tests, the check, CI, a linter or a type checker pass."""
    text = re.sub(r"(?i)\b(make sure|add|write) (an? |the |that |all ){0,3}(failing )?(existing )?tests?\b", "", goal)
    return bool(_ASKS_FOR_THE_CHECK.search(prose_of(text)))


def unrelated(goal: str, failures: list[Evidence], codebase: Codebase, *, is_given: bool) -> list[str]:
    """The failing tests that have nothing to do with the goal. `is_given`: the user chose the check. It blocks."""
    if not failures or asks_for_the_check(goal):
        return []
    wishes = wishes_of(goal)
    new = [word for wish in wishes if wish.verb == "add" for word in _missing(wish, codebase)]
    if is_given and not (new and not _fixes(wishes)):
        return []
    text = re.sub(r"(?im)^\W{0,4}(add|write|implement|create|update|change|remove) ", "", goal[:MAX_GOAL_CHARACTERS])
    packages = {path.removeprefix("src/").partition("/")[0] for path in codebase.files if "/" in path and is_code(path)}
    common = _GENERIC | (query_of(" ".join(packages)) if len(packages - {"tests", "test", "docs"}) == 1 else {})
    query = {term: weight for term, weight in query_of(text).items() if len(term) > 2 and term not in common}
    if not query:  # "Fix it" can only mean what fails
        return []
    code = [f"{path} {file.text}".lower() for path, file in codebase.surveyed.items() if is_code(path)]
    defined = set(hits(" ".join(set(re.findall(r"\w+", text)) & codebase.by_name.keys()), query))

    @cache
    def is_distinctive(term: str) -> bool:
        return term in defined or sum(term in text for text in code) <= max(3, len(code) // 10)

    def is_related(failure: Evidence) -> bool:
        if is_given and failure.case.id == WHOLE_CHECK:  # nothing tells what it tests
            return True
        near = [unit for unit, nearness in failure.reach.items() if nearness > 0.9]
        units = [*failure.test[:20], *failure.frames[:3], *near[:20]]
        said = "\n".join([failure.case.id, failure.case.message, *(f"{unit.path} {unit.text}" for unit in units)])
        said += " ".join(f" {unit.name}" for unit in failure.ran)
        return names.absent(new, [said]) != new or any(map(is_distinctive, set(hits(said, query))))

    related = [failure.case for failure in failures if is_related(failure)]
    ids, paths = {case.id for case in related}, {case.path for case in related if case.path and is_given}
    return sorted(one.case.id for one in failures if one.case.id not in ids and one.case.path not in paths)


def undone(goal: str, before: Codebase, after: Codebase, diff: Sequence[FileDiff]) -> list[str]:
    """The parts of the goal that are plainly not done, as phrases. It blocks."""
    wishes = wishes_of(goal)
    phrases = [phrase for wish in wishes if wish.name for phrase in _undone(wish, before, after, diff)]
    phrases += [_EXTRAS[extra][0] for wish in wishes for extra in wish.extras if not _gives(extra, diff)]
    phrases += [f"`{name}` is only a stub" for name in _new_stubs(goal, after, diff)]
    return list(dict.fromkeys(phrases))


def _fixes(wishes: Sequence[Wish]) -> bool:
    return any(wish.clause.lower().startswith("fix ") for wish in wishes)


def _missing(wish: Wish, codebase: Codebase) -> list[str]:
    if names.is_file_name(wish):
        stem = wish.name.rstrip("/").rpartition("/")[2].partition(".")[0]
        return [] if names.paths_named(wish.name, codebase) else names.words_of(stem)
    return names.absent(names.words_of(wish.name), names.program_texts(codebase))


def _undone(wish: Wish, before: Codebase, after: Codebase, diff: Sequence[FileDiff]) -> Iterator[str]:
    if wish.verb in ("delete", "rename") and (paths := names.paths_named(wish.name, before)):
        if after.paths.issuperset(paths) and (wish.verb == "delete" or wish.target):
            yield f"`{wish.name}` is still there"
    elif wish.verb == "add" and names.is_file_name(wish):
        if not any(wish.name.removeprefix("./").lower() in path.lower() for path in after.paths):
            yield f"there is no `{wish.name}`"
    elif wish.verb == "add" and not _is_added(wish, after, diff):
        yield f"`{wish.name}` is not added to the program"


def _is_added(wish: Wish, after: Codebase, diff: Sequence[FileDiff]) -> bool:
    words, is_flag = names.words_of(wish.name), wish.name.startswith("--")
    if not words or words[-1].startswith("test") or _BESIDE_THE_PROGRAM.search(wish.clause):
        return True
    if not (wish.kind or is_flag or "(" in wish.name):  # it may be anything, such as a link for the README
        others = (
            file.path + file.new_text for file in diff if names.is_prose(file.path) or names.is_program(file.path)
        )
        return not names.absent(words, chain(others, names.program_texts(after)))
    changed = [file for file in diff if names.is_program(file.path)]
    texts = [f"{file.path}\n{file.new_text}" for file in changed]
    if names.absent(words[-1:], texts):
        return False
    # Another command may have a flag of that name already.
    flag = re.compile(rf"{re.escape(re.split('[ =]', wish.name)[0])}(?![\w-])")
    files = (
        file for path, file in after.files.items() if is_flag and names.is_program(path) and flag.search(file.text)
    )
    holders = {unit.definition.short_name for file in files for unit in file.units if flag.search(unit.text)}
    lines = (line for file in changed for line in set(file.new_text.split("\n")) - set(file.old_text.split("\n")))
    return not holders or any(map(flag.search, texts)) or not holders.isdisjoint(IDENTIFIER.findall(" ".join(lines)))


def _new_stubs(goal: str, after: Codebase, diff: Sequence[FileDiff]) -> Iterator[str]:
    """A method of that form is abstract if another class has one of its name, or if its class has no real one."""
    if re.search(r"(?i)stub|abstract|interface|placeholder|skeleton|scaffold|base ?class|not ?implemented", goal):
        return
    for change in diff:
        file = after.files.get(change.path)
        if not (file and names.is_program(file.path)) or len(_STUB.findall(file.text)) <= len(
            _STUB.findall(change.old_text)
        ):
            continue
        functions = [unit for unit in file.units if unit.definition.kind == "function"]
        for unit in filter(_is_stub, functions):
            name = unit.definition.short_name
            is_concrete = not unit.owner or any(one.owner is unit.owner and not _is_stub(one) for one in functions)
            is_new = not re.search(rf"\b{re.escape(name)}\(", change.old_text)
            if is_new and is_concrete and len(after.by_name.get(name, ())) == 1 and "@" not in unit.text:
                yield name


def _is_stub(unit: Unit) -> bool:
    found, lines = unit.definition, unit.file.lines
    return bool(_STUB.fullmatch("".join(lines[found.body + len(found.docstring(lines)) : found.end]).strip(" \t}")))


def _gives(extra: Extra, diff: Sequence[FileDiff]) -> bool:
    if any(re.search(_EXTRAS[extra][1], file.path, re.IGNORECASE) for file in diff):
        return True
    if extra == "changelog":  # as a section of the README
        return any(re.search(r"(?im)^#* ?(change ?log|history)$", file.new_text) for file in diff)
    if extra == "docs":
        return any(
            (names.is_prose(file.path) and not re.search(_EXTRAS["changelog"][1], file.path, re.IGNORECASE))
            or (names.is_program(file.path) and _COMMENTS.findall(file.old_text) != _COMMENTS.findall(file.new_text))
            for file in diff
        )
    return extra == "tests" and any(_inline_tests(file.old_text) != _inline_tests(file.new_text) for file in diff)


def _inline_tests(text: str) -> str:
    first = re.search(r"#\[(cfg\()?test|>>> |import\.meta\.vitest|/// ```", text)
    return text[first.start() :] if first else ""
