"""Strips the echoed tests and usage examples that small models append to their code, since those are not edits."""

import re
from pathlib import PurePosixPath

from anthill.source.matching import words
from anthill.source.outline import Definition, outline
from anthill.source.pieces import is_comment, pieces

_CHECK = re.compile(r"assert\b|unittest\.main|test_\w+\(")
_OUTPUT = re.compile(r"(for .*)?\b(print|console\.log)\(")
_EXAMPLE_HEADING = re.compile(
    r"\s*(#|//)\W*(examples?|usage|test(s|ing)?(\W*$| (cases?|examples?|the|it|with)\b))", re.IGNORECASE
)


def without_strays(language: str, path: str, text: str | None, code: str) -> str:
    lines, old = code.split("\n"), outline(language, text or "")
    new = pieces(outline(language, code), lines, 0, len(lines))
    functions = [found for found in new if found.kind in ("function", "class") and not is_echoed_test(found, lines)]
    if not functions and (text is None or not any(is_echoed_test(found, lines) for found in new)):
        return code
    known, defined = {found.name for found in old}, {found.name for found in (*old, *functions)}
    is_script = text is None or any(found.kind == "statement" and _OUTPUT.search(found.name) for found in old)
    used = words(text or "", *(found.text(lines) for found in functions))
    fresh = [found for found in new if found.name not in known]
    strays = [found for found in fresh if is_echoed_test(found, lines) or imports_itself(found, path, defined)]
    callable_names = {found.name for found in (*old, *new) if found.kind in ("function", "class")}
    results = {found.name for found in fresh if found.kind == "variable" and words(found.text(lines)) & callable_names}
    checks = (found for found in fresh if found.kind == "statement" and _CHECK.match(found.name))
    strays += [found for found in checks if words(found.name) & {*callable_names, *results, "unittest"}]
    if not is_script:
        strays += _example(fresh, lines, defined, used, after_tests=bool(strays))
    gone: set[int] = set()
    unwanted = set(strays)
    for before, found in zip([None, *new], new, strict=False):
        if found in unwanted or (is_comment(found) and before and before.top in gone):
            gone.update(range(found.top, found.end))
    return "\n".join(line for row, line in enumerate(lines) if row not in gone).strip("\n")


def is_test(definition: Definition) -> bool:
    named = re.match(r"test_|Test[A-Z_]", definition.name) and definition.kind in ("function", "class")
    return definition.kind == "test" or bool(named) or "TestCase)" in definition.header


def is_echoed_test(definition: Definition, lines: list[str]) -> bool:
    """Whether it is a real test, and not a function such as `test_connection`, which a program may well have."""
    text = definition.text(lines)
    checks = re.search(r"assert|\.raises\b|\*testing\.T|\bprint\(", text) and not re.search(r"\n\s+return \S", text)
    return definition.kind == "test" or (is_test(definition) and bool(checks))


def imports_itself(definition: Definition, path: str, defined: set[str]) -> bool:
    found = re.match(rf"from (?:[\w.]*\.)?{re.escape(PurePosixPath(path).stem)} import (.*)", definition.name)
    return bool(found and words(found[1]) <= defined)


def _example(
    fresh: list[Definition], lines: list[str], defined: set[str], used: set[str], *, after_tests: bool
) -> list[Definition]:
    """The statements that only demonstrate the functions: prints, and the variables that nothing else needs."""
    loose = [found for found in fresh if found.kind in ("statement", "variable") and found.name not in used]
    loose = [found for found in loose if found.kind == "statement" or re.fullmatch(r"[a-z][\w, ]*", found.name)]
    loose = [found for found in loose if found.name not in ("export", "package")]
    heading = next((found.top for found in loose if _EXAMPLE_HEADING.match(lines[found.top])), len(lines))
    shown = {found for found in loose if found.kind == "statement" and _OUTPUT.match(found.name)}
    printed = words("result", *(found.name for found in shown))
    example = shown | {found for found in loose if found.kind == "variable" and found.name in printed}
    example |= {found for found in loose if found.top >= heading}
    is_one = after_tests or any(words(found.text(lines)) & defined for found in example)
    inputs = words(*(found.text(lines) for found in example))
    return [
        found for found in loose if found in example or (found.kind == "variable" and found.name in inputs)
    ] * is_one
