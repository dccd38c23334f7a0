"""Outlines of Rust, Java and C, for finding and showing code. Their files are not edited by definition."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from anthill.source.languages import grammar_of, parse
from anthill.source.outline import Definition, Kind, outline

PROTOTYPE = "prototype"
RUST_TEST = re.compile(r"#!?\[(\w+::)*(test|rstest|cfg\((all\()?test)\b")
COMMENTS = ("comment", "line_comment", "block_comment")
_MAX_DEPTH = 20
_NAME_CHARACTERS = 200

_RUST_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("function_item", "function_signature_item", "macro_definition"), "function"),
    **dict.fromkeys(("struct_item", "enum_item", "union_item", "trait_item", "mod_item"), "class"),
    **dict.fromkeys(("const_item", "static_item", "type_item", "associated_type"), "variable"),
}
_JAVA_TYPES = ("class", "interface", "enum", "record", "annotation_type")
_JAVA_KINDS: dict[str, Kind] = {
    **{f"{what}_declaration": "class" for what in _JAVA_TYPES},
    **{f"{what}_declaration": "function" for what in ("method", "constructor", "compact_constructor")},
    **dict.fromkeys(("field_declaration", "constant_declaration", "enum_constant"), "variable"),
    "annotation_type_element_declaration": "variable",
}
_JAVA_TEST = re.compile(r"@(\w+\.)*(\w*Test|TestFactory)\b")
_C_NAMES = ("identifier", "type_identifier", "field_identifier", "primitive_type")
# What these hold counts as the file's own. C's parser cannot expand macros, so it often wraps good code in an error.
_WRAPPERS = {
    *("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef", "linkage_specification"),
    *("foreign_mod_item", "declaration_list", "enum_body_declarations", "ERROR"),
}


class _Item(NamedTuple):
    name: str
    kind: Kind
    body: Node | None = None
    role: str = ""
    has_members: bool = False


def outline_of(path: str, text: str) -> list[Definition]:
    """For a file of any language. Empty if there is no grammar for it."""
    match grammar := grammar_of(path):
        case "c":
            return list(_c_definitions(_without_export_macros(text)))
        case "rust" | "java":
            return _definitions(parse(grammar, text), _rust if grammar == "rust" else _java)
    return outline(grammar, text) if grammar else []


def _c_definitions(text: str) -> Iterator[Definition]:
    """Where `#if` leaves braces unpaired, a function swallows those after it. A `}` at the margin then parts them."""
    lines = text.split("\n")
    for found in _definitions(parse("c", text), _c):
        marks = ("}", "") if found.kind == "statement" else ("}",)  # one that it could not read is tried in paragraphs
        ends = [row + 1 for row in range(found.start, found.end - 1) if lines[row].rstrip() in marks]
        if not ends:
            yield found
        for first, end in pairwise([found.top, *ends, found.end] if ends else []):
            for one in _definitions(parse("c", "\n".join(lines[first:end])), _c):
                yield replace(
                    one, top=one.top + first, start=one.start + first, end=one.end + first, body=one.body + first
                )


def _without_export_macros(text: str) -> str:
    """`API(int) f(` and `int EXPORT f(` are common, and can make the parser lose the functions that follow.

    Each line stays where it is, and what a function returns is no part of an outline.
    """
    text = re.sub(r"^[A-Z]\w*\([\w *]+\)(?=\s+[a-z]\w* ?\()", "int", text, flags=re.MULTILINE)
    return re.sub(r"^(?:\w+[ *]+){1,4}[A-Z][A-Z\d_]+ (?=\w+ ?\()", "int ", text, flags=re.MULTILINE)


def _definitions(
    parent: Node, read: Callable[[Node], _Item | None], prefix: str = "", *, depth: int = 0, in_tests: bool = False
) -> list[Definition]:
    found: list[Definition] = []
    lead: list[Node] = []  # comments and attributes
    for node in _children(parent):
        start, end = node.start_point[0], _end(node)
        if found and start < found[-1].end and (node.type in COMMENTS or not read(node) or end <= found[-1].end):
            found[-1] = replace(found[-1], end=max(end, found[-1].end))  # it shares a line with the one before
            continue
        if lead and _end(lead[-1]) < start and all(one.type in COMMENTS for one in lead):
            lead = []
        if node.type in (*COMMENTS, "attribute_item"):
            lead += [] if _text(node).startswith(("//!", "/*!")) and read is _rust else [node]  # about the module
            continue
        attributes = [one for one in lead if one.type not in COMMENTS]
        first, top, lead = (attributes or [node])[0].start_point[0], (lead or [node])[0].start_point[0], []
        item = read(node) or _Item(_squeezed(node), "statement")
        if found and start < found[-1].end:  # a macro before a function's name reads as a statement of its own
            before = found.pop()
            first, top = before.start, before.top
        is_test = in_tests or any(RUST_TEST.match(_text(one)) for one in attributes)
        name, members = prefix + item.name, []
        if item.body and item.has_members and depth < _MAX_DEPTH:
            members = _definitions(item.body, read, f"{name}.", depth=depth + 1, in_tests=is_test)
        kind = "test" if is_test and item.kind != "import" else item.kind
        header = (node.text or b"")[: item.body.start_byte - node.start_byte].decode().rstrip() if item.body else ""
        body = item.body.start_point[0] if item.body else 0
        found.append(Definition(name, kind, top, first, end, header, tuple(members), body, role=item.role))
    return found


def _children(parent: Node) -> Iterator[Node]:
    waiting = parent.named_children[::-1]
    while waiting:
        if (node := waiting.pop()).type in _WRAPPERS:
            conditions = [node.child_by_field_name(field) for field in ("name", "condition", "value")]
            inner = (one for one in node.named_children if one not in conditions and one.type != "extern_modifier")
            waiting += reversed(list(inner))
        else:
            yield node


def _rust(node: Node) -> _Item | None:
    body = node.child_by_field_name("body")
    if node.type in ("use_declaration", "extern_crate_declaration") or (node.type == "mod_item" and not body):
        return _Item(_squeezed(node), "import")
    if node.type == "impl_item":
        owner = node.child_by_field_name("type")
        while owner and (inner := owner.child_by_field_name("type") or owner.child_by_field_name("name")):
            owner = inner  # `&'a path::Box<T>` is `Box`
        role = f"impl {_squeezed(node.child_by_field_name('trait'))}".strip()
        return _Item(_squeezed(owner), "class", body, role, has_members=True)
    if node.type not in _RUST_KINDS:
        return None
    name, has_members = _text(node.child_by_field_name("name")), node.type in ("trait_item", "mod_item")
    return _Item(name, _RUST_KINDS[node.type], body, has_members=has_members)


def _java(node: Node) -> _Item | None:
    if node.type in ("import_declaration", "package_declaration"):
        return _Item(_squeezed(node), "import")
    if (kind := _JAVA_KINDS.get(node.type)) is None:
        return None
    name = _text((node.child_by_field_name("declarator") or node).child_by_field_name("name"))
    parameters, modifiers = node.child_by_field_name("parameters"), node.named_children[0]
    types = (one.child_by_field_name("type") or one for one in (parameters.named_children if parameters else ()))
    role = ", ".join(map(_squeezed, types)) if kind == "function" else ""
    if kind == "function" and modifiers.type == "modifiers" and _JAVA_TEST.search(_text(modifiers)):
        kind = "test"
    return _Item(name, kind, node.child_by_field_name("body"), role, has_members=kind == "class")


def _c(node: Node) -> _Item | None:
    if node.type == "preproc_include":
        return _Item(_squeezed(node), "import")
    if node.type in ("preproc_def", "preproc_function_def"):
        return _Item(_text(node.child_by_field_name("name")), "variable" if node.type == "preproc_def" else "function")
    if node.type in ("struct_specifier", "union_specifier", "enum_specifier"):
        name = _text(node.child_by_field_name("name"))
        return _Item(name, "class", node.child_by_field_name("body")) if name else None
    if node.type not in ("function_definition", "declaration", "type_definition"):
        return None
    name, is_function = _declared(node)
    if not name:
        return None
    if node.type == "function_definition":
        return _Item(name, "function", node.child_by_field_name("body"))
    if node.type == "type_definition":
        return _Item(name, "class")
    return _Item(name, "function", role=PROTOTYPE) if is_function else _Item(name, "variable")


def _declared(declaration: Node) -> tuple[str, bool]:
    """The name within `*name[2]` or `(*name)(int)`, and whether it is a function's."""
    around, node = declaration, declaration.child_by_field_name("declarator")
    while node and node.type not in _C_NAMES:
        around, node = node, node.child_by_field_name("declarator") or next(iter(node.named_children), None)
    return _text(node), around.type == "function_declarator"


def _end(node: Node) -> int:
    return node.end_point[0] + (node.end_point[1] > 0 or node.end_point[0] == node.start_point[0])


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _squeezed(node: Node | None) -> str:
    return " ".join(_text(node).split())[:_NAME_CHARACTERS]
