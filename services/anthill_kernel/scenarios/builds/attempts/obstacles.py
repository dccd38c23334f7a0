"""Tells a rejection that no quick reply could avoid from a weak model's bad luck: the goal or a test must need it."""

import re
from collections.abc import Callable, Sequence

from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.guardians.diffs import FileDiff
from anthill_kernel.scenarios.builds.attempts.refusals import USE_AN_AGENT, needed_package, not_installed
from anthill_kernel.scenarios.builds.check.guards.guard import is_configuration
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.goal.names import asks_to_change, asks_to_change_tests
from anthill_kernel.scenarios.builds.goal.wishes import wishes_of
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.paths import is_test_path
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate

PASS_ALREADY = "its tests pass before the code is written; test what the goal asks for"
_FAILURES_READ = 20
_NOT_IN_RUST = re.compile(r"(?:cannot find \w[\w ,]*|no [\w ]+ named|unresolved imports?) `(?:\w+::)*(\w+)`")


async def obstacle_of(colony: BuildColony, project: Project, candidate: Candidate, rejection: Rejection) -> str | None:
    """The cause and the way out, in the words that the colony would end with."""
    work, goal, submitted = colony.work, colony.state.request.task, candidate.submitted
    if candidate.by_agent or submitted.kind == "revision" or work.first_check is None:
        return None
    wishes = wishes_of(goal)
    if str(rejection) == PASS_ALREADY and wishes and wishes[0].verb == "test":
        return (
            f"The new tests pass on the code as it is, and quick mode keeps only tests that fail first. {USE_AN_AGENT}."
        )
    codebase, first = await project.codebase(work.base), await project.result(work.first_check.score.result)
    failing, tests = rejection.result.failing if rejection.result else {}, colony.state.tasks[candidate.task_id].tests
    messages = [case.message for case in failing.values()]
    if package := next(filter(None, (needed_package(one, goal, codebase) for one in messages[:_FAILURES_READ])), None):
        return not_installed(package)
    if rejection.reason == "regression" and asks_to_change_tests(goal) and failing.keys().isdisjoint(tests):
        broken = (case.path for case in first.cases if case.status == "passed" and case.id in failing)
        return next((_frozen(path) for path in broken if path), None)
    if rejection.reason == "incomplete" and submitted.kind == "tests":
        return _new_in_rust(messages, await project.diff(submitted.base, submitted.commit))
    if rejection.reason != "guarded":
        return None
    own = first.failures_of(tests)[:_FAILURES_READ]
    failures, guard = await project.evidence(work.base, own), await project.guard()
    diff = await project.diff(submitted.base, submitted.commit)
    return _frozen_and_needed([file.path for file in diff], goal, first, failures, guard.protects)


def _frozen_and_needed(
    changed: list[str], goal: str, first: CheckResult, failures: Sequence[Evidence], protects: Callable[[str], bool]
) -> str | None:
    passing = {case.path for case in first.cases if case.status == "passed"}
    for path in filter(protects, changed):
        is_asked = asks_to_change(goal, path) or (path in passing and asks_to_change_tests(goal))
        if is_asked or (failures and all(_is_about(failure, path) for failure in failures)):
            return _frozen(path)
    return None


def _is_about(failure: Evidence, path: str) -> bool:
    """Whether a test that runs none of the program reads this configuration, or crashes in this helper."""
    case = failure.case
    if failure.frames or failure.ran or failure.reach or failure.imported or case.path in (None, path):
        return False
    if is_configuration(path) and any(path in unit.file.text for unit in failure.test[:1]):
        return True
    is_crash = not re.search(r"(?i)assert|CalledProcess|No module|No such file|Cannot find", case.message)
    return is_crash and is_test_path(path) and any(frame.path == path for frame in case.frames[-1:])


def _frozen(path: str) -> str:
    cause = f"The goal needs a change to {path}, which belongs to the check, and quick mode cannot change that."
    return f"{cause} {USE_AN_AGENT}, or change it yourself first."


def _new_in_rust(messages: list[str], diff: Sequence[FileDiff]) -> str | None:
    """Only existing Rust can be tested before it is changed, since we write no stubs for it."""
    wanted = {name for message in messages for name in _NOT_IN_RUST.findall(message)}
    sources = [file for file in diff if file.path.endswith(".rs") and not is_test_path(file.path)]
    if any(name in file.new_text and name not in file.old_text for file in sources for name in wanted):
        return f"Quick mode cannot write tests for new Rust items. {USE_AN_AGENT}, or add a failing test."
    return None
