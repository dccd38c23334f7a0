"""Chooses the check of a colony that was given none: the first of the project's own that runs tests in the sandbox."""

import asyncio
from collections.abc import Sequence

from anthill.base.errors import AnthillError
from anthill.base.passwords import hide_passwords
from anthill.base.text import clipped
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.events.build import CheckFound
from anthill_kernel.scenarios.builds.check.finding.candidates import MAX_FOUND, Found, find_checks
from anthill_kernel.scenarios.builds.check.finding.folder import Folder
from anthill_kernel.scenarios.builds.check.finding.linters import linter_checks
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.starting import found_no_tests, obstacle
from anthill_kernel.scenarios.builds.goal.reading import asks_for_the_check
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path

_NO_TESTS = "it ran no test."


async def choose_check(project: Project, commit: str, goal: str) -> CheckFound | None:
    """None if the project has no tests. The commands are whole, passwords and all."""
    codebase = await project.codebase(commit)
    offered = await asyncio.to_thread(find_checks, codebase)
    tests, faults = await _first_that_runs(project, commit, goal, offered, wants_tests=True)
    if not tests and _has_tests(codebase) and set(faults.values()) - {_NO_TESTS}:
        raise _cannot_run(faults)
    chosen = [tests] if tests else []
    for commands in await asyncio.to_thread(lambda: [*linter_checks(goal, Folder(codebase))]):
        linter, its_faults = await _first_that_runs(project, commit, goal, commands[-MAX_FOUND:], wants_tests=False)
        if linter is None:
            raise _cannot_run(its_faults)
        chosen.append(linter)
    if not chosen:
        return None
    return CheckFound(
        commands=[found.command for found in chosen],
        source=" and ".join(dict.fromkeys(found.source for found in chosen)),
        passed_over=[_said(found, fault) for found, fault in faults.items() if found != tests],
    )


async def _first_that_runs(
    project: Project, commit: str, goal: str, offered: Sequence[Found], *, wants_tests: bool
) -> tuple[Found | None, dict[Found, str]]:
    """Also says what was wrong with those before it. The guardians keep each result, so none is run again."""
    codebase, faults, red = await project.codebase(commit), dict[Found, str](), list[Found]()
    for found in offered:
        result = await project.check(commit, commands=[found.command])
        if found_no_tests(result, found.command, codebase):
            faults[found] = _NO_TESTS
        elif cause := await asyncio.to_thread(obstacle, result, codebase, goal, found.command, result.failing):
            faults[found] = cause
        elif wants_tests and result.failing and not result.has_tests:
            if WHOLE_CHECK in result.failing and asks_for_the_check(goal):
                return found, faults
            red.append(found)  # it is right after all, if no other reports a test
            faults[found] = "it failed, and reported no test."
        else:
            return found, faults
    return next(iter(red), None), faults


def _has_tests(codebase: Codebase) -> bool:
    """Rust keeps most of its tests inside the program's files."""
    return "Cargo.toml" in codebase.paths or any(is_test_path(path) and is_code(path) for path in codebase.paths)


def _said(found: Found, fault: str) -> str:
    return hide_passwords(f"`{clipped(hide_passwords(found.command), 100)}`, from {found.source}: {fault}")


def _cannot_run(faults: dict[Found, str]) -> AnthillError:
    tried = " ".join(_said(found, fault) for found, fault in faults.items())
    return AnthillError(f"No check was given, and none that was found can run. {tried}", "CHECK_CANNOT_RUN")
