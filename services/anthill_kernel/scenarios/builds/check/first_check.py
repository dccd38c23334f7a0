"""Runs the first check: finds which tests fail, which must keep passing, and whether the check can run at all."""

import asyncio
import re

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.checks import WHOLE_CHECK, CheckResult
from anthill.contracts.guardians.identity import with_ids_of
from anthill.events.build import FirstCheckRan
from anthill_kernel.scenarios.builds.check.languages import choose_kit, has_tests
from anthill_kernel.scenarios.builds.check.project import QUICK_SECONDS, Project
from anthill_kernel.scenarios.builds.check.starting import later_obstacle, obstacle
from anthill_kernel.scenarios.builds.goal.reading import unrelated
from anthill_kernel.scenarios.builds.locate.codebase import Codebase

_MAX_RETRACED = 50
_MAX_READ = 1000  # failures compared with the goal; the rest count as related
_NO_TESTS = re.compile(r"no tests ran|Ran 0 tests|reported no test|matched no packages|No test(s| files) found")


async def measure(project: Project, commit: str, goal: str, check: str | None) -> FirstCheckRan:
    codebase = await project.codebase(commit)
    kit = choose_kit(goal, check, codebase)
    commands = [check] if check else [kit.run_all] if has_tests(codebase, kit) else []
    result = CheckResult(exit_code=0, seconds=0, output="", cases=[])
    if commands:
        result = await project.check(commit, commands=commands)
        if _has_no_tests(result, commands[0], codebase):
            result = result.model_copy(update={"cases": []})
            commands = [check] if check else []
        elif cause := await asyncio.to_thread(obstacle, result, codebase, goal, commands[0]):
            raise AnthillError(f"The check `{commands[0][:100]}` cannot run: {cause}", "CHECK_CANNOT_RUN")
        result = await _with_calls(project, commit, commands, result)
    failures = await project.evidence(commit, list(result.failing.values())[:_MAX_READ])
    apart = await asyncio.to_thread(unrelated, goal, failures, codebase, is_given=check is not None)
    return FirstCheckRan(
        commands=commands,
        score=await project.score(result),
        seconds=max(result.seconds, kit.first_run_seconds * (not result.cases)),
        tests_first=check is None or len(apart) == len(result.failing),
        unrelated=apart,
    )


async def _with_calls(project: Project, commit: str, commands: list[str], result: CheckResult) -> CheckResult:
    """The probe stops tracing a long suite, so the failing tests that came later run again."""
    failing = result.failing.values() if "pytest" in result.runners and result.seconds > QUICK_SECONDS else ()
    if not (untraced := [case.id for case in failing if not (case.calls or case.unloaded or case.id == WHOLE_CHECK)]):
        return result
    again = with_ids_of(result, await project.check(commit, commands=commands, only=untraced[:_MAX_RETRACED])).failing
    cases = [
        case.model_copy(update={"calls": again[case.id].calls}) if case.id in again else case for case in result.cases
    ]
    return result.model_copy(update={"cases": cases})


def require_programs(result: CheckResult) -> None:
    if cause := later_obstacle(result):
        raise AnthillError(f"The rest of the check cannot run: {cause}", "CHECK_CANNOT_RUN")


def _has_no_tests(result: CheckResult, command: str, codebase: Codebase) -> bool:
    if result.failing.keys() != {WHOLE_CHECK} or len(result.cases) > 1 or result.exit_code == 127:
        return False
    if not codebase.paths and re.search(r"pytest|go test|node --test", command):
        return "No module named pytest" not in result.output
    return result.exit_code in (0, 1, 5) and bool(_NO_TESTS.search(result.failing[WHOLE_CHECK].message))
