"""Runs the first check: finds which tests fail, which must keep passing, and whether the check can run at all."""

import asyncio

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.checks import WHOLE_CHECK, CheckResult
from anthill.contracts.guardians.identity import with_ids_of
from anthill.events.build import CheckFound, FirstCheckRan
from anthill_kernel.scenarios.builds.check.languages import choose_kit
from anthill_kernel.scenarios.builds.check.project import QUICK_SECONDS, Project
from anthill_kernel.scenarios.builds.check.starting import found_no_tests, later_obstacle, obstacle, unmet_need
from anthill_kernel.scenarios.builds.goal.reading import unrelated

_MAX_RETRACED = 50
_MAX_READ = 1000  # failures compared with the goal; the rest count as related


async def measure(project: Project, commit: str, goal: str, check: str | CheckFound | None) -> FirstCheckRan:
    """`check` is text if the user chose it. One that was found is known to start."""
    codebase, is_given = await project.codebase(commit), isinstance(check, str)
    commands = check.commands if isinstance(check, CheckFound) else [check] if check else []
    kit = choose_kit(goal, next(iter(commands), None), codebase)
    result = CheckResult(exit_code=0, seconds=0, output="", cases=[])
    if commands:
        result = await project.check(commit, commands=commands)
        if is_given and found_no_tests(result, commands[0], codebase):
            result = result.model_copy(update={"cases": []})
        elif is_given:
            _refuse(commands[0], await asyncio.to_thread(obstacle, result, codebase, goal, commands[0]))
        result = await _with_calls(project, commit, commands, result)
    failures = await project.evidence(commit, list(result.failing.values())[:_MAX_READ])
    apart = await asyncio.to_thread(unrelated, goal, failures, codebase, is_given=is_given)
    if isinstance(check, CheckFound):
        _refuse(commands[0], await asyncio.to_thread(unmet_need, result, codebase, goal, apart))
    return FirstCheckRan(
        commands=commands,
        score=await project.score(result),
        seconds=max(result.seconds, kit.first_run_seconds * (not result.cases)),
        tests_first=len(apart) == len(result.failing),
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


def _refuse(command: str, cause: str | None) -> None:
    if cause:
        raise AnthillError(f"The check `{command[:100]}` cannot run: {cause}", "CHECK_CANNOT_RUN")
