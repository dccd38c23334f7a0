"""Puts the tests of one version of a source file into another, for Rust and for Vitest's tests in source files."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from anthill.source.compiled import COMMENTS, RUST_TEST
from anthill.source.languages import language_of, parse
from anthill_kernel.scenarios.builds.check.guards.inline_tests import VITEST_BLOCK

_MAX_DEPTH = 20


class _Piece(NamedTuple):
    """An item that only tests see, or else the empty place at the end of a block, where more may go."""

    block: tuple[str, ...]
    name: str
    start: int
    end: int


def tests_of(path: str, text: str) -> list[bytes]:
    """Equal for two versions whose tests are the same."""
    return [text.encode()[piece.start : piece.end] for piece in _pieces(path, text) if piece.name]


def graft(path: str, program: str, tests: str) -> str:
    """`program`, with the tests of `tests` in place of its own. Those of a block that it lacks are left out."""
    source, given = program.encode(), tests.encode()
    waiting = {piece[:2]: given[piece.start : piece.end] for piece in _pieces(path, tests) if piece.name}
    parts, done = list[bytes](), 0
    for piece in _pieces(path, program):
        keys = [piece[:2]] if piece.name else [key for key in waiting if key[0] == piece.block]
        frame = b"%b" if piece.name else b"\n%b\n"
        parts += [source[done : piece.start], *(frame % waiting.pop(key) for key in keys if key in waiting)]
        done = piece.end
    return b"".join([*parts, source[done:]]).decode()


def with_modules_of(old: str, new: str) -> str:
    """`old`, with the `mod` lines that only `new` has, so that cargo looks for the tests in new files."""
    were, are = (re.findall(r"(?m)^(?:pub\S* )?mod (\w+);", graft(".rs", text, "")) for text in (old, new))
    return old + "".join(f"\nmod {name};\n" for name in are if name not in were)


def _pieces(path: str, text: str) -> list[_Piece]:
    """In the order of the text."""
    size = len(text.encode())
    found: list[_Piece] = []
    if path.endswith(".rs"):
        found = list(_rust_pieces(parse("rust", text), ()))
    elif language_of(path):
        spans = ([len(text[:at].encode()) for at in block.span()] for block in VITEST_BLOCK.finditer(text))
        found = [_Piece((), f"block {count}", start, end) for count, (start, end) in enumerate(spans)]
    return [*found, _Piece((), "", size, size)]


def _rust_pieces(parent: Node, block: tuple[str, ...]) -> Iterator[_Piece]:
    attributes, seen = list[Node](), Counter[str]()
    for node in (node for node in parent.named_children if node.type not in COMMENTS):
        if node.type == "attribute_item":
            attributes.append(node)
            continue
        body, text = node.child_by_field_name("body"), node.text or b""
        name = " ".join(text[: body.start_byte - node.start_byte if body else None].decode().split())
        name = re.sub(r"^pub\S* ", "", name)
        seen[name] += 1
        name += f" {seen[name]}"
        is_macro = node.type in ("macro_invocation", "macro_definition", "expression_statement")
        if any(RUST_TEST.match((one.text or b"").decode()) for one in attributes) or (is_macro and b"#[test]" in text):
            yield _Piece(block, name, (attributes or [node])[0].start_byte, node.end_byte)
        elif body and node.type in ("mod_item", "impl_item") and len(block) < _MAX_DEPTH:
            yield from _rust_pieces(body, (*block, name))
            end = body.children[-1].start_byte  # its closing brace
            yield _Piece((*block, name), "", end, end)
        attributes = []
