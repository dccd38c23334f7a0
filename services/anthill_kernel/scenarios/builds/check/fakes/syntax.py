"""Reads functions and constants from the syntax trees of Python, JavaScript, TypeScript, Go and Rust alike."""

from collections.abc import Callable, Iterator
from functools import cached_property

from tree_sitter import Node

from anthill.source.compiled import COMMENTS

GRAMMARS = ("python", "javascript", "typescript", "tsx", "go", "rust")
FUNCTIONS = {
    *("function_definition", "lambda", "function_declaration", "function_expression", "arrow_function"),
    *("method_definition", "method_declaration", "func_literal", "function_item", "closure_expression"),
}
CALLS = ("call", "call_expression", "new_expression", "macro_invocation")
_BLOCKS = ("block", "statement_block", "statement_list")
_WRAPPERS = {
    *("parenthesized_expression", "expression_statement", "expression_list", "literal_element"),
    *("case_pattern", "match_pattern", "reference_expression", "as_expression"),
}
_RETURNS = ("return_statement", "return_expression")
_ASSIGNMENTS = ("assignment", "assignment_expression", "assignment_statement")
_BINDINGS = {
    *_ASSIGNMENTS,
    *("variable_declarator", "short_var_declaration", "var_spec", "let_declaration", "const_item", "static_item"),
    *("pair", "keyword_argument", "field_definition", "public_field_definition"),
}
_VARIABLES = ("identifier", "shorthand_property_identifier", "this", "self")
RECEIVERS = ("self", "cls", "this")


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, *names: str) -> Node | None:
    """The first of these that it has, since each grammar has its own names."""
    return next(filter(None, map(node.child_by_field_name, names)), None)


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type not in COMMENTS]


def walk(root: Node, enters: Callable[[Node], bool] = lambda _: True) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        if node is root or enters(node):
            stack += reversed(node.named_children)


def bare(node: Node) -> Node:
    """Without the brackets and other wrappers that do not change its value."""
    while node.type in _WRAPPERS and (inner := parts(node)) and (len(inner) == 1 or node.type == "as_expression"):
        node = inner[0]
    return node


def statements(node: Node) -> list[Node]:
    found = [node]
    while len(found) == 1 and found[0].type in _BLOCKS:
        found = parts(found[0])
    return found


def outcome(branch: list[Node]) -> Node | None:
    """What a branch returns, assigns or is, if it does nothing else."""
    steps = [bare(step) for node in branch for step in statements(node) if step.type != "break_statement"]
    if len(steps) == 2 and steps[0].type == "string":  # a docstring
        del steps[0]
    if len(steps) != 1:
        return None
    if steps[0].type in (*_RETURNS, *_ASSIGNMENTS):
        return next(map(bare, reversed(parts(steps[0]))), None)
    return steps[0]


def bound_name(value: Node) -> Node | None:
    """The name or key that a value is given."""
    while value.parent and value.parent.type in _WRAPPERS:
        value = value.parent
    if (binding := value.parent) and binding.type in _BINDINGS:
        name = field(binding, "left", "name", "key", "pattern", "property")
        return bare(name) if name and name != value else None
    return None


class Function:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.name = text(field(node, "name") or bound_name(node)).strip("'\"").rpartition(".")[2]
        self.body = field(node, "body") or node
        declared = field(node, "parameters", "parameter")
        names = [text(one) for one in walk(declared, _declares) if one.type in _VARIABLES] if declared else []
        self.parameters = [name for name in names if name not in RECEIVERS]
        self.is_method = node.type.startswith("method") or len(names) > len(self.parameters)

    @cached_property
    def nodes(self) -> list[Node]:
        """Less those of the functions in it."""
        return list(walk(self.body, lambda node: node.type not in FUNCTIONS))

    @cached_property
    def results(self) -> list[Node]:
        """Each value that it returns."""
        found = [value for node in self.nodes if node.type in _RETURNS for value in parts(node)]
        last = statements(self.body)[-1:]
        if self.body.type not in _BLOCKS or self.node.type in ("function_item", "closure_expression"):
            found += [node for node in last if bare(node).type not in _RETURNS]
        return [bare(node) for node in found]

    @cached_property
    def inputs(self) -> set[str]:
        """Its parameters, and variables that only repack them, as in `key = (a, b)`."""
        names = set(self.parameters)
        for node in self.nodes:
            if node.type in _BINDINGS and (value := field(node, "right", "value")) and self._repacks(value, names):
                names.add(text(bound_name(value)))
        return names

    def is_input(self, node: Node) -> bool:
        """Whether it is the function's arguments whole, and not a part or a property of them."""
        return self._repacks(node, self.inputs)

    def is_constant(self, node: Node) -> bool:
        for inner in walk(node):
            if inner.type in FUNCTIONS:
                return False
            if inner.type in _VARIABLES:
                name = text(inner)
                if name in self.parameters or name in RECEIVERS or not (name[:1].isupper() or _is_label(inner)):
                    return False
        return True

    def _repacks(self, node: Node, names: set[str]) -> bool:
        used = set[str]()
        for inner in walk(node):
            if inner.type in ("binary_operator", "binary_expression") and text(field(inner, "operator")) != "+":
                return False
            if inner.type in ("integer", "number", "int_literal", "integer_literal") and not _is_size(inner):
                return False
            if inner.type in (*_VARIABLES, "property_identifier", "field_identifier"):
                if (name := text(inner)) in ("len", "length", "size", "count", "type"):
                    return False
                if name in names or not (name[:1].isupper() or _is_label(inner)):
                    used.add(name)
        return bool(used) and used <= names


def _declares(node: Node) -> bool:
    """False for a parameter's type, whose names are no parameters."""
    return node.type not in ("type", "type_annotation")


def _is_size(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "array_type"


def _is_label(name: Node) -> bool:
    """Whether it names what is called, a keyword argument or a field, and so is no variable."""
    node = name
    while node.parent and node.parent.type in ("attribute", "member_expression", "selector_expression"):
        node = node.parent
    if node.parent and node.parent.type in ("field_expression", "scoped_identifier"):
        node = node.parent
    if (parent := node.parent) is None:
        return False
    if parent.type in (*CALLS, "keyword_argument"):
        return node == field(parent, "function", "constructor", "macro", "name")
    return text(name.next_sibling) == "!" or text(name) == "_"
