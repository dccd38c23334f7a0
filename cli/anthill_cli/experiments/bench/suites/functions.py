"""Reads MBPP and HumanEval: one function to write, with only its first assert shown. No code is executed here."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable
from textwrap import indent

from pydantic import AliasChoices, Field

from anthill.base.wire import Wire
from anthill_cli.experiments.bench.suites.task import Task, python_task

_STUB = "    raise NotImplementedError\n"


class Mbpp(Wire):
    task_id: int | str
    prompt: str = Field(validation_alias=AliasChoices("prompt", "text"))
    code: str = ""
    """Read only to tell which of the names in the asserts are to be written."""
    test_imports: list[str] = []
    test_setup_code: str = ""
    test_list: list[str] = Field(min_length=1)

    def task(self) -> Task:
        setup = ast.parse(self.test_setup_code).body
        tests = [setup + ast.parse(test.strip()).body for test in self.test_list]
        nodes = [node for test in tests for statement in test for node in ast.walk(statement)]
        kinds = {name: kind for kind, name in re.findall(r"^(def|class)\s+(\w+)", self.code, re.MULTILINE)}
        stubs: dict[str, str] = {}
        for call in nodes:
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
                name = call.func.id
                if name in kinds if kinds else not hasattr(builtins, name):
                    stubs.setdefault(name, _stub(name, call, is_class=kinds.get(name) == "class"))
        if not stubs:
            raise ValueError("its asserts call no function that is to be written")
        owners = {n.value.id for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.value, ast.Name)}
        modules = [f"import {name}" for name in sorted(owners & sys.stdlib_module_names)]
        imports = dict.fromkeys([*self.test_imports, *modules])
        return python_task(
            str(self.task_id),
            self.prompt,
            {"solution.py": "\n\n".join(stubs.values()), "test_solution.py": _module(imports, stubs, tests[:1])},
            {"test_hidden.py": _module(imports, stubs, tests[1:] or tests)},
        )


class HumanEval(Wire):
    task_id: int | str
    prompt: str
    entry_point: str = Field(pattern=r"^\w+$")
    test: str

    def task(self) -> Task:
        source = self.prompt.strip("\r\n").rstrip() + "\n" + _STUB
        defined = [node.name for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
        module = ast.parse(self.test).body
        check = next((node for node in module if isinstance(node, ast.FunctionDef) and node.name == "check"), None)
        if check is None or len(check.args.args) != 1 or self.entry_point not in defined:
            raise ValueError("its test must define check(candidate), and its prompt the entry_point")
        for node in ast.walk(check):
            if isinstance(node, ast.Name) and node.id == check.args.args[0].arg:
                node.id = self.entry_point
        shown = _up_to_first_assert(check.body, self.entry_point)
        around = [ast.unparse(node) for node in module if node is not check and "METADATA" not in _names([node])]

        def tests(body: list[ast.stmt]) -> str:
            return _module(around, [name for name in defined if name in _names([*module, *body])], [body])

        return python_task(
            str(self.task_id),
            f"Write {self.entry_point}, as its docstring describes.",
            {"solution.py": source, "test_solution.py": tests(shown)},
            {"test_hidden.py": tests(check.body)},
        )


def _stub(name: str, call: ast.Call, *, is_class: bool) -> str:
    """The parameters are counted in the call. The reference's names for them would be a hint."""
    parameters = [f"arg{number + 1}" for number in range(len(call.args))] + [word.arg or "" for word in call.keywords]
    if is_class:
        return f"class {name}:\n" + indent(f"def __init__({', '.join(['self', *parameters])}):\n{_STUB}", "    ")
    return f"def {name}({', '.join(parameters)}):\n{_STUB}"


def _up_to_first_assert(body: list[ast.stmt], function: str) -> list[ast.stmt]:
    shown: list[ast.stmt] = []
    for statement in body:
        if isinstance(statement, ast.Assert) and not _names([statement]):  # `assert True`
            continue
        shown.append(statement)
        if function in _names(shown) and any(isinstance(node, ast.Assert) for node in ast.walk(statement)):
            return shown
    raise ValueError("its test has no assert about the candidate")


def _names(statements: list[ast.stmt]) -> set[str]:
    return {node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _module(preamble: Iterable[str], names: Iterable[str], tests: list[list[ast.stmt]]) -> str:
    head = [*preamble, f"from solution import {', '.join(names)}"]
    head += [f"{name}.__test__ = False" for name in names if name.startswith("test")]  # or pytest would call it
    # As trees, not text: indenting the text would change a string that spans lines.
    functions = [ast.parse(f"def test_{number}(): ...") for number in range(1, len(tests) + 1)]
    for function, body in zip(functions, tests, strict=True):
        vars(function.body[0])["body"] = body
    return "\n\n\n".join(["\n".join(head), *map(ast.unparse, functions)]) + "\n"
