"""Replaces the bodies of new functions with stubs, which models are bad at doing when asked for an interface."""

import re
from collections.abc import Collection, Sequence

from anthill.contracts.guardians.diffs import FileDiff
from anthill.source.languages import language_of
from anthill.source.matching import Scope, same_named
from anthill.source.outline import OVERLOAD, Definition, flatten, outline
from anthill.source.splice import indent_of
from anthill_kernel.scenarios.builds.check.languages import GO, NODE, PYTHON
from anthill_kernel.scenarios.builds.locate.codebase import Unit

_DOCUMENTATION = re.compile(r"\.(md|rst|adoc)$|(^|/)(README|CHANGE(LOG|S)|NEWS)(\.txt)?$")
_IMPORT = re.compile(r"^(from \S+ )?import (\([^)]*\)|\{[^}]*\}|.*)|^.*\brequire\(.*", re.MULTILINE)


def interface(diff: Sequence[FileDiff], tests: str) -> dict[str, str]:
    """The files, with stubs for the new functions that the tests name.

    Other new functions and documentation are kept whole: the draft may fail, and no coder would write them again.
    """
    code = [file for file in diff if language_of(file.path)]
    called = set(re.findall(r"(\w+)\(", tests)) | set(
        re.findall(r"(?<=[.(,=] )\w+|(?<=[.(])\w+", _IMPORT.sub("", tests))
    )
    stubs = {file.path: as_stubs(file, called) for file in diff}
    if all(stubs[file.path] == file.new_text for file in code):  # they test it from outside, as a command
        stubs = {file.path: as_stubs(file) for file in diff}
    return stubs | {file.path: file.new_text for file in diff if code and _DOCUMENTATION.search(file.path)}


def as_stubs(file: FileDiff, only: Collection[str] | None = None) -> str:
    return stub_new_functions(file.path, file.old_text if file.old else None, file.new_text, only)


def stub_new_functions(path: str, old: str | None, new: str, only: Collection[str] | None = None) -> str:
    """`new`, with the functions of `old` as they were and the others as stubs: all, or `only` some and empty ones."""
    if (language := language_of(path)) is None:
        return new if old is None else old
    stub = {"python": PYTHON, "go": GO}.get(language, NODE).stub
    old_lines, lines = (old or "").split("\n"), new.split("\n")
    before, after = (list(flatten(outline(language, text))) for text in (old or "", new))
    known = same_named(Scope(old_lines, before), Scope(lines, after))
    # A statement has no name, so a new one takes the place of one that went, if any did.
    gone = [found for found in before if _is_top_level_statement(found, old_lines) and found not in known.values()]
    known |= zip(
        [found for found in after if _is_top_level_statement(found, lines) and found not in known], gone, strict=False
    )
    for found in sorted(after, key=lambda found: -found.start):
        if found in known and not found.members:
            lines[found.start : found.end] = old_lines[known[found].start : known[found].end]
        elif found.kind == "function" and found.header and not found.role.startswith(OVERLOAD):
            if only is None or found.short_name in only or (found.is_stub and not found.short_name.startswith("__")):
                lines[found.start : found.end] = [_with_body(language, found, lines, stub)]
        elif _is_top_level_statement(found, lines):
            del lines[found.start : found.end]
    text = "\n".join(lines).rstrip("\n") + new[len(new.rstrip("\n")) :]
    return _without_unused_imports(text, old or "") if language == "go" else text


def signature_only(unit: Unit) -> str:
    lines, found = unit.file.lines, unit.definition
    return "\n".join([*lines[found.top : found.start], _with_body(unit.file.language or "", found, lines, "...")])


def _is_top_level_statement(found: Definition, lines: list[str]) -> bool:
    return found.kind == "statement" and not indent_of(lines[found.start])


def _with_body(language: str, found: Definition, lines: list[str], body: str) -> str:
    indent = indent_of(lines[found.start])
    if language != "python":
        return f"{indent}{found.header} {{\n{indent}{chr(9) if language == 'go' else '  '}{body}\n{indent}}}"
    last = found.header.rpartition("\n")[2]
    inner = (
        indent_of(last)
        if last.rstrip().endswith(("'", '"')) and len(indent_of(last)) > len(indent)
        else f"{indent}    "
    )
    return f"{indent}{found.header}\n{inner}{body}"


def _without_unused_imports(text: str, old: str) -> str:
    """Go does not compile with unused imports."""

    def keep_if_used(line: re.Match[str]) -> str:
        return line[0] if line[0] in old or re.search(rf"\b{line[1]}\.", text) else ""

    return re.sub(r'^(?:import |\s+)"(?:[^"\n]*/)?(\w+)"\n', keep_if_used, text, flags=re.MULTILINE)
