"""Splits an agent's work into its program and its tests, so that each can be checked without the other."""

import asyncio
import re
import shlex
from typing import Literal

from cachetools import LRUCache

from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.guardians.workspaces import MergeRequest
from anthill_kernel.scenarios.builds.check.agent_guard import AgentGuard
from anthill_kernel.scenarios.builds.check.alterations import Alterations
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.state import BuildColony

_Part = Literal["program", "imported program", "tests"]
_MAX_MODULES_LOOKED_UP = 1000
_PRINT_INSTALLED = (
    "import sys, importlib.util as u; "
    "print('installed:', *[n for n in sys.argv[1:] if getattr(u.find_spec(n), 'origin', None)])"
)


class Parts:
    """Compares with the user's files, not with the head: tests that agents merged earlier are not the user's."""

    def __init__(self, colony: BuildColony, project: Project) -> None:
        self._work = colony.work
        self._request = colony.state.request
        self._project = project
        self._agent_guard: AgentGuard | None = None
        self._commits = LRUCache[tuple[str, str, str, _Part], str](256)

    async def enforce_guard(self, commit: str) -> Alterations:
        guard, diff = await self._guard(), await self._project.diff(self._original, commit)
        installed = await self._installed(await asyncio.to_thread(guard.new_modules, diff))
        has_tests = bool(self._work.score.passing or self._work.score.failing)
        altered = await asyncio.to_thread(guard.alterations, diff, has_tests=has_tests)
        failing = {test.partition("::")[0] for test in self._work.at_the_start}
        allowed = set() if WHOLE_CHECK in failing else {*altered.tests, *altered.check} - failing
        rest = [file for file in diff if file.path not in allowed or file.path == "anthill.yaml"]
        if objection := await asyncio.to_thread(guard.objection, rest, installed, has_tests=has_tests):
            raise Rejection("guarded", objection)
        return altered

    async def split(self, commit: str, base: str | None = None) -> tuple[list[FileDiff], list[FileDiff]]:
        """The changes to the program, and all the others."""
        guard, diff = await self._guard(), await self._project.diff(base or self._original, commit)
        program = await asyncio.to_thread(lambda: {file.path for file in diff if guard.is_program(file)})
        return [file for file in diff if file.path in program], [file for file in diff if file.path not in program]

    async def program_alone(self, commit: str) -> str:
        """Its program under the user's original tests. That is `commit` itself, if it touches no test."""
        return await self._take(commit, self._work.base, "imported program")

    async def program_with_proof(self, commit: str) -> str:
        """Its program under the user's tests and those that proved the goal, if any did."""
        return await self._take(commit, self._original, "program")

    async def tests_alone(self, commit: str) -> str:
        """Its tests on the user's original program."""
        return await self._take(commit, self._original, "tests")

    async def with_tests_of(self, code_commit: str, tests_commit: str) -> str:
        """One candidate's program with another's tests. Raises `Rejection` if their paths clash."""
        return await self._take(tests_commit, self._original, "tests", await self.program_with_proof(code_commit))

    @property
    def _original(self) -> str:
        """Tests that proved the goal count as the user's from then on."""
        return self._work.written.stubs if self._work.written else self._work.base

    async def _take(self, commit: str, base: str, part: _Part, onto: str | None = None) -> str:
        onto = onto or base
        if known := self._commits.get(key := (base, commit, onto, part)):
            return known
        taken, left = (await self.split(commit, base))[:: -1 if part == "tests" else 1]
        only = {file.path for file in taken}
        if part == "imported program":
            only -= await asyncio.to_thread((await self._guard()).loose_modules, taken)
        made = onto if not only else commit if onto == base and len(only) == len(taken + left) else None
        if made is None:
            message = f"The {part} alone"
            request = MergeRequest(head=onto, base=base, candidate=commit, message=message, only=sorted(only))
            merged = await self._project.workspace.merge(request)
            if (made := merged.commit) is None:
                clash = ", ".join(merged.conflicts)
                raise Rejection("guarded", f"{clash} cannot be both a file of the program and a folder of tests")
        self._commits[key] = made
        return made

    async def _guard(self) -> AgentGuard:
        if self._agent_guard is None:
            base, first, toolchain = self._work.base, self._work.first_check, self._request.toolchain
            assert first
            codebase, result = await self._project.codebase(base), await self._project.result(first.score.result)
            self._agent_guard = await asyncio.to_thread(
                AgentGuard,
                await self._project.guard(),
                {path: file.text for path, file in codebase.surveyed.items()},
                " ".join(first.commands),
                await self._project.workspace.links(base),
                toolchain.import_roots if toolchain else [],
                paths=codebase.paths,
                goal=self._request.task,
                reports_tests=all(case.id != WHOLE_CHECK for case in result.cases),
            )
        return self._agent_guard

    async def _installed(self, modules: set[str]) -> set[str]:
        """Those that the project's Python has already, such as a plug-in of pytest's. The goal may ask for any name."""
        names = sorted(modules.difference(re.findall(r"(\w+)(?:\.py\b|/)", self._request.task)))
        if not names:
            return set()
        arguments = shlex.join(["-c", _PRINT_INSTALLED, *names[:_MAX_MODULES_LOOKED_UP]])
        result = await self._project.check(self._original, commands=[f"python {arguments} || python3 {arguments}"])
        found = " ".join(re.findall(r"^installed:(.*)", result.output, re.MULTILINE)).split()
        return {*found, *names[_MAX_MODULES_LOOKED_UP:]}
