"""Runs the first check: finds which tests fail, which must keep passing, and whether the check can run at all."""

import re
import sys
from difflib import get_close_matches
from pathlib import PurePosixPath

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.checks import WHOLE_CHECK, CheckResult
from anthill.events.build import FirstCheckRan
from anthill_kernel.scenarios.builds.check.languages import choose_kit
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.paths import is_test_path

_NO_RUNNER = re.compile(
    r"^\S*python[\d.]*: No module named .*|^\S*sh: (-c: )?line \d+: (syntax error|unexpected).*", re.M
)
_NO_TARGET = re.compile(
    r"^ERROR: (file or directory not found|usage).*|.*error: unrecognized arguments.*|.*can't open file.*"
    r"|Could not find '.*"
    r"|.*Missing script.*|npm .*package\.json.*|^\W*\d+ deselected in.*"
    r"|make: \*\*\* No (rule|targets).*|.*sh: .*(cannot open|[Cc]an't open|cd: .*No such).*"
    r"|go: (cannot find main module|go\.mod).*|.*does not contain main module.*"
    r"|Error: Cannot find module '(?=(?s:.*)requireStack: \[\]).*",
    re.MULTILINE,
)
_NO_TESTS = re.compile(r"no tests ran|Ran 0 tests|reported no test|matched no packages")
_MISSING_MODULE = re.compile(r"No module named '(\w+)'|Cannot find (?:module|package) '(@?\w[\w/-]*)'")


async def measure(project: Project, commit: str, goal: str, check: str | None) -> FirstCheckRan:
    codebase = await project.codebase(commit)
    kit = choose_kit(goal, check, codebase)
    commands = [check] if check else [kit.run_all] if any(map(is_test_path, codebase.paths)) else []
    result = CheckResult(exit_code=0, seconds=0, output="", cases=[])
    if commands:
        result = await project.check(commit, commands=commands)
        if _has_no_tests(result, commands[0], codebase):
            result = result.model_copy(update={"cases": []})
            commands = [check] if check else []
        elif cause := _cannot_run(result, codebase, goal):
            raise AnthillError(f"The check `{commands[0][:100]}` cannot run: {cause}", "CHECK_CANNOT_RUN")
    return FirstCheckRan(
        commands=commands,
        score=await project.score(result),
        seconds=max(result.seconds, kit.first_run_seconds * (not result.cases)),
        tests_first=check is None or not result.failing,
    )


def require_programs(result: CheckResult) -> None:
    """Raises if a program is missing. In `a && b`, a missing b shows only once a passes."""
    if result.exit_code == 127 and result.failing.keys() == {WHOLE_CHECK} and result.passing:
        raise AnthillError(f"The rest of the check cannot run: {_missing_program(result)}", "CHECK_CANNOT_RUN")


def _missing_program(result: CheckResult) -> str:
    last_line = result.output.rpartition("\n")[2]
    return f"{last_line}. Put the program on PATH, or install it with --setup."


def _has_no_tests(result: CheckResult, command: str, codebase: Codebase) -> bool:
    if result.failing.keys() != {WHOLE_CHECK} or len(result.cases) > 1 or result.exit_code == 127:
        return False
    if not codebase.paths and re.search(r"pytest|go test|node --test", command):
        return not _NO_RUNNER.search(result.output)
    return result.exit_code in (0, 1, 5) and bool(_NO_TESTS.search(result.failing[WHOLE_CHECK].message))


def _cannot_run(result: CheckResult, codebase: Codebase, goal: str) -> str | None:
    if result.limit:
        return f"it passed the sandbox's {result.limit} limit before any change. Narrow it, or raise that limit."
    if result.failing.keys() == {WHOLE_CHECK} and not result.passing:
        # In a new project, a script that does not exist yet is what the colony must write.
        missing_script = re.search(r"No such file|No module named (?!pytest)|Cannot find module", result.output)
        to_be_written = not codebase.paths and missing_script
        if result.exit_code in (126, 127) and not to_be_written:
            return _missing_program(result)
        if (found := _NO_RUNNER.search(result.output)) and not to_be_written:
            return (
                f"{found[0].strip()}. Activate the project's environment, install it with --setup, or correct --check."
            )
        if not to_be_written and (found := _NO_TARGET.search(result.output)):
            return f"{found[0].strip()}. Correct --check."
    for case in result.failing.values():
        missing = _MISSING_MODULE.search(case.message)
        name = missing and (missing[1] or missing[2])
        from_program = any(not is_test_path(frame.path) for frame in case.frames[-1:])
        if name and _is_dependency(name, codebase, goal, from_program):
            return f"`{name}` is not installed. Activate the project's environment, or install it with --setup."
    return None


def _is_dependency(name: str, codebase: Codebase, goal: str, from_program: bool) -> bool:
    """Whether a missing module is a dependency, and not one that the colony is meant to write."""
    if any(name in re.split(r"[/.]", path) for path in codebase.paths) or re.search(rf"\b{re.escape(name)}\b", goal):
        return False
    manifests = [
        file.text
        for path, file in codebase.files.items()
        if re.search(r"requirements|pyproject|setup\.|package\.json", path)
    ]
    listed = rf"(^|[\"'])(py(thon-)?)?{re.escape(name).replace('_', '[_-]')}\b"
    own_name = rf"name\W+{re.escape(name)}\b"
    if any(re.search(listed, text, re.I | re.M) and not re.search(own_name, text) for text in manifests):
        return True
    modules = [*sys.stdlib_module_names, *(PurePosixPath(path).stem for path in codebase.files)]
    is_a_typo = any(sorted(name) == sorted(module) for module in modules) or get_close_matches(
        name, modules, cutoff=0.85
    )
    return from_program and not is_a_typo
