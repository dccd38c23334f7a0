"""Parses a file into a list of definitions: the unit that we rank, show, replace and merge."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tree_sitter import Node

from anthill.source.languages import parse

Kind = Literal["function", "class", "variable", "import", "test", "statement"]

MAIN_GUARD = "__main__"
EXPORTS = ("module.exports", "export")
OVERLOAD = "overload"
_TYPES = ("interface_declaration", "type_alias_declaration")
_SIGNATURES = ("function_signature", "method_signature", "abstract_method_signature")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("function_definition", "function_declaration", "generator_function_declaration"), "function"),
    **dict.fromkeys(("method_definition", "method_declaration"), "function"),
    **dict.fromkeys(("class_definition", "class_declaration", "abstract_class_declaration"), "class"),
    **dict.fromkeys((*_TYPES, *_SIGNATURES, "enum_declaration"), "variable"),
    **dict.fromkeys(("field_definition", "public_field_definition"), "variable"),
}
_IMPORTS = {"import_statement", "import_from_statement", "future_import_statement", "import_declaration"}
_DECLARATIONS = {
    "lexical_declaration",
    "variable_declaration",
    "type_declaration",
    "var_declaration",
    "const_declaration",
}
_FUNCTION_VALUES = {"arrow_function", "function_expression"}
_ABOUT_THE_FILE = re.compile(r"^#!|coding[:=]|copyright|licen[cs]e|go:build|@flow|@ts-|eslint|noqa", re.IGNORECASE)


@dataclass(frozen=True)
class Definition:
    name: str
    """Qualified, as in `Parser.parse`. An import or a bare statement is named by its own text."""
    kind: Kind
    top: int
    """The line, from 0, of the comments that introduce it."""
    start: int
    end: int
    """The line after its last."""
    header: str
    """Its text up to the body, with a Python docstring."""
    members: tuple["Definition", ...] = ()
    body: int = 0
    """The line on which its body begins."""
    is_stub: bool = False
    """A function whose body is only a placeholder."""
    role: str = ""
    """What distinguishes it from others of its name: that it is a setter, say, or which overload."""
    also: tuple[str, ...] = ()
    """The other names that its lines declare, as in `const a = 1, b = 2`."""

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.role

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    def docstring(self, lines: list[str]) -> list[str]:
        is_there = self.header.endswith(('"', "'")) and self.body > self.start
        return lines[self.body : self.start + self.header.count("\n") + 1] if is_there else []

    def text(self, lines: list[str]) -> str:
        return "\n".join(lines[self.top : self.end])


def outline(language: str, text: str) -> list[Definition]:
    return _definitions(parse(language, text), "")


def flatten(definitions: list[Definition] | tuple[Definition, ...]) -> Iterator[Definition]:
    for definition in definitions:
        yield definition
        yield from flatten(definition.members)


def _definitions(parent: Node, prefix: str) -> list[Definition]:
    found: list[Definition] = []
    comments: tuple[int, int] | None = None
    for node in parent.named_children:
        start, end = node.start_point[0], node.end_point[0] + (node.end_point[1] > 0)
        if found and start < found[-1].end:  # it shares a line with the one before
            more = () if node.type == "comment" else (prefix + _identify(node)[0],)
            found[-1] = replace(found[-1], end=max(end, found[-1].end), also=found[-1].also + more)
        elif node.type in ("comment", "hash_bang_line", "decorator"):  # TypeScript keeps a method's decorators apart
            comments = (comments[0] if comments and comments[1] >= start else start, end)
            if not found and not prefix and _ABOUT_THE_FILE.search(_text(node)):
                comments = None
        else:
            inner = node.child_by_field_name("definition") or node.child_by_field_name("declaration") or node
            name, kind, body = _identify(inner)
            members = _definitions(body, f"{prefix}{name}.") if body and kind in ("class", "test") else []
            members = [member for member in members if kind == "class" or member.kind == "test"]
            top = comments[0] if comments and comments[1] >= start else start
            header, is_stub = _header(node, body), kind == "function" and _is_stub_body(body)
            role, also = _role(node, inner, name), tuple(prefix + other for other in _declared(inner)[1:])
            facts = (header, tuple(members), _row(body), is_stub, role, also)
            found.append(Definition(prefix + name, kind, top, start, end, *facts))
    return found


def _identify(node: Node) -> tuple[str, Kind, Node | None]:
    """A node's name and kind, and its body if it has one."""
    if node.type in _KINDS and (name := node.child_by_field_name("name") or node.child_by_field_name("property")):
        receiver = re.search(r"(\w+)(\[.*\])?\)$", _text(node.child_by_field_name("receiver")))
        return (
            (f"{receiver[1]}." if receiver else "") + _text(name),
            _KINDS[node.type],
            node.child_by_field_name("body"),
        )
    if node.type == "package_clause":
        return "package", "variable", None
    if node.type == "if_statement" and re.search(r"__name__|require\.main", _text(node.named_children[0])):
        return MAIN_GUARD, "variable", None
    if node.type == "export_statement":
        return "export", "variable", None
    first = node.named_children[0] if node.named_children and node.type != "assignment" else node
    if node.type in _DECLARATIONS or first.type in ("assignment", "assignment_expression"):
        name = first.child_by_field_name("name") or first.child_by_field_name("left") or first
        value = first.child_by_field_name("value") or first.child_by_field_name("right")
        if value and value.type in _FUNCTION_VALUES:
            return _text(name), "function", value.child_by_field_name("body")
        kind: Kind = "import" if _text(value).startswith("require(") else "variable"
        return next(iter(_declared(node)), _squeezed(name)), kind, None
    if node.type == "string" or (node.type == "expression_statement" and first.type == "string"):
        return "__doc__", "variable", None
    if test := re.match(r"""(?:test|it|describe|suite)(?:\.\w+)?\(\s*(['"`])(.*?)\1""", _text(node)):
        arguments = first.child_by_field_name("arguments")
        return test[2], "test", arguments.named_children[-1].child_by_field_name("body") if arguments else None
    return _squeezed(node), "import" if node.type in _IMPORTS else "statement", None


def _declared(node: Node) -> list[str]:
    if node.type not in _DECLARATIONS:
        return []
    parts = (one for part in node.named_children for one in (part, *part.named_children * part.type.endswith("_list")))
    return [_squeezed(name) for part in parts for name in part.children_by_field_name("name") if name.is_named]


def _role(node: Node, inner: Node, name: str) -> str:
    parameters = inner.child_by_field_name("parameters")
    if inner.type in _SIGNATURES:
        return f"{OVERLOAD} {_compact(parameters)}"
    if inner.type in _TYPES:
        return "type"
    if inner.type == "method_definition":
        return " ".join(child.type for child in inner.children if child.type in ("static", "set"))
    if inner.type == "export_statement":
        source = inner.child_by_field_name("source")
        return _text(source).strip("'\"") or "".join(word for word in _text(inner).split()[1:2] if word.isalpha())
    for decorator in (_compact(child) for child in node.children if child.type == "decorator"):
        if re.fullmatch(r"@(\w+\.)?overload", decorator):
            return f"{OVERLOAD} {_compact(parameters)}"
        if re.match(r"@[\w.]*(\.register|dispatch|multimethod)\b", decorator) and "singledispatch" not in decorator:
            types = (_compact(one.child_by_field_name("type")) for one in (parameters or inner).named_children)
            return decorator if "(" in decorator else " ".join([decorator, *filter(None, types)])
        if name == "_" or (decorator.startswith(f"@{name}.") and not decorator.endswith(".getter")):
            return decorator
    if name == "_":
        return _compact(node)
    assignment = node.named_children[0] if node.type == "expression_statement" else node
    value = assignment.child_by_field_name("right") if assignment.type == "assignment" else None
    reads_itself = name in _text(value) and re.match(rf"(?:[\w.]*[(\[{{]\s*\**)*{re.escape(name)}\b(?!=)", _text(value))
    return "again" if reads_itself else ""


def _header(node: Node, body: Node | None) -> str:
    if body is None:
        return ""
    stop = body.start_byte
    if body.named_children and body.type == "block" and _identify(body.named_children[0])[0] == "__doc__":
        stop = body.named_children[0].end_byte
    return (node.text or b"")[: stop - node.start_byte].decode().rstrip()


def _is_stub_body(body: Node | None) -> bool:
    if body is None or body.type not in ("block", "statement_block"):
        return False
    code = (child for child in body.named_children if child.type != "comment" and _identify(child)[0] != "__doc__")
    return all(_text(child) in ("...", "pass") for child in code)


def _row(node: Node | None) -> int:
    return node.start_point[0] if node else 0


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _compact(node: Node | None) -> str:
    return "".join(_text(node).split()).replace("'", '"').replace(",)", ")")


def _squeezed(node: Node) -> str:
    return " ".join(_text(node).split())
