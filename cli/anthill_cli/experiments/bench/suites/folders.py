"""Reads tasks that are folders: a user's own, and Exercism's Python exercises."""

import ast
import json
import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from anthill.base.config_files import Entry, read_config
from anthill.base.wire import Wire
from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES
from anthill.contracts.kernel.colonies import Text
from anthill.contracts.kernel.exams import ExamRequest
from anthill.selection.rule import Rule, is_generated
from anthill.selection.wire import Included
from anthill_cli.experiments.bench.suites.task import EXAM_SECONDS, Task, python_task
from anthill_cli.terminal import say

MAX_TASK_BYTES = 16 * 2**20
MAX_TASK_FILES = 2000
OWN, EXERCISM = "task.yaml", ".meta/config.json"
_SHOW_EVERY = 3


class _Description(Entry):
    goal: Text
    check: Text
    setup: Text | None = None
    include: Included = []
    hidden_check: Text | None = None
    hidden_timeout: float = Field(EXAM_SECONDS, gt=0, allow_inf_nan=False)


class _Parts(Wire):
    solution: list[str] = Field(min_length=1)
    test: list[str] = Field(min_length=1)
    editor: list[str] = []


class _Exercise(Wire):
    files: _Parts


def own_task(folder: Path) -> Task:
    described = read_config(folder / OWN, _Description, "the suite")
    project, hidden = _files(folder / "project", described.include), _files(folder / "hidden", described.include)
    return Task(
        name=folder.name,
        goal=described.goal,
        check=described.check,
        setup=described.setup,
        files={name: path.read_bytes() for name, path in project.items()},
        executable=[name for name, path in project.items() if path.stat().st_mode & 0o100],
        exam=ExamRequest(
            check=described.hidden_check or described.check,
            files={name: _text(path) for name, path in hidden.items()},
            timeout=described.hidden_timeout,
        ),
        folder=folder / "project",
        include=described.include,
    )


def exercism_task(folder: Path) -> Task:
    parts, there = _Exercise.model_validate(json.loads(_text(folder / EXERCISM))).files, _files(folder)
    if not all(name.endswith(".py") for name in parts.solution):
        raise ValueError(f"only Python exercises can be read. Give others a {OWN}")
    if missing := [name for name in (*parts.solution, *parts.test, *parts.editor) if name not in there]:
        raise ValueError(f"{missing[0]}, which {EXERCISM} names, is not in the exercise")
    pages = [there.get(f".docs/{name}.md") for name in ("introduction", "instructions", "instructions.append")]
    # Tests may need files that the configuration does not list. The answer is under .meta and .approaches.
    given = {name: _text(path) for name, path in there.items() if not name.startswith(".")}
    return python_task(
        folder.name,
        "\n".join(_text(page) for page in pages if page),
        given | {name: _some_tests(given[name]) for name in parts.test if name.endswith(".py")},
        {name: given[name] for name in parts.test},
    )


def _some_tests(source: str) -> str:
    module = ast.parse(source)
    for scope in [node for node in (module, *module.body) if isinstance(node, ast.Module | ast.ClassDef)]:
        tests = [node for node in scope.body if isinstance(node, ast.FunctionDef) and node.name.startswith("test")]
        scope.body = [node for node in scope.body if node not in tests or node in tests[::_SHOW_EVERY]]
    return ast.unparse(module) + "\n"


def _files(root: Path, include: Sequence[str] = ()) -> dict[str, Path]:
    rule = Rule(include)
    found: dict[str, Path] = {}
    size = 0
    for folder, subfolders, names in os.walk(root):
        place = Path(folder).relative_to(root)
        subfolders[:] = sorted(name for name in subfolders if not is_generated(f"{place / name}/"))
        for name in sorted({*names, *subfolders}):
            path, inside = Path(folder, name), (place / name).as_posix()
            if name not in subfolders and not rule.takes_name(inside):
                continue
            if path.is_symlink():
                raise ValueError(f"{path} is a link. Put a copy in its place")
            if path.is_file():
                found[inside] = path
                size += path.stat().st_size
            if size > MAX_TASK_BYTES or len(found) > MAX_TASK_FILES:
                raise ValueError(f"{root} is over the limit of {MAX_TASK_BYTES >> 20} MiB or {MAX_TASK_FILES:,} files")
    found = {name: path for name, path in found.items() if rule.takes_content(name, path.read_bytes())}
    for one in rule.left_out:
        say(f"Left out of {root}: {one}. `include` in {OWN} takes it.", "yellow")
    if not found:
        raise ValueError(f"it has no files in {root.name}/")
    return found


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8") from None
