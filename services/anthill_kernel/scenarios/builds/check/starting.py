"""Decides whether a first check failed for a reason that no change to the project can mend.

It goes by what the check did: its exit code, the tests that it reported, the files that it opened, and the system's own
errors. What a tool printed only chooses the advice.
"""

import posixpath
import re
from collections.abc import Collection

from anthill.contracts.guardians.checks import WHOLE_CHECK, CheckResult
from anthill_kernel.scenarios.builds.check.guards.guard import is_configuration, is_runner_module
from anthill_kernel.scenarios.builds.check.guards.judges import check_files
from anthill_kernel.scenarios.builds.check.needs import (
    MISSING_MODULE,
    OFFLINE,
    excerpt,
    is_quoted,
    missing_dependency,
    missing_server,
)
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path

_NOT_RUNNABLE = (126, 127)  # the shell's codes for a program that it could not run or find
_PYTEST_RAN_NOTHING = (4, 5)
_LOADED_AT_THE_START = ("conftest.py", "__init__.py", "settings.py")
_DESCRIBES_THE_BUILD = re.compile(
    r"[.-]lock(\.\w+)?$|\.config\.\w+$|(^|/)(\.[^/]*|Cargo\.toml|go\.sum|pom\.xml|[^/]*\.gradle(\.kts)?|pnpm-[^/]*"
    r"|setup\.py|requirements[^/]*|mvnw|gradlew|gradle\.properties|[jt]sconfig[^/]*\.json|(uv|poetry)\.toml"
    r"|rust-toolchain[^/]*|vitest\.workspace\.\w+)$|(^|/)(\.mvn|\.cargo|\.yarn|gradle)/"
)
_IS_MISSING = re.compile(
    r"^.*(no such file|not found|can(not|'t| not) (open|find|read|stat|access)|could not find|no rule to make"
    r"|does not exist|missing).*",
    re.IGNORECASE | re.MULTILINE,
)
_MAKES_SUMMARY = re.compile(r"^g?make(\[\d+\])?: (\*\*\* \[.*\] Error (?P<code>\d+)|Leaving directory .*)$", re.M)
_BUILD_FILE_IS_WORK = re.compile(r"\b(cargo|cmake|meson|mvn|gradle)\b")  # ants may write theirs
_NO_NETWORK = "The sandbox has no network. Install what the check fetches beforehand, or with --setup."
_NO_TESTS = re.compile(r"no tests ran|Ran 0 tests|reported no test|matched no packages|No test(s| files) (were )?found")
_DOES_NOT_PARSE = re.compile(r"(?i)pars(e|ing)|syntax|invalid|malformed|expected|unclosed|unterminated|separator")
_PASSING_PER_EXCUSED = 10


def found_no_tests(result: CheckResult, command: str, codebase: Codebase) -> bool:
    if result.failing.keys() != {WHOLE_CHECK} or len(result.cases) > 1 or result.exit_code == 127:
        return False
    if not codebase.paths and re.search(r"pytest|go test|node --test", command):
        return "No module named pytest" not in result.output
    return result.exit_code in (0, 1, 5) and bool(_NO_TESTS.search(result.failing[WHOLE_CHECK].message))


def obstacle(
    result: CheckResult, codebase: Codebase, goal: str, command: str, excused: Collection[str] = ()
) -> str | None:
    """The check's own words and the likeliest fix, in one line. None if the failures are work."""
    if result.limit:
        return f"it passed the sandbox's {result.limit} limit before any change. Narrow it, or raise that limit."
    if need := unmet_need(result, codebase, goal, excused):
        return need
    if result.has_tests or not result.failing or _awaits_a_new_file(result, codebase, goal, command):
        return None
    offline = OFFLINE.search(said := "\n".join(case.message for case in result.failing.values()))
    if offline and not is_quoted(offline, result.opened or (), codebase, goal):
        return f"{excerpt(said)} {_NO_NETWORK}"
    if WHOLE_CHECK in result.failing and not _reached_the_project(result, codebase, command):
        is_work = _cannot_read_a_named_file(result, codebase, goal)
        return None if is_work else f"{excerpt(result.output)} {_likeliest_fix(result)}"
    return None


def unmet_need(result: CheckResult, codebase: Codebase, goal: str, excused: Collection[str]) -> str | None:
    """What a failing test lacks in the sandbox. A few `excused` tests may, in a suite that otherwise works there."""
    needs = (
        (case.id, missing_dependency(case, codebase, goal) or missing_server(case, codebase, goal))
        for case in result.failing.values()
    )
    unmet = ((test, need) for test, need in needs if need)
    allowed = len(result.passing) // _PASSING_PER_EXCUSED
    return next((need for count, (test, need) in enumerate(unmet) if count >= allowed or test not in excused), None)


def later_obstacle(result: CheckResult) -> str | None:
    """In `a && b`, a b that cannot start shows only once a passes."""
    if result.failing.keys() == {WHOLE_CHECK} and result.passing and result.exit_code == _NOT_RUNNABLE[1]:
        return f"{excerpt(result.output.rpartition(chr(10))[2])} {_likeliest_fix(result)}"
    return None


def _reached_the_project(result: CheckResult, codebase: Codebase, command: str) -> bool:
    if _lacks_a_program(result):
        return False
    if not any(map(is_code, codebase.paths)) and (_BUILD_FILE_IS_WORK.search(command) or "go.mod" in codebase.paths):
        return True  # a new project
    places = {frame.path for frame in result.failing[WHOLE_CHECK].frames}
    if result.opened is None or not result.output or any(map(_is_the_projects, places)):
        return True  # a tool that cannot start says why, so silence is a verdict, as from `test -f` or `grep -q`
    if result.runners:
        return _was_ended_by_a_test(result)
    scripts = _scripts(result, codebase, command)
    own = (path for path in result.opened if _is_the_projects(path) or (path in command and not is_configuration(path)))
    lines = (re.findall(r"[^\W\d]{3,}", line) for line in reversed(_MAKES_SUMMARY.sub("", result.output).split("\n")))
    last_words = next(filter(None, lines), [])
    if not last_words or sum(word in scripts for word in last_words) > len(last_words) * 2 / 3:
        return True  # the script's own verdict
    the_checks = check_files(command, {path: file.text for path, file in codebase.surveyed.items()})
    return any(not (path in the_checks and _is_shell(path, codebase)) for path in own)


def _cannot_read_a_named_file(result: CheckResult, codebase: Codebase, goal: str) -> bool:
    """Whether the tool stopped at a broken manifest that the goal names, and so is meant to be fixed."""
    words = {word.rstrip(".").lower() for word in re.findall(r"[\w.-]+", goal)}
    named = {name for path in codebase.paths if (name := posixpath.basename(path)).lower() in words}
    is_blamed = any(name in result.output for name in named if not _is_the_projects(name))
    return is_blamed and not _lacks_a_program(result) and bool(_DOES_NOT_PARSE.search(result.output))


def _lacks_a_program(result: CheckResult) -> bool:
    codes = {result.exit_code, *(int(found["code"] or 0) for found in _MAKES_SUMMARY.finditer(result.output))}
    return not codes.isdisjoint(_NOT_RUNNABLE)


def _was_ended_by_a_test(result: CheckResult) -> bool:
    """Or else the runner found nothing to run. The others report such a test, or open files that they do not run."""
    may_have = set(result.runners) <= {"pytest", "mocha"} and result.exit_code not in _PYTEST_RAN_NOTHING
    tests = (path for path in result.opened or () if is_test_path(path) and not path.endswith(_LOADED_AT_THE_START))
    return may_have and "deselected" not in result.output and any(map(is_code, tests))


def _is_the_projects(path: str) -> bool:
    """Its code, tests or data, as against what a tool reads in order to start."""
    return path.endswith("conftest.py") or not (is_configuration(path) or _DESCRIBES_THE_BUILD.search(path))


def _is_shell(path: str, codebase: Codebase) -> bool:
    file = codebase.surveyed.get(path)
    return path.endswith((".sh", ".bash")) or bool(file and re.match(r"#!.*sh\b", file.text))


def _scripts(result: CheckResult, codebase: Codebase, command: str) -> str:
    """The command, and the recipes and shell scripts that it ran."""
    opened = (codebase.surveyed[path] for path in result.opened or () if path in codebase.surveyed)
    ran = (file for file in opened if _is_shell(file.path, codebase) or file.path.lower().endswith("makefile"))
    return "\n".join([command, *(file.text for file in ran)])


def _awaits_a_new_file(result: CheckResult, codebase: Codebase, goal: str, command: str) -> bool:
    """Whether it names a file or module that is not there, and that the colony is meant to write."""
    scripts = _scripts(result, codebase, command)
    present = set(map(posixpath.basename, codebase.paths))
    modules = {f"{found[1]}.py" for found in MISSING_MODULE.finditer(result.output) if found[1]}
    missed = "\n".join(line[0] for line in _IS_MISSING.finditer(result.output))
    files = set(re.findall(r"[\w-]+\.[A-Za-z]\w{0,7}\b", missed)).intersection(re.split(r"[^\w.-]+", scripts))
    if not codebase.paths and re.search(r"No such file|Cannot find module", result.output):
        return True
    for name in (modules | files) - present:
        stem = name.partition(".")[0]
        is_asked_for = not codebase.paths or re.search(rf"\b{re.escape(stem)}\b", goal, re.IGNORECASE)
        may_write = not (is_test_path(name) or is_runner_module(stem)) and _is_the_projects(name)
        is_data = not (is_code(name) or name.endswith((".ini", ".cfg", ".toml")))
        if may_write and (is_asked_for or is_data or name in scripts.removeprefix(command)):
            return True
    return False


def _likeliest_fix(result: CheckResult) -> str:
    if _lacks_a_program(result):
        return "Put the program on PATH, or install it with --setup."
    if MISSING_MODULE.search(result.output):
        return "Activate the project's environment, install it with --setup, or correct --check."
    if re.search(r"EROFS|EACCES|EPERM|read-only file system|permission denied|not permitted", result.output, re.I):
        return "It may write only its copy of the project, $HOME and $TMPDIR. `anthill diag` says what else is denied."
    return "Correct --check. If it works for you, `anthill check` shows what differs in the sandbox."
