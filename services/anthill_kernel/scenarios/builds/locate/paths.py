"""Tells from a path what a file is: code, a test, instructions for agents, or something beside the program."""

import re
from collections.abc import Iterable

from anthill.source.languages import grammar_of

MAX_SOURCE_FILES = 20_000
MAX_OTHER_FILES = 500
MAX_FURTHER_FILES = 5000
INSTRUCTION_NAMES = ("agents.md", "claude.md")
"""In lower case. A folder's first is the one that counts."""

_TEST_PATH = re.compile(
    r"(^|/)(tests?|__tests__|testdata|__snapshots__|__mocks__)/"
    r"|(^|/)(test[_-][^/]*|tests?\.\w+|[^/]*([_-]test|\.test|\.spec|Test)\.\w+)$"
    # `spec` is as often a specification. The guard looks inside the files that are in doubt.
    r"|_spec\.(rb|lua|cr|sh|exs|[cm]?[jt]sx?)$|(^|/)specs?/.*(Spec|-spec)\.[cm]?[jt]sx?$|^spec/(support/.*|\w*helper)\.rb$"
)
_UNPARSED_CODE = re.compile(
    r"\.(c|h|cc|cpp|cxx|hpp|cs|kt|scala|swift|m|rb|php|pl|pm|lua|r|jl|dart|exs?|erl|hs|ml|clj|zig|nim|sh|bash"
    r"|sql|vue|svelte|pyx)$",
    re.IGNORECASE,
)
_FOREIGN = re.compile(
    r"(^|/)(node_modules|_?vendor(ed)?|third[_-]?party|site-packages|generated|locales?)/|^(dist|build|target)/"
    r"|[.-](min\.\w+|lock(\.\w+)?|map|svg|sum)$|(_pb2|\.pb|[._]generated)\.\w+$"
)
_BESIDE = re.compile(
    r"(^|/)(_?docs?|_?examples?|samples?|demos?|bench(marks?)?|fixtures?|website|\.[^/]+)/"
    r"|(^|/)(\.[^/]*|setup\.py|[^/]*\.config\.\w+)$|(^|/)(CHANGE|HISTORY|History|NEWS|LICEN[CS]E|AUTHORS)[^/]*$"
)


def is_test_path(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def is_code(path: str) -> bool:
    return bool(grammar_of(path) or _UNPARSED_CODE.search(path))


def is_instructions(path: str) -> bool:
    return path.rpartition("/")[2].lower() in INSTRUCTION_NAMES


def is_foreign(path: str) -> bool:
    """Vendored, generated or translated."""
    return bool(_FOREIGN.search(path))


def prior(path: str) -> float:
    """How likely a change is to be here, against the program's own source at 1."""
    if is_foreign(path):
        return 0.1
    beside = _BESIDE.search(re.sub(r"(^|/)src/main/.*", "", path))  # Java's packages are often named com/example
    return (0.3 if beside else 1) * (1 if is_code(path) else 0.35)


def worth_reading(paths: Iterable[str], mentioned: str) -> tuple[list[str], list[str]]:
    """The paths of a codebase's `files`, and of its `further` ones. `mentioned` is text that may name some."""
    ordered = sorted(paths, key=lambda path: (path not in mentioned, "node_modules/" in path, path.count("/")))
    source, other = ([path for path in ordered if bool(grammar_of(path)) is kind] for kind in (True, False))
    further = [path for path in other[MAX_OTHER_FILES:] if is_code(path) or is_instructions(path)]
    further.sort(key=lambda path: (not is_instructions(path), -prior(path), is_test_path(path)))
    return sorted(source[:MAX_SOURCE_FILES] + other[:MAX_OTHER_FILES]), sorted(further[:MAX_FURTHER_FILES])
