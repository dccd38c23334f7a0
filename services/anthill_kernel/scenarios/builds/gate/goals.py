"""Judges an agent's work on a goal that no test fails for: its own tests must tell the new code from the old."""

import asyncio
import posixpath
import shlex

from anthill.contracts.guardians.checks import CheckResult
from anthill.events.build import TestsWritten
from anthill.source.languages import language_of
from anthill_kernel.scenarios.builds.check.evaluator import Evaluator, Head, Mergeable
from anthill_kernel.scenarios.builds.check.languages import GO, NODE, PYTHON
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection, named
from anthill_kernel.scenarios.builds.check.scoring import combine
from anthill_kernel.scenarios.builds.locate.paths import is_test_path
from anthill_kernel.scenarios.builds.state import BuildColony

_KITS = (PYTHON, NODE, GO)
_WANTED = "Add tests of what the goal asks for, which fail on the old code and pass on yours"
_NAMES = ", ".join(f"{kit.test_name.format('NAME')} for {kit.framework}" for kit in _KITS)


class Goals:
    def __init__(self, colony: BuildColony, project: Project, evaluator: Evaluator) -> None:
        self._work = colony.work
        self._project = project
        self._evaluator = evaluator
        self._parts = evaluator.parts

    async def judge(self, head: Head, commit: str) -> tuple[Mergeable, int]:
        """Also returns how many tests prove the change. The user's check runs them, or else a known runner."""
        program, others = await self._parts.split(commit)
        if not program:
            raise Rejection("incomplete", "it does not change the program. Write the code that the goal asks for too")
        own = head.result
        if head.result.cases:
            own = (await self._evaluator.measure(head, commit, by_agent=True)).after
        if not (files := [file.path for file in others if file.new]):
            raise Rejection("incomplete", f"it has no new test, so nothing shows that it works. {_WANTED}")
        old_code, ran = await self._parts.tests_alone(commit), list[str]()
        # Tests of the user's that failed, or did not load, are no evidence of the agent's.
        unproven = {*head.result.failing, *own.passing - head.result.passing, *self._work.flaky}
        for command in dict.fromkeys([*self._work.commands, *_runners(files)]):
            before, after = await asyncio.gather(
                *(self._project.check(one, commands=[command]) for one in (old_code, commit))
            )
            proof = after.passing - before.passing - unproven if before.failing.keys() - unproven else set()
            if proof or command not in self._work.commands:
                _require_passes(after, own, command)
            if proof:
                written = TestsWritten(files=[*filter(is_test_path, files)] or files, command=command, stubs=old_code)
                return Mergeable(commit, combine([own, after]), written), len(proof)
            ran += [f"`{command}`"] * bool(after.passing)
        if not ran:
            raise Rejection("incomplete", f"none of its tests was run. Name a file of tests {_NAMES}")
        raise Rejection("incomplete", f"no new test fails on the old code under {' or '.join(ran)}. {_WANTED}")


def _runners(files: list[str]) -> list[str]:
    tests = [path for path in files if is_test_path(posixpath.basename(path)) or not path.endswith(".py")]
    by_kit = {kit: [f"./{path}" for path in tests if language_of(path) == kit.language] for kit in _KITS}
    return [kit.run_files.format(shlex.join(paths)) for kit, paths in by_kit.items() if paths]


def _require_passes(result: CheckResult, own: CheckResult, command: str) -> None:
    if result.limit:
        raise Rejection("limit", f"its tests ran into the sandbox's {result.limit} limit", result)
    if failing := result.failing.keys() - own.failing.keys():
        raise Rejection("incomplete", f"`{command}` fails on your code: {named(failing)}", result)
