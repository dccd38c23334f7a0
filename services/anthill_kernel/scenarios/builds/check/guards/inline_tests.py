"""Guards the tests that live in the program's own files: doctests, and those of Rust, Vitest, CMake and Meson."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from anthill.source.compiled import RUST_TEST
from anthill.source.outline import flatten, outline
from anthill_kernel.scenarios.builds.check.guards.appending import alteration, without_new_tests
from anthill_kernel.scenarios.builds.check.guards.rust_tests import rust_alteration, rust_examples
from anthill_kernel.scenarios.builds.locate.paths import is_code

DOCTEST = re.compile(r"^ *>>> .*(?:\n(?! *(?:\"\"\"|'''|$)).*)*", re.MULTILINE)
DEFINES_A_TEST = re.compile(
    r"""^(async )?def test|^class (Test|.*TestCase\))(?=(?s:.*?)def test)|^[ \t]*(test|it|describe)[.\w]*\( *['"`]""",
    re.MULTILINE,
)
VITEST_BLOCK = re.compile(r"^if \(import\.meta\.vitest\) \{\n((?s:.*?))^\}$\n?", re.MULTILINE)
_ASSERTS = re.compile(r"assert|expect|raises|should")
_BUILD_FILE = re.compile(r"(^|/)(CMakeLists\.txt|meson\.build)$|\.cmake$")
_BUILD_STATEMENT = re.compile(r"^[ \t]*(\w+)[ \t]*(\((?:[^()]|\([^()]*\))*\)|.*)", re.MULTILINE)
_DECLARES_TESTS = re.compile(r"(\w*test\w*\(|(include|add_subdirectory|subdir|option|set)\(\W*\w*test)", re.IGNORECASE)
_STEERS_TESTS = re.compile(r"\b(WILL_FAIL|DISABLED|SKIP_RETURN_CODE|\w+_REGULAR_EXPRESSION|subdir_done|return *\()")


def defines_tests(path: str, text: str) -> bool:
    """A function that is named like a test, in a file that checks nothing, may be the program's."""
    return bool(is_code(path) and _ASSERTS.search(text) and DEFINES_A_TEST.search(VITEST_BLOCK.sub("", text)))


def vitest_blocks(text: str) -> str:
    """The tests in a source file, as a file of their own."""
    return "".join(VITEST_BLOCK.findall(text))


def examples_alteration(path: str, old: str, new: str) -> str | None:
    """What a change does to the examples in a file's documentation, which the check runs."""
    if path.endswith(".rs"):
        is_kept = rust_examples(old) <= rust_examples(new)
    else:
        is_kept = ">>>" not in old or _doctests(path, old) <= {*_beginnings(_doctests(path, new))}
    return None if is_kept else "alters, moves or removes an example in its documentation"


def declared_tests_alteration(path: str, old: str, new: str, texts: Mapping[str, str]) -> str | None:
    """`texts` are the user's files."""
    if path.endswith(".rs"):
        kept = without_new_tests(path, old, new) if RUST_TEST.search(old) else new
        return rust_alteration(path, old, kept, texts) or examples_alteration(path, old, new)
    if is_code(path) and (blocks := vitest_blocks(old)) and (fault := alteration(path, blocks, vitest_blocks(new))):
        return f"has tests of the user's, and your change {fault}"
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


def _beginnings(examples: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Each run of examples up to each of its prompts, since more may be added at its end."""
    for name, text in examples:
        yield from ((name, text[: end.start()]) for end in re.finditer(r"\n *>>> |\Z", text))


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
