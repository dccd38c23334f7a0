"""Guards Rust's tests, which live in the program's own files. It compares tokens, so layout and comments may change."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from anthill.source.compiled import COMMENTS, RUST_TEST
from anthill.source.languages import parse

_EXAMPLE = re.compile(r"^```+(.*)\n((?s:.*?))^```", re.MULTILINE)


class _Item(NamedTuple):
    node: Node
    place: str
    """Its attributes, after the modules that it is in and their conditions."""
    is_test: bool


def rust_alteration(path: str, old: str, new: str, texts: Mapping[str, str]) -> str | None:
    """`texts` are the user's files."""
    before, after = list(_items(old)), list(_items(new))
    uses = {item.node.text for item in before if item.node.type == "use_declaration"}
    now = [_spelt(item, uses) for item in after if item.is_test]
    for was in (_spelt(item, uses).removesuffix("} ") for item in before if item.is_test):
        if not any(one.startswith(was) for one in now):
            return "has a #[test] or a #[cfg(test)] module of the user's; keep it as it is, and only add tests"
    for name, _ in sorted(_modules(before) - _modules(after)):
        stems = posixpath.join(posixpath.dirname(path), name), f"{path.removesuffix('.rs')}/{name}"
        places = tuple(stem + end for stem in stems for end in (".rs", "/"))
        if any(one.startswith(places) and RUST_TEST.search(text) for one, text in texts.items()):
            return f"declares `mod {name};`, which holds tests of the user's; keep it as it is"
    return None


def rust_examples(text: str) -> set[tuple[str, str]]:
    """The code in its documentation that cargo runs, with the words of each fence."""
    documentation = "\n".join(line.strip() for line in re.findall(r"(?m)^\s*//[/!](.*)", text))
    found = _EXAMPLE.findall(documentation)
    return {
        (words, "".join(code.split()))
        for words, code in found
        if re.fullmatch(r"(rust|\w+_\w+|edition\d+|[ ,])*", words)
    }


def _items(text: str) -> Iterator[_Item]:
    waiting = [(parse("rust", text), "")]
    while waiting:
        parent, around = waiting.pop()
        around += _conditions([_text(one) for one in parent.named_children if one.type == "inner_attribute_item"])
        attributes: list[str] = []
        for node in (node for node in parent.named_children if node.type not in COMMENTS):
            if node.type == "attribute_item":
                attributes.append("".join(_text(node).split()))
                continue
            is_macro = node.type in ("macro_invocation", "macro_definition", "expression_statement")
            is_test = any(map(RUST_TEST.match, attributes)) or (is_macro and bool(RUST_TEST.search(_text(node))))
            yield _Item(node, around + "".join(attributes), is_test)
            if node.type in ("mod_item", "impl_item", "trait_item") and (body := node.child_by_field_name("body")):
                waiting.append((body, f"{around}{_conditions(attributes)}{_text(node.child_by_field_name('name'))}::"))
            attributes = []


def _conditions(attributes: list[str]) -> str:
    return "".join(one for one in attributes if one.lstrip("#![ ").startswith("cfg"))


def _modules(items: list[_Item]) -> set[tuple[str, str]]:
    """Those that have files of their own."""
    declared = (item for item in items if item.node.type == "mod_item" and not item.node.child_by_field_name("body"))
    return {(_text(item.node.child_by_field_name("name")), item.place) for item in declared}


def _spelt(item: _Item, uses: set[bytes | None]) -> str:
    """Its place and its tokens, each with a space after it. New tests may need a `use` that is not among `uses`."""
    tokens, waiting = [item.place], [item.node]
    while waiting:
        node = waiting.pop()
        if node.type in COMMENTS or (node.type == "use_declaration" and node.text not in uses):
            continue
        if node.children and not node.type.endswith("_literal"):
            waiting += reversed(node.children)
        else:
            tokens.append(_text(node))
    return "".join(f"{token} " for token in tokens)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
