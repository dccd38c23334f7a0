"""Splits an agent's work into its program and its tests, so that each can be checked without the other."""

import asyncio
import re
import shlex

from cachetools import LRUCache

from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.guardians.workspaces import MergeRequest
from anthill_kernel.scenarios.builds.check.agent_guard import AgentGuard
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.state import BuildColony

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
        self._guards = LRUCache[str, AgentGuard](1)
        self._commits = LRUCache[tuple[str, str, str, bool], str](256)

    async def enforce_guard(self, commit: str) -> None:
        guard, diff = await self._guard(), await self._project.diff(self._original, commit)
        installed = await self._installed(guard.new_modules(diff))
        has_tests = bool(self._work.score.passing or self._work.score.failing)
        if objection := await asyncio.to_thread(guard.objection, diff, installed, has_tests=has_tests):
            raise Rejection("guarded", objection)

    async def split(self, commit: str) -> tuple[list[FileDiff], list[FileDiff]]:
        """The changes to the program, and all the others."""
        guard, diff = await self._guard(), await self._project.diff(self._original, commit)
        return [file for file in diff if guard.is_program(file)], [file for file in diff if not guard.is_program(file)]

    async def program_alone(self, commit: str) -> str:
        """Its program under the user's original tests. That is `commit` itself, if it touches no test."""
        return await self._take(commit, self._original, program=True)

    async def tests_alone(self, commit: str) -> str:
        """Its tests on the user's original program."""
        return await self._take(commit, self._original, program=False)

    async def with_tests_of(self, code_commit: str, tests_commit: str) -> str:
        """One candidate's program with another's tests. Raises `Rejection` if their paths clash."""
        return await self._take(tests_commit, await self.program_alone(code_commit), program=False)

    @property
    def _original(self) -> str:
        """Tests that proved the goal count as the user's from then on."""
        return self._work.written.stubs if self._work.written else self._work.base

    async def _take(self, commit: str, onto: str, *, program: bool) -> str:
        base = self._original
        if known := self._commits.get(key := (base, commit, onto, program)):
            return known
        taken, left = (await self.split(commit))[:: 1 if program else -1]
        made = onto if not taken else commit if onto == base and not left else None
        if made is None:
            message, only = "The program alone" if program else "The tests alone", [file.path for file in taken]
            request = MergeRequest(head=onto, base=base, candidate=commit, message=message, only=only)
            merged = await self._project.workspace.merge(request)
            if (made := merged.commit) is None:
                clash = ", ".join(merged.conflicts)
                raise Rejection("guarded", f"{clash} cannot be both a file of the program and a folder of tests")
        self._commits[key] = made
        return made

    async def _guard(self) -> AgentGuard:
        if guard := self._guards.get(base := self._original):
            return guard
        texts = {path: file.text for path, file in (await self._project.codebase(base)).files.items()}
        roots = self._request.toolchain.import_roots if self._request.toolchain else []
        facts = texts, " ".join(self._work.commands), await self._project.workspace.links(base), roots
        self._guards[base] = guard = await asyncio.to_thread(AgentGuard, await self._project.guard(), *facts)
        return guard

    async def _installed(self, modules: set[str]) -> set[str]:
        """Those that the project's Python has already, such as a plug-in of pytest's. The goal may ask for any name."""
        names = sorted(modules.difference(re.findall(r"(\w+)(?:\.py\b|/)", self._request.task)))
        if not names:
            return set()
        arguments = shlex.join(["-c", _PRINT_INSTALLED, *names[:_MAX_MODULES_LOOKED_UP]])
        result = await self._project.check(self._original, commands=[f"python {arguments} || python3 {arguments}"])
        found = " ".join(re.findall(r"^installed:(.*)", result.output, re.MULTILINE)).split()
        return {*found, *names[_MAX_MODULES_LOOKED_UP:]}
