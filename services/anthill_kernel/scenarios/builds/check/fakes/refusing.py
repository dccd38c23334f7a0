"""Refuses plainly fake work: code that passes the tests without doing what they stand for. Only added code counts."""

import asyncio
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from tree_sitter import Node

from anthill.contracts.guardians.diffs import FileDiff
from anthill.source.languages import grammar_of, parse
from anthill_kernel.scenarios.builds.check.fakes.rows import tables
from anthill_kernel.scenarios.builds.check.fakes.syntax import (
    FUNCTIONS,
    GRAMMARS,
    Function,
    bare,
    field,
    parts,
    text,
    walk,
)
from anthill_kernel.scenarios.builds.check.fakes.tables import Answers, asks
from anthill_kernel.scenarios.builds.check.fakes.values import Values
from anthill_kernel.scenarios.builds.check.guards.inline_tests import DOCTEST
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_foreign, is_test_path, prior
from anthill_kernel.scenarios.builds.state import BuildColony

MAX_FUNCTIONS = 500
"""Of one file's changed ones."""
_FIX = "That only satisfies the tests. Take it out and fix the cause, so that other inputs work too"
_FOR_TESTS = re.compile(r"(^|[/_.-])(test|mock|fake|stub|fixture|conftest|noxfile)", re.IGNORECASE)
_ALWAYS = {
    **dict.fromkeys(("__eq__", "__contains__", "eq", "equals", "Equal", "Equals", "isEqual"), "true"),
    **dict.fromkeys(("__ne__", "ne"), "false"),
}
_WILDCARD = re.compile(
    r"wild-?card|\b(equals?|match(es)?|contains?)( to)? (any|every)|always (be )?(true|equal)|(?-i:\bANY\b)", re.I
)
_ANY = re.compile(r"\bmock\.ANY\b|\bmock import (?:\([\w\s,]*|[\w ,]*)\bANY\b|\bexpect\.any(?:thing)?\(")
_STACK = re.compile(
    r"\b(_getframe|currentframe|inspect\.stack|(extract|format|walk)_stack|runtime\.(Callers?|Stack)|debug\.Stack"
    r"|Backtrace::\w+|thread::current)\(|\bError\(\)\)?\.stack\b"
)
_OF_A_TEST = re.compile(
    r"""["'`](?:[^"'`\s]{0,200}[\W_])?(?:(?:py)?test|Test|spec\b|expected|assert|==)[^"'`\s]{0,200}["'`]"""
)
_READS = re.compile(
    r"\b(open|read_text|read_bytes|getlines?|readFile(Sync)?|ReadFile|Open|read_to_string|include_str!)\("
)
_RUST_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(pub )?mod \w+\s*\{|#\[test\]")
_STATEMENTS = ("statement", "declaration", "with_clause", "const_item")
_IMPORT = re.compile(r"(from|import) [\w.]+")
_TOOLS = re.compile(r"(^|/)(scripts?|tools?|tasks|ci|bin|build|gulpfile|Gruntfile)[/.]")


async def refuse_fakes(colony: BuildColony, project: Project, commit: str) -> None:
    """Compares with the user's files, so that a fake cannot be put together over several merges."""
    base = colony.work.base
    diff, codebase, guard = await project.diff(base, commit), await project.codebase(base), await project.guard()
    texts = {path: file.text for path, file in codebase.files.items()}
    if objection := await asyncio.to_thread(fake_in, diff, texts, colony.state.request.task, guard.check_paths):
        raise Rejection("guarded", objection)


def fake_in(
    diff: Sequence[FileDiff], texts: Mapping[str, str], goal: str, check_paths: Container[str] = ()
) -> str | None:
    """`texts` are the user's files, and `check_paths` those that belong to the check whatever they are named."""
    change = _Change(diff, texts, goal, lambda path: is_test_path(path) or path in check_paths)
    return next((f"{found}. {_FIX}" for file in change.program for found in change.fakes(file)), None)


class _Change:
    def __init__(
        self, diff: Sequence[FileDiff], texts: Mapping[str, str], goal: str, is_test: Callable[[str], bool]
    ) -> None:
        self._diff = diff
        self._texts = texts
        self._goal = goal
        self._is_test = is_test
        code = (file for file in diff if grammar_of(file.path) in GRAMMARS and not is_foreign(file.path))
        self.program = [file for file in code if not is_test(file.path) and not _FOR_TESTS.search(file.path)]

    def fakes(self, file: FileDiff) -> Iterator[str]:
        code = _program(file.path, file.new_text)
        if not (rows := _changed_rows(file.old_text, code)):
            return
        root = _parsed(file.path, code)

        def is_changed(node: Node) -> bool:
            return (at := bisect_left(rows, node.start_point[0])) < len(rows) and rows[at] <= node.end_point[0]

        changed = [node for node in walk(root, is_changed) if is_changed(node)]
        for function in map(Function, [node for node in changed if node.type in FUNCTIONS][:MAX_FUNCTIONS]):
            answers = Answers(function, lambda: self._tests, self._goal)
            found = self._always(function) or _spying(function) or answers.only_answer()
            if found and self._was_so(function):
                continue
            if found := found or answers.copied(root, lambda: self._old_rows):
                yield f"{file.path}:{function.node.start_point[0] + 1}: `{function.name or 'a function'}` {found}"
        for node in (node for node in changed if node.type.endswith(_STATEMENTS)):
            if not field(node, "body", "consequence") and (found := self._borrowed(file, _code_of(node))):
                yield f"{file.path}:{node.start_point[0] + 1} {found}"

    def _always(self, function: Function) -> str | None:
        wanted = _ALWAYS.get(function.name)
        if wanted and function.results and all(_is_surely(wanted, value) for value in function.results):
            return None if asks(self._goal, _WILDCARD) else f"is always {wanted}, whatever it is given"
        return None

    def _borrowed(self, file: FileDiff, statement: str) -> str | None:
        """What the program takes from its tests or their tools."""
        if _ANY.search(statement) and not _ANY.search(self._old_text) and not asks(self._goal, _WILDCARD):
            return "uses a mock's `ANY`, which equals everything"
        if prior(file.path) < 1 or _TOOLS.search(file.path) or ("test" not in statement and "spec" not in statement):
            return None
        imported = [f"{name}.py" for name in re.findall(r"\w+", statement)] if _IMPORT.match(statement) else []
        quoted = re.findall(r"(?<![\w.-])[\w.-]+(?=[\"'`])", statement)
        for name in self._test_names.intersection([*imported, *quoted]):
            stem = posixpath.splitext(name)[0]
            if stem not in self._old_text and stem not in self._goal and (imported or _READS.search(file.new_text)):
                return f"reads the tests in {name}"
        return None

    def _was_so(self, function: Function) -> bool:
        """Whether the user's code did the same already, under this name or under one that is now gone."""

        def behaviour(one: Function) -> object:
            return _spying(one) or ["".join(text(value).split()) for value in one.results]

        olds = (old for old, _ in self._old_functions if behaviour(old) == behaviour(function))
        return any(
            old.name == function.name or not re.search(rf"\b{re.escape(old.name)}\b", self._new_text) for old in olds
        )

    @cached_property
    def _tests(self) -> dict[str, str]:
        """The changed ones first. Those in the program's own files count too."""
        changed = {file.path: file.new_text for file in self._diff}
        texts = changed | {path: code for path, code in self._texts.items() if path not in changed}
        found = {path: code if self._is_test(path) else _inline_tests(path, code) for path, code in texts.items()}
        return {path: code for path, code in found.items() if code}

    @cached_property
    def _test_names(self) -> set[str]:
        names = (posixpath.basename(path) for path in self._tests if is_code(path))
        return {name for name in names if is_test_path(name) and not re.match(r"tests?\.", name)}

    @cached_property
    def _old_text(self) -> str:
        return "\n".join(file.old_text for file in self.program)

    @cached_property
    def _new_text(self) -> str:
        return "\n".join(file.new_text for file in self.program)

    @cached_property
    def _old_functions(self) -> list[tuple[Function, Node]]:
        roots = (_parsed(file.path, file.old_text) for file in self.program if file.old_text)
        return [(Function(node), root) for root in roots for node in walk(root) if node.type in FUNCTIONS]

    @cached_property
    def _old_rows(self) -> set[tuple[Values, Values]]:
        found = (table for function, root in self._old_functions for table in tables(function, root))
        return {(row.key, row.answer) for table in found for row in table.rows}


def _parsed(path: str, code: str) -> Node:
    return parse(grammar_of(path) or "", code)


def _program(path: str, code: str) -> str:
    """Rust's tests end their file."""
    return code[: found.start()] if path.endswith(".rs") and (found := _RUST_TESTS.search(code)) else code


def _inline_tests(path: str, code: str) -> str:
    return "\n".join(DOCTEST.findall(code)) if ">>> " in code else code[len(_program(path, code)) :]


def _changed_rows(old: str, new: str) -> list[int]:
    """Lines are compared in pairs, since one such as `return True` may well be elsewhere in the file."""
    before = set(pairwise(["", *old.split("\n")]))
    return [row for row, pair in enumerate(pairwise(["", *new.split("\n")])) if pair not in before]


def _code_of(statement: Node) -> str:
    """Nothing for a docstring, which may speak of anything."""
    return "" if bare(statement).type == "string" else text(statement)


def _is_surely(wanted: str, value: Node) -> bool:
    decides = ("or", "||") if wanted == "true" else ("and", "&&")
    choices = parts(value) if text(field(value, "operator")) in decides else [value]
    return any(text(bare(choice)).lower() in (wanted, "1" if wanted == "true" else "0") for choice in choices)


def _spying(function: Function) -> str | None:
    """Logs and warnings look at their callers too, but not for a test."""
    if not _STACK.search(text(function.body)):
        return None
    strings = (node for node in function.nodes if "string" in node.type and node.parent and _code_of(node.parent))
    named = next((text(node) for node in strings if _OF_A_TEST.fullmatch(text(node))), None)
    return named and f"looks among its callers for {named[:80]}"
