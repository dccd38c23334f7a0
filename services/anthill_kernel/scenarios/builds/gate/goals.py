"""Judges an agent's work on a goal that no test fails for: its own tests must tell the new code from the old."""

import asyncio
import posixpath
import shlex
from functools import partial

from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.guardians.identity import with_ids_of
from anthill.events.build import TestsWritten
from anthill_kernel.scenarios.builds.check.appending import adds_only_imports
from anthill_kernel.scenarios.builds.check.evaluator import Evaluator, Head, Mergeable
from anthill_kernel.scenarios.builds.check.languages import LanguageKit, kits_of
from anthill_kernel.scenarios.builds.check.project import QUICK_SECONDS, Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection, named
from anthill_kernel.scenarios.builds.check.scoring import combine
from anthill_kernel.scenarios.builds.locate.paths import is_test_path
from anthill_kernel.scenarios.builds.state import BuildColony

_WANTED = "Add tests of what the goal asks for, which fail on the old code and pass on yours"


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
        own, fixed = head.result, set[str]()
        if head.result.cases:
            change = await self._evaluator.measure(head, commit, (), by_agent=True)
            own, fixed = change.after, change.fixed.difference(self._work.flaky)
        files = [file for file in others if file.new]
        adds_tests = not all(adds_only_imports(file.path, file.old_text, file.new_text) for file in files)
        old_code, ran = await self._parts.tests_alone(commit), list[str]()
        # Tests of the user's that failed, or did not load, are no evidence of the agent's.
        unproven = {*head.result.failing, *own.passing - head.result.passing, *self._work.flaky}
        kits = kits_of(await self._project.codebase(head.commit))
        commands = _runners(files, kits) | dict.fromkeys(self._work.commands)
        for command in dict.fromkeys([*self._work.commands, *commands]) if adds_tests else ():
            before, after = await self._on_both(old_code, commit, command, {file.path for file in files})
            proof = after.passing - before.passing - unproven if before.failing.keys() - unproven else set()
            if unseen := proof - before.failing.keys():  # their file did not load, and they may be the user's
                on_head = commands[command]
                known = await self._project.check(head.commit, commands=[on_head]) if on_head else head.result
                proof -= unseen & (known.passing | head.result.passing)
            if proof or command not in self._work.commands:
                _require_passes(after, own, command)
            if proof:
                paths = [file.path for file in files]
                written = TestsWritten(files=[*filter(is_test_path, paths)] or paths, command=command, stubs=old_code)
                return Mergeable(commit, combine([own, after]), written), len(proof)
            ran += [f"`{command}`"] * bool(after.passing)
        if fixed:  # with no check, the user's own tests may show the change
            users = TestsWritten(files=[], command=self._work.commands[0], stubs=self._work.base)
            return Mergeable(commit, own, users), len(fixed)
        if not adds_tests:
            raise Rejection("incomplete", f"it has no new test, so nothing shows that it works. {_WANTED}")
        if not ran:
            names = ", ".join(
                f"{posixpath.join(kit.test_folder or '', kit.test_name.format('NAME'))} for {kit.framework}"
                for kit in kits
            )
            raise Rejection("incomplete", f"none of its tests was run. Name a file of tests {names}")
        raise Rejection("incomplete", f"no new test fails on the old code under {' or '.join(ran)}. {_WANTED}")

    async def _on_both(
        self, old_code: str, commit: str, command: str, paths: set[str]
    ) -> tuple[CheckResult, CheckResult]:
        """On the old code, a slow check runs only the changed files, if each holds tests and they pass alone."""
        check = partial(self._project.check, commands=[command])
        after = await check(commit)
        if after.seconds > QUICK_SECONDS and paths <= {case.path for case in after.cases}:
            only = {case.id for case in after.cases if case.path in paths}
            runs = await asyncio.gather(check(old_code, only=only), check(commit, only=only))
            before, alone = (with_ids_of(after, run) for run in runs)
            if only & after.passing <= alone.passing:  # or else they would fail on any code
                others = [case for case in after.cases if case.id not in only and case.status == "passed"]
                return combine([before, before.model_copy(update={"cases": others})]), after
        return with_ids_of(after, await check(old_code)), after


def _runners(files: list[FileDiff], kits: tuple[LanguageKit, ...]) -> dict[str, str | None]:
    """Commands that run these tests, each with one that runs what the user had of them."""
    tests = [file for file in files if is_test_path(posixpath.basename(file.path)) or not file.path.endswith(".py")]
    found = {}
    for kit in kits:
        if own := [file for file in tests if kit.owns(file.path)]:
            old = [file for file in own if file.old]
            now, before = (kit.run_files.format(shlex.join(f"./{file.path}" for file in part)) for part in (own, old))
            found[now] = before if old or before == now else None
    return found


def _require_passes(result: CheckResult, own: CheckResult, command: str) -> None:
    if result.limit:
        raise Rejection("limit", f"its tests ran into the sandbox's {result.limit} limit", result)
    if failing := result.failing.keys() - own.failing.keys():
        raise Rejection("incomplete", f"`{command}` fails on your code: {named(failing)}", result)
