"""Plants a one-line bug in a copy of a Python project.

python -m benchmarks.plant PROJECT COPY SEED
"""

import ast
import random
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from anthill_kernel.scenarios.builds.check.guards.guard import is_configuration
from anthill_kernel.scenarios.builds.locate.paths import is_test_path

_SWAPS = {
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Lt: ("<", "<="),
    ast.LtE: ("<=", "<"),
    ast.Gt: (">", ">="),
    ast.GtE: (">=", ">"),
    ast.Is: (" is ", " is not "),
    ast.IsNot: (" is not ", " is "),
    ast.In: (" in ", " not in "),
    ast.NotIn: (" not in ", " in "),
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "+"),
    ast.And: (" and ", " or "),
    ast.Or: (" or ", " and "),
    ast.Not: ("not ", ""),
}


@dataclass(frozen=True)
class Bug:
    path: str
    line: int
    was: str
    now: str
    function: str
    source: str
    """The function's body after its docstring, with the bug in it."""


def plant(project: Path, copy: Path, seed: int) -> Bug:
    """Any line of any function is as likely as another. Whether a test notices is not known yet."""
    shutil.copytree(project, copy, ignore=shutil.ignore_patterns("__pycache__", ".git"))
    bug = random.Random(seed).choice([bug for path in program_files(copy) for bug in _possible(copy, path)])
    lines = (copy / bug.path).read_text().split("\n")
    lines[bug.line - 1] = bug.now
    (copy / bug.path).write_text("\n".join(lines))
    return bug


def program_files(project: Path) -> list[str]:
    paths = (str(file.relative_to(project)) for file in sorted(project.rglob("*.py")))
    in_a_package = (path for path in paths if (project / path).with_name("__init__.py").exists())
    return [path for path in in_a_package if not is_test_path(path) and not is_configuration(path)]


def _possible(project: Path, path: str) -> Iterator[Bug]:
    text = (project / path).read_text()
    lines, top = text.split("\n"), ast.parse(text).body
    members = [member for node in top if isinstance(node, ast.ClassDef) for member in node.body]
    for function in (node for node in [*top, *members] if isinstance(node, ast.FunctionDef)):
        first = function.body[min(ast.get_docstring(function) is not None, len(function.body) - 1)].lineno
        for node in (node for statement in function.body for node in ast.walk(statement)):
            swap = _swap(node)
            if swap and node.lineno == node.end_lineno and (was := lines[node.lineno - 1]).isascii():
                start, end = node.col_offset, node.end_col_offset
                now = was[:start] + was[start:end].replace(*swap, 1) + was[end:]
                body = [*lines[first - 1 : node.lineno - 1], now, *lines[node.lineno : function.end_lineno]]
                if now != was:
                    yield Bug(path, node.lineno, was, now, function.name, "\n".join(body))


def _swap(node: ast.AST) -> tuple[str, str] | None:
    if isinstance(node, ast.Constant) and type(node.value) in (int, bool):
        return str(node.value), str(not node.value if isinstance(node.value, bool) else node.value + 1)
    operator = node.ops[0] if isinstance(node, ast.Compare) else getattr(node, "op", None)
    return _SWAPS.get(type(operator))


if __name__ == "__main__":
    planted = plant(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
    print(f"{planted.path}:{planted.line} in {planted.function}\n-{planted.was}\n+{planted.now}")
