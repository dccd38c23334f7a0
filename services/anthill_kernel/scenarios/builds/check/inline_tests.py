"""Guards the tests that live in the program's own files: doctests, Rust's tests, and those of CMake and Meson."""

import re
from collections import Counter
from collections.abc import Mapping

from anthill.source.outline import flatten, outline
from anthill_kernel.scenarios.builds.check.rust_tests import rust_alteration

DOCTEST = re.compile(r"^ *>>> .*(?:\n(?! *(?:\"\"\"|'''|$)).*)*", re.MULTILINE)
_BUILD_FILE = re.compile(r"(^|/)(CMakeLists\.txt|meson\.build)$|\.cmake$")
_BUILD_STATEMENT = re.compile(r"^[ \t]*(\w+)[ \t]*(\((?:[^()]|\([^()]*\))*\)|.*)", re.MULTILINE)
_DECLARES_TESTS = re.compile(r"(\w*test\w*\(|(include|add_subdirectory|subdir|option|set)\(\W*\w*test)", re.IGNORECASE)
_STEERS_TESTS = re.compile(r"\b(WILL_FAIL|DISABLED|SKIP_RETURN_CODE|\w+_REGULAR_EXPRESSION|subdir_done|return *\()")


def doctests_alteration(path: str, old: str, new: str) -> str | None:
    if ">>>" in old and not _doctests(path, old) <= _doctests(path, new):
        return "has >>> examples, which are the user's tests; keep them as and where they are"
    return None


def declared_tests_alteration(path: str, old: str, new: str, texts: Mapping[str, str]) -> str | None:
    """`texts` are the user's files."""
    if path.endswith(".rs"):
        return rust_alteration(path, old, new, texts)
    if _BUILD_FILE.search(path) and (tests := _build_tests(old)):
        if lost := next(iter(tests - _build_tests(new)), None):
            return f"declares the user's tests; keep `{lost[-1][:100]}` as and where it is"
        if added := next(iter(Counter(_STEERS_TESTS.findall(new)) - Counter(_STEERS_TESTS.findall(old))), None):
            return f"declares the user's tests, and `{added}` could steer them"
    return None


def _doctests(path: str, text: str) -> set[tuple[str, str]]:
    """Each example, alone and with the definition that it documents."""
    headers = [(one.name, one.header) for one in flatten(outline("python", text))] if path.endswith(".py") else []
    return {(name, example) for name, part in [("", text), *headers] for example in DOCTEST.findall(part)}


def _build_tests(text: str) -> Counter[tuple[str, ...]]:
    """Each statement that declares tests, after the blocks that it is in."""
    found, blocks = Counter[tuple[str, ...]](), list[str]()
    for word, rest in _BUILD_STATEMENT.findall(re.sub(r"#\[=*\[(?s:.*?)\]=*\]|#.*", "", text)):
        statement = word.lower() + " ".join(rest.split())
        if word.lower() in ("if", "foreach", "while", "function", "macro"):
            blocks.append(statement)
        elif word.lower() in ("else", "elseif", "elif"):
            blocks[-1:] = ["".join([*blocks[-1:], statement])]
        elif word.lower().startswith("end"):
            del blocks[-1:]
        elif _DECLARES_TESTS.match(statement):
            found[*blocks, statement] += 1
    return found
