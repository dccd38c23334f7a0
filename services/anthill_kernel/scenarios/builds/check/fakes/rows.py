"""Finds where a function gives fixed answers to fixed arguments: in its branches, and in tables that it looks up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from anthill_kernel.scenarios.builds.check.fakes.syntax import (
    CALLS,
    Function,
    bare,
    bound_name,
    field,
    outcome,
    parts,
    text,
    walk,
)
from anthill_kernel.scenarios.builds.check.fakes.values import Values, values_in

_OPERATIONS = ("boolean_operator", "comparison_operator", "binary_expression")
_SEQUENCES = ("tuple", "list", "set", "array", "array_expression")
_SWITCHES = ("match_statement", "switch_statement", "expression_switch_statement", "match_expression")
_CASES = ("case_clause", "switch_case", "expression_case", "match_arm")
_LOOKUPS = ("subscript", "subscript_expression", "index_expression")
_EQUALS = re.compile(r"\b(DeepEqual|Equal|isDeepStrictEqual|isEqual)$")
_TESTS_FOR_A_KEY = re.compile(r"(has|hasOwn|hasOwnProperty|contains_key)$")


class Row(NamedTuple):
    key: Values
    answer: Values
    subject: str
    """What is compared with the key, as it is written."""


class Table(NamedTuple):
    rows: list[Row]
    has_rule: bool
    """Whether the function also works answers out."""


_Condition = tuple[Values, str]


def tables(function: Function, file: Node) -> Iterator[Table]:
    """Its branches, which count as one table, and then each mapping that it looks its arguments up in."""
    lookups = {node: found for node in function.nodes if (found := _lookup(function, node))}
    returned = [value for value in function.results if not _returned_test(function, value)]
    has_rule = not all(_is_fixed(function, value) or lookups.keys() & set(walk(value)) for value in returned)
    has_rule |= any(node.type.startswith(("for_", "while_", "loop_")) for node in function.nodes)
    if rows := [row for node in function.nodes for row in _branches(function, node)]:
        yield Table(rows, has_rule)
    if rows := [row for value in function.results for row in _returned_test(function, value)]:
        yield Table(rows, has_rule)
    for source, key in {text(found[0]): found for found in lookups.values()}.values():
        mapping = _definition(function, source, file) if _is_name(source) else source
        if mapping and (rows := _entries(function, mapping, text(key))):
            yield Table(rows, has_rule)


def _is_fixed(function: Function, value: Node) -> bool:
    """Whether it is a constant, or only chooses among constants."""

    def is_choice(node: Node) -> bool:
        return node.type in (*_SWITCHES, "if_expression", "conditional_expression", "ternary_expression")

    if not is_choice(value):
        return function.is_constant(value)
    return not any(node.type in (*CALLS, "binary_operator") and not function.is_constant(node) for node in walk(value))


def _branches(function: Function, node: Node) -> Iterator[Row]:
    if node.type == "conditional_expression" and len(found := parts(node)) == 3:
        yield from _rows(function, _conditions(function, found[1]), bare(found[0]))
    elif (condition := field(node, "condition")) and (branch := field(node, "consequence")):
        yield from _rows(function, _conditions(function, condition), outcome([branch]))
    elif node.type in _SWITCHES:
        waiting: list[_Condition] = []
        for case in (case for case in parts(field(node, "body") or node) if case.type in _CASES):
            labels = [part for part in parts(case) if part.type == "case_pattern"] or parts(case)[:1]
            waiting += _case(function, node, labels)
            if branch_steps := parts(case)[len(labels) :]:  # or it falls through to the next
                yield from _rows(function, waiting, outcome(branch_steps))
                waiting = []


def _case(function: Function, switch: Node, labels: list[Node]) -> list[_Condition]:
    subjects = switch.children_by_field_name("subject") or switch.children_by_field_name("value")
    if len(labels) > 1:
        keys = [labels]
    else:
        choices = [one for label in labels for one in _split(label, ("union_pattern", "or_pattern", "expression_list"))]
        if not subjects or text(bare(subjects[0])) == "true":
            return [condition for choice in choices for condition in _conditions(function, choice)]
        keys = [[choice] for choice in choices]
    if not all(map(function.is_input, subjects)):
        return []
    subject = " ".join(map(text, subjects))
    # A grammar may leave a pattern's minus sign out of its node.
    spelt = (" ".join("-" * (text(one.prev_sibling) == "-") + text(one) for one in key) for key in keys)
    return [(values_in(key), subject) for key in spelt if not re.search(r"\.\.|\bif\b", key)]


def _split(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    def is_list(one: Node) -> bool:
        return one.type in kinds or (bare(one) != one and bare(one).type in kinds)

    return [one for one in walk(node, is_list) if not is_list(one)] if is_list(node) else [node]


def _returned_test(function: Function, value: Node) -> list[Row]:
    """As in `return n in (7, 13)`."""
    return [Row(key, values_in("true"), subject) for key, subject in _conditions(function, value)]


def _rows(function: Function, conditions: list[_Condition], answer: Node | None) -> Iterator[Row]:
    if conditions and answer and function.is_constant(answer):
        values = values_in(text(answer))
        yield from (Row(key, values, subject) for key, subject in conditions)


def _conditions(function: Function, condition: Node) -> list[_Condition]:
    """Each set of arguments for which it holds, if it does nothing but compare them with constants."""
    found: list[_Condition] = []
    for choice in _operands(condition, ("or", "||")):
        tests = [_comparison(function, test) for test in _operands(choice, ("and", "&&"))]
        if len(tests) == 1:
            found += tests[0]
        elif all(len(test) == 1 for test in tests):
            key = tuple(value for test in tests for value in test[0][0])
            found.append((key, " ".join(test[0][1] for test in tests)))
    return found


def _operands(node: Node, operators: tuple[str, ...]) -> list[Node]:
    found, stack = [], [node]
    while stack:
        if _operator(node := bare(stack.pop())) in operators:
            stack += reversed(parts(node))
        else:
            found.append(node)
    return found


def _operator(node: Node) -> str:
    return text(field(node, "operator", "operators")) if node.type in _OPERATIONS and len(parts(node)) == 2 else ""


def _comparison(function: Function, test: Node) -> list[_Condition]:
    pairs: list[list[Node]] = []
    if (operator := _operator(test)) in ("==", "==="):
        pairs = [parts(test), parts(test)[::-1]]
    elif operator == "in" and (keys := bare(parts(test)[1])).type in _SEQUENCES:
        pairs = [[parts(test)[0], key] for key in parts(keys)]
    elif test.type in CALLS and (callee := field(test, "function")) and (given := field(test, "arguments")):
        owner = field(callee, "object", "value")
        if _EQUALS.search(text(callee)) and len(parts(given)) == 2:
            pairs = [parts(given), parts(given)[::-1]]
        elif owner and owner.type in _SEQUENCES and text(callee).endswith((".includes", ".contains")):
            pairs = [[subject, key] for subject in parts(given)[:1] for key in parts(owner)]
    return [
        (values_in(text(key)), text(subject))
        for subject, key in pairs
        if function.is_constant(key) and function.is_input(subject)
    ]


def _lookup(function: Function, node: Node) -> tuple[Node, Node] | None:
    """The mapping and the key, if it looks the function's arguments up."""
    source = key = None
    if node.type in _LOOKUPS and len(found := parts(node)) > 1:
        source, key = found[:2]
    elif node.type in CALLS and (callee := field(node, "function")) and text(callee).endswith(".get"):
        source, key = parts(callee)[0], next(iter(parts(field(node, "arguments") or node)), None)
    return (bare(source), key) if source and key and function.is_input(key) else None


def _is_name(node: Node) -> bool:
    return node.type in ("identifier", "attribute", "member_expression")


def _definition(function: Function, source: Node, file: Node) -> Node | None:
    """A mapping's literal, unless the code also walks it or looks other things up in it: then it serves a rule."""
    name, literal = text(source).rpartition(".")[2].encode(), None
    is_local = any(bound_name(node) and text(bound_name(node)) == text(source) for node in function.nodes)
    for use in walk(function.node if is_local else file, lambda node: name in (node.text or b"")):
        if use.child_count or use.text != name:
            continue
        if use.parent and _is_name(use.parent) and use.next_sibling is None:
            use = use.parent
        parent = use.parent
        if parent and parent.type == "expression_list":
            parent = parent.parent
        if parent and (value := field(parent, "right", "value")) and bound_name(value) == use:
            literal = bare(value)
        elif not (parent and _is_read(function, parent)):
            return None
    return literal


def _is_read(function: Function, use: Node) -> bool:
    if _operator(use) in ("in", "not in") or _TESTS_FOR_A_KEY.search(text(use)) or use.type == "export_specifier":
        return True
    return bool(_lookup(function, use) or (use.parent and _lookup(function, use.parent)))


def _entries(function: Function, mapping: Node, subject: str) -> list[Row]:
    if mapping.type in CALLS and len(given := parts(field(mapping, "arguments") or mapping)) == 1:
        mapping = bare(given[0])  # as in `new Map([[1, 2]])`
    elif mapping.type in _SEQUENCES:
        return []
    rows = []
    for entry in parts(field(mapping, "body") or mapping):
        if entry.type in ("pair", "keyed_element", "tuple", "array", "tuple_expression") and len(parts(entry)) == 2:
            key, answer = parts(entry)
            values = (text(key),) if key.type == "property_identifier" else values_in(text(key))
            if not function.is_constant(answer):  # a table of handlers, say
                return []
            rows.append(Row(values, values_in(text(answer)), subject))
    return rows
