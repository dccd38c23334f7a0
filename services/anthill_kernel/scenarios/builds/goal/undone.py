"""Finds the parts of a goal that code can see are not done. A false alarm costs more than a miss."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from anthill.contracts.guardians.diffs import FileDiff
from anthill_kernel.scenarios.builds.goal import names
from anthill_kernel.scenarios.builds.goal.wishes import Extra, Wish, wishes_of
from anthill_kernel.scenarios.builds.locate.codebase import IDENTIFIER, Codebase, Unit
from anthill_kernel.scenarios.builds.locate.paths import is_code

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


def undone(goal: str, before: Codebase, after: Codebase, diff: Sequence[FileDiff]) -> list[str]:
    """The parts of the goal that are plainly not done, as phrases. It blocks."""
    wishes = wishes_of(goal)
    phrases = [phrase for wish in wishes if wish.name for phrase in _undone(wish, before, after, diff)]
    phrases += [_EXTRAS[extra][0] for wish in wishes for extra in wish.extras if not _gives(extra, diff)]
    if any(wish.verb == "depend" for wish in wishes) and not any(map(_may_list_packages, diff)):
        phrases.append("no dependency is added")
    phrases += [f"`{name}` is only a stub" for name in _new_stubs(goal, after, diff)]
    return list(dict.fromkeys(phrases))


def _may_list_packages(file: FileDiff) -> bool:
    is_a_list = re.search(r"setup\.py|requirements|CMakeLists|mix\.exs|Package\.swift|noxfile", file.path)
    return bool(is_a_list) or not (is_code(file.path) or names.is_prose(file.path))


def _undone(wish: Wish, before: Codebase, after: Codebase, diff: Sequence[FileDiff]) -> Iterator[str]:
    if wish.verb in ("delete", "rename") and (paths := names.paths_named(wish.name, before)):
        if after.paths.issuperset(paths) and (wish.verb == "delete" or wish.target):
            yield f"`{wish.name}` is still there"
    elif wish.verb == "delete" or (wish.verb == "rename" and wish.clause.lower().startswith("rename") and wish.target):
        if _is_untouched(wish.name.removesuffix("()"), before, after):
            yield f"`{wish.name}` is still there"
    elif wish.verb == "add" and names.is_file_name(wish):
        if not any(wish.name.removeprefix("./").lower() in path.lower() for path in after.paths):
            yield f"there is no `{wish.name}`"
    elif wish.verb == "add" and not _is_added(wish, after, diff):
        yield f"`{wish.name}` is not added to the program"


def _is_untouched(name: str, before: Codebase, after: Codebase) -> bool:
    """Whether the only function of this name is as it was. One that now calls its successor has changed."""
    was, now = (codebase.by_name.get(name, []) for codebase in (before, after))
    if not (len(was) == len(now) == 1 and was[0].definition.kind == "function"):
        return False
    return (was[0].path, was[0].text) == (now[0].path, now[0].text)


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
    if wish.kind.endswith("command"):  # a method of that name is not yet a command
        texts = [text for text in texts if re.search(r"(?i)command|cmd|\bcli|arg[vs]|parser|scripts|\bmain\b", text)]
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
        if not (file and names.is_program(file.path) and _STUB.search(file.text)):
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
