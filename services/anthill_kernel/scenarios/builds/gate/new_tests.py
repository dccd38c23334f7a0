"""Runs the tests that an agent wrote: they must pass on its code, and prove the goal if they fail on the old."""

import asyncio
import posixpath
import shlex
from dataclasses import dataclass, field
from functools import partial

from anthill.contracts.guardians.checks import WHOLE_CHECK, CheckResult
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.guardians.identity import with_ids_of
from anthill_kernel.scenarios.builds.check.finding.candidates import find_checks
from anthill_kernel.scenarios.builds.check.guards.appending import adds_only_imports
from anthill_kernel.scenarios.builds.check.languages import LanguageKit, kits_of
from anthill_kernel.scenarios.builds.check.parts import Parts
from anthill_kernel.scenarios.builds.check.project import QUICK_SECONDS, Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection, named
from anthill_kernel.scenarios.builds.check.scoring import combine
from anthill_kernel.scenarios.builds.locate.paths import is_test_path
from anthill_kernel.scenarios.builds.state import BuildColony

_WANTED = "Add tests of what the goal asks for, which fail on the old code and pass on yours"


@dataclass(frozen=True)
class Proof:
    new: set[str] = field(default_factory=set)
    proving: set[str] = field(default_factory=set)
    lack: str = ""
    """What the agent is told if none proves the goal."""


class NewTests:
    def __init__(self, colony: BuildColony, project: Project, parts: Parts) -> None:
        self._work = colony.work
        self._project = project
        self._parts = parts

    async def run(self, commit: str, first: CheckResult, users: CheckResult, *, on_old_code: bool) -> Proof:
        """`first` and `users` are the user's tests at the start and now. Their check runs the new ones, if it can."""
        files = [file for file in (await self._parts.split(commit))[1] if file.new]
        if all(adds_only_imports(file.path, file.old_text, file.new_text) for file in files):
            return Proof(lack=f"it has no new test, so nothing shows that it works. {_WANTED}")
        old_code = await self._parts.tests_alone(commit) if on_old_code else commit
        codebase, paths = await self._project.changed(self._work.base, commit), {file.path for file in files}
        kits, known = kits_of(codebase), {case.id for case in (*first.cases, *users.cases)}
        others = _runners(files, kits)
        if not self._work.commands:  # the project is new, or had no tests
            others = dict.fromkeys(found.command for found in find_checks(codebase)[:1]) | others
        # Tests of the user's that failed, or did not load, are no evidence of the agent's.
        unproven = {*first.failing, *users.passing - first.passing, *self._work.flaky}
        for command in dict.fromkeys([*self._work.commands, *others]):
            is_users = command in self._work.commands
            before, after = await self._on_both(old_code, commit, command, paths)
            if is_users or after.failing.keys() != {WHOLE_CHECK} or after.has_tests:
                _require_passes(after, users, self._work.flaky, command)
            proving = after.passing - before.passing - unproven if before.failing.keys() - unproven else set()
            if not is_users and (as_it_was := others[command]):
                known |= (await self._project.check(self._work.base, commands=[as_it_was])).passing
            proving -= known - before.failing.keys()  # the user's own, in a file that did not load
            new = after.passing - known - {WHOLE_CHECK}
            if proving or new or any(case.path in paths for case in after.cases):
                return Proof(new, proving, f"no new test fails on the old code under `{command}`. {_WANTED}")
        names = ", ".join(
            f"{posixpath.join(kit.test_folder or '', kit.test_name.format('NAME'))} for {kit.framework}" for kit in kits
        )
        return Proof(lack=f"none of its tests was run. Add them where the check finds them, or name a file {names}")

    async def _on_both(
        self, old_code: str, commit: str, command: str, paths: set[str]
    ) -> tuple[CheckResult, CheckResult]:
        """On the old code, a slow check runs only the changed files, if each holds tests and they pass alone."""
        check = partial(self._project.check, commands=[command])
        after = await check(commit)
        if old_code == commit:
            return after, after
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


def _require_passes(result: CheckResult, own: CheckResult, flaky: list[str], command: str) -> None:
    if result.limit:
        raise Rejection("limit", f"its tests ran into the sandbox's {result.limit} limit", result)
    if not (own.cases or result.has_tests) and result.failing.keys() == {WHOLE_CHECK}:
        return  # there are no tests for it yet
    if failing := result.failing.keys() - own.failing.keys() - set(flaky):
        raise Rejection("incomplete", f"`{command}` fails on your code: {named(failing)}", result)
