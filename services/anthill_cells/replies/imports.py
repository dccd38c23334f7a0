"""Adds missing standard-library imports, since a reply that begins at a function's signature cannot add its own."""

import ast
import sys

from anthill.source.splice import splice


def with_imports(old: str, new: str) -> str:
    """`new`, importing each standard module that it starts to use, as in `re.sub`, and does not define."""
    missing = _unbound_modules(new) - _unbound_modules(old)
    return splice("python", new, "\n".join(f"import {name}" for name in sorted(missing)), []) if missing else new


def _unbound_modules(text: str) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # it may be for a newer Python than ours
        return set()
    used = {node.value.id for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)}
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    for field in ("name", "asname", "arg"):
        bound |= {str(getattr(node, field, "")).partition(".")[0] for node in nodes}
    return set() if "*" in bound else used.intersection(sys.stdlib_module_names) - bound
