"""Copies the hooks beside a check, and switches them on through its environment, which any script passes on."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from anthill.contracts.guardians.checks import CheckRequest
from anthill_guardians.checks import cargo, go_json
from anthill_guardians.checks.tree import CheckTree, read_report

_SOURCES = Path(__file__).with_name("hooks")
_PYTHON_FILES = {"sitecustomize": "sitecustomize", "startup": "anthill_startup", "unittest_hook": "anthill_unittest"}
_SCRIPT = re.compile(r"(^|/)(package\.json|(GNU)?[Mm]akefile|[Jj]ustfile|[^/]*\.(sh|mk))$|^(scripts?|bin)/[^/.]*$")
_MAX_SCRIPTS = 200
# Meson, CTest and Automake set these for each of their tests. They report it, so a runner inside it is left alone.
_OUTER_RUNNERS = ("MESON_TEST_ITERATION", "MALLOC_PERTURB_", "CTEST_INTERACTIVE_DEBUG_MODE", "srcdir")
_COMPILED_TEST = re.compile(r"(?:^|[;&|(\n]) *(?:\w+=\S* +)*(?=(?:[\w./-]*/)?(?:go(?: +-C[ =]\S+)?|cargo) +test\b)")


def rewritten(command: str) -> str:
    """Covers what the command itself does to bypass the hooks: a program's full path, or a variable set anew."""
    command = _COMPILED_TEST.sub(r'\g<0>bash "$ANTHILL_HOOKS"/wrap.sh ', command)
    return re.sub(r"\bPYTHONPATH=([\w./:-]+)(?=\s)", r'PYTHONPATH=\1:"$PYTHONPATH"', command)


def install(tree: CheckTree, request: CheckRequest, paths: set[str], for_pytest: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables for the command. They include `for_pytest`, which any other runner withdraws too."""
    hooks = tree.root / "hooks"
    shutil.copytree(_SOURCES, hooks, ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    (python := hooks / "python").mkdir()
    for source, name in _PYTHON_FILES.items():
        shutil.copyfile(_SOURCES / f"{source}.py", python / f"{name}.py")
    node_option = f"--require {json.dumps(str(hooks / 'preload.cjs'), ensure_ascii=False)}"
    shims = f"{hooks}/bin:" if _write_shims(hooks, tree, request.command, paths) else ""

    before = {"PATH": os.defpath, **tree.variables, **for_pytest}
    variables = {**for_pytest, "ANTHILL_HOOKS": str(hooks), "PATH": shims + before["PATH"]}
    added = [("ANTHILL_HOOKS", str(hooks)), *([("PATH", shims)] if shims else [])]
    for name, text, separator in (("PYTHONPATH", str(python), ":"), ("NODE_OPTIONS", node_option, " ")):
        variables[name] = separator.join(filter(None, (text, before.get(name))))
        added += [(name, text + separator), (name, text)]
    own = ((name, value.replace(tree.variables.get(name, ""), "")) for name, value in for_pytest.items())
    pytests = [(name, text) for name, text in own if text]

    outer = [name for name in _OUTER_RUNNERS if name not in tree.variables]
    settings = {"root": str(tree.root), "shims": shims, "outer": outer, "hooks": added, "pytest": pytests}
    (hooks / "settings.json").write_text(json.dumps(settings))
    (python / "anthill_settings.py").write_text(f"SETTINGS = {settings!a}\n")
    files = {case_id.partition("::")[0] for case_id in request.only}
    (hooks / "files.json").write_text(json.dumps([str(tree.folder / file) for file in files] if files <= paths else []))
    arrays = {
        "root": [str(tree.root)],
        "outer": outer,
        "node_option": [node_option],
        "go_only": go_json.narrowing(request.only),
        "cargo_only": cargo.narrowing(request.only, tree, paths),
        "added": [word for addition in (*added, *pytests) for word in addition],
    }
    (hooks / "settings.sh").write_text("".join(f"{name}=({shlex.join(words)})\n" for name, words in arrays.items()))
    return variables


def _write_shims(hooks: Path, tree: CheckTree, command: str, paths: set[str]) -> bool:
    """Only those that are needed, since a build may note where it found a program."""
    scripts = sorted(filter(_SCRIPT.search, paths), key=lambda path: (path.count("/"), path))[:_MAX_SCRIPTS]
    text = b"\n".join([command.encode(errors="replace"), *(read_report(tree.folder / path, tree) for path in scripts)])
    needed = {
        "go": any(path.endswith("_test.go") for path in paths),
        "cargo": any(path.endswith("Cargo.toml") for path in paths),
        "node": b"NODE_OPTIONS=" in text,
        **dict.fromkeys(("python", "python3"), bool(re.search(rb"PYTHONPATH *:?=", text))),
    }
    search_path = tree.variables.get("PATH")
    programs = [program for program in needed if needed[program] and shutil.which(program, path=search_path)]
    (hooks / "bin").mkdir()
    for program in programs:
        (shim := hooks / "bin" / program).write_text(
            f'#!/bin/sh\nexec bash {shlex.quote(str(hooks / "wrap.sh"))} {program} "$@"\n'
        )
        shim.chmod(0o755)
    return bool(programs)
