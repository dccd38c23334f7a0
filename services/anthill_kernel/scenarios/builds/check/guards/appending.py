"""Tells a change that only adds tests to a file from one that alters the tests in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from anthill.source.compiled import outline_of
from anthill.source.languages import language_of, parse
from anthill.source.outline import Definition, flatten, outline

_IMPORT = re.compile(r"(import|use|using|require|require_relative|#include)\b")
_CLOSER = re.compile(r"[\]});,]+|end")
_SUBTEST = re.compile(r"(\s*)(await )?\w+\.(test|Run)\(.*\{")
# Where there is no outline: from a test's first line to the one that closes it at the same indentation.
_TEST_BLOCK = re.compile(
    r"""^([ \t]*)((?:(?:it|test|specify|describe|context|@test)[ (]+['"]"""
    r"|(?:def|(?:public )?function) test|TEST\w*\().*)"
    r"\n(?:\1[ \t{].*\n|[ \t]*\n)*+\1(?:end|\}\)?;?)$",
    re.MULTILINE,
)
_SYNTAX = {"import", "from", "as", "const", "let", "var", "require", "type"}
_LITERALS = {"list", "tuple", "set", "dictionary", "array", "object", "literal_value"}
_SHOWN = 100


def alteration(path: str, old: str, new: str) -> str | None:
    """What `new` does to the tests in `old`, besides adding to them. None if nothing."""
    if not (language := language_of(path)):
        return _alteration_of_text(_code(old.split("\n")), _code(without_new_tests(path, old, new).split("\n")))
    before, after = _File(language, old), _File(language, _without_new_rows(language, old, new))
    if lost := _first_lost(before.without_imports(), after.without_imports()):
        return _removes(lost)
    imports = [_words(text) for text in after.imports()]
    if lost := next((text for text in before.imports() if not any(_words(text) <= now for now in imports)), None):
        return _removes(" ".join(lost.split()))
    imported = {name for text in before.imports() for name in _bound(text)}
    known = {found.name for found in before.definitions}
    if again := next((one.name for one in after.definitions if one.name in imported - known), None):
        return f"defines `{again}`, which it imports"
    return next(_rewrites(before, after, before.definitions, after.definitions), None)


def without_new_tests(path: str, old: str, new: str) -> str:
    """`new`, less the whole tests that it adds anywhere. For languages that are not edited by definition."""
    if not path.endswith((".rs", ".java")):
        had, kept, done, at = {line.strip() for line in old.split("\n")}, list[str](), 0, 0
        while block := _TEST_BLOCK.search(new, at):
            at = block.end(2)  # a suite of the user's may have new tests inside
            if block[2].strip() not in had:
                kept.append(new[done : block.start()])
                done = at = block.end()
        return "".join([*kept, new[done:]])
    known = {one.name for one in flatten(outline_of(path, old))}
    added = (one for one in flatten(outline_of(path, new)) if one.kind == "test" and one.name not in known)
    rows = {row for one in added for row in range(one.top, one.end)}
    return "\n".join(line for row, line in enumerate(new.split("\n")) if row not in rows)


def adds_only_imports(path: str, old: str, new: str) -> bool:
    language = language_of(path)
    return bool(language and _File(language, old).without_imports() == _File(language, new).without_imports())


def _without_new_rows(language: str, old: str, new: str) -> str:
    """`new`, where each bracketed literal that only gained items, such as a table of cases, is as it was."""
    were, are = (list(_literals(parse(language, text))) for text in (old, new))
    gone = Counter(node.text for node in were) - Counter(node.text for node in are)
    known, source, pieces, done = {node.text for node in were}, new.encode(), list[bytes](), 0
    tables = sorted(((_items(node), node.text) for node in were if node.text in gone), key=lambda one: -len(one[0]))
    for node in (node for node in are if node.text not in known):
        items = _items(node)
        was = next((text for rows, text in tables if _first_lost(rows, items) is None), None)
        if was and node.start_byte >= done:
            pieces += [source[done : node.start_byte], was]
            done = node.end_byte
    return b"".join([*pieces, source[done:]]).decode()


def _literals(root: Node) -> Iterator[Node]:
    """In the order of the text, and each before those inside it."""
    waiting = [root]
    while waiting:
        if (node := waiting.pop()).type in _LITERALS:
            yield node
        waiting += reversed(node.named_children)


def _items(literal: Node) -> list[str]:
    return [literal.type, *(" ".join((item.text or b"").decode().split()) for item in literal.named_children)]


class _File:
    def __init__(self, language: str, text: str) -> None:
        self.lines = text.split("\n")
        self.closing_lines = int(language != "python")
        found = outline(language, text)
        self.definitions = [one for one in found if one.kind != "import"]
        self._imports = [one for one in found if one.kind == "import"]

    def imports(self) -> list[str]:
        return ["\n".join(self.lines[one.start : one.end]) for one in self._imports]

    def without_imports(self) -> list[str]:
        rows = {row for one in self._imports for row in range(one.start, one.end)}
        return _code(line for row, line in enumerate(self.lines) if row not in rows)

    def decorators(self, one: Definition) -> list[str]:
        return [line for line in _code(self.lines[one.top : max(one.body, one.start)]) if line.lstrip().startswith("@")]

    def body(self, one: Definition) -> list[str]:
        return _code(self.lines[one.body : one.end - self.closing_lines])


def _rewrites(before: _File, after: _File, old: Sequence[Definition], new: Sequence[Definition]) -> Iterator[str]:
    """Inserted lines can disable a test too: a `return`, a decorator, or a later test of the same name."""
    were, are = _by_key(old), _by_key(new)
    for key, versions in were.items():
        if len(are[key]) > len(versions) and versions[0].kind == "test":  # in JavaScript, both would run
            for was in versions:
                faults = [next(_rewrites(before, after, [was], [now]), "") for now in are[key]]
                yield from faults[:1] * all(faults)
            continue
        if len(are[key]) != len(versions):
            yield f"defines `{key[0]}` again" if len(are[key]) > len(versions) else f"removes `{key[0]}`"
            return
        for was, now in zip(versions, are[key], strict=True):
            if before.decorators(was) != after.decorators(now):
                yield f"adds a decorator to `{was.name}`"
            elif was.members:
                yield from _rewrites(before, after, was.members, now.members)
            elif was.header and not _only_extends(before.body(was), after.body(now)):
                yield f"inserts lines into `{was.name}`"


def _only_extends(old: list[str], new: list[str]) -> bool:
    """Whether a body gains lines only at its end, besides whole subtests."""
    kept, closer = [], None
    for line in new:
        if closer:
            closer = None if line.startswith(closer) else closer
        elif line not in old and (subtest := _SUBTEST.fullmatch(line)):
            closer = f"{subtest[1]}}}"
        else:
            kept.append(line)
    return kept[: len(old)] == old


def _alteration_of_text(old: list[str], new: list[str]) -> str | None:
    """Without a parser, only imports, rows of a table and lines before the file's last brackets may be inserted."""
    if lost := _first_lost(old, new):
        return _removes(lost)
    old, new = ([line for line in lines if not (_IMPORT.match(line) or line[-1] == ",")] for lines in (old, new))
    shared = next((row for row, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), len(old))
    rest = [line.strip() for line in old[shared:] if not _CLOSER.fullmatch(line.strip())]
    return f"inserts lines above `{rest[0][:_SHOWN]}`" if rest else None


def _by_key(definitions: Iterable[Definition]) -> defaultdict[tuple[str, str], list[Definition]]:
    found = defaultdict(list)
    for one in definitions:
        if one.kind != "statement":
            found[one.key].append(one)
    return found


def _first_lost(old: list[str], new: list[str]) -> str | None:
    remaining = iter(new)
    return next((line for line in old if line not in remaining), None)


def _removes(line: str) -> str:
    return f"removes or changes the line `{line.strip()[:_SHOWN]}`"


def _code(lines: Iterable[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w./*@-]+", text))


def _bound(statement: str) -> set[str]:
    """The names that an import gives to the file."""
    return _words(re.sub(r"^from \S+|(['\"]).*?\1|\w+ as\b|#.*", "", statement)) - _SYNTAX
