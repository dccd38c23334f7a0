"""Splits an agent's work into its program and its tests, so that each can be checked without the other."""

import asyncio
import re
import shlex
from typing import Literal

from cachetools import LRUCache

from anthill.contracts.guardians.diffs import FileDiff, Version
from anthill.contracts.guardians.workspaces import MAX_EDITED_FILES, MergeRequest
from anthill_kernel.scenarios.builds.check.guards.agent_guard import AgentGuard
from anthill_kernel.scenarios.builds.check.guards.alterations import Alterations
from anthill_kernel.scenarios.builds.check.guards.grafts import graft, tests_of, with_modules_of
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.state import BuildColony

_Part = Literal["program", "tests"]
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
        self._commits = LRUCache[tuple[str, str, _Part], str](256)

    async def enforce_guard(self, commit: str) -> Alterations:
        guard, diff = await self._guard(), await self._project.diff(self._work.base, commit)
        installed = await self._installed(await asyncio.to_thread(guard.new_modules, diff))
        return await asyncio.to_thread(guard.judge, diff, installed)

    async def split(self, commit: str) -> tuple[list[FileDiff], list[FileDiff]]:
        """The changes to the program, and all the others. A source file with tests in it may have a part in each."""
        guard, diff = await self._guard(), await self._project.diff(self._work.base, commit)
        return await asyncio.to_thread(_split, guard, diff)

    async def program_alone(self, commit: str) -> str:
        """Its program under the user's original tests. That is `commit` itself, if it touches no test."""
        return await self._take(commit, "program", self._work.base)

    async def tests_alone(self, commit: str) -> str:
        """Its tests on the user's original program."""
        return await self._take(commit, "tests", self._work.base)

    async def with_tests_of(self, code_commit: str, tests_commit: str) -> str:
        """One candidate's program with another's tests. Raises `Rejection` if their paths clash."""
        return await self._take(tests_commit, "tests", await self.program_alone(code_commit))

    async def _take(self, commit: str, part: _Part, onto: str) -> str:
        if known := self._commits.get(key := (commit, onto, part)):
            return known
        base, (taken, left) = self._work.base, (await self.split(commit))[:: -1 if part == "tests" else 1]
        only = {file.path for file in taken}
        if part == "program":
            only -= await asyncio.to_thread((await self._guard()).loose_modules, taken)
        is_all = onto == base and len(only) == len(taken + left)
        grafted = await self._grafted(onto, taken, left, part)
        only -= grafted.keys()
        made = onto if not only else commit if is_all else None
        if made is None:
            message = f"The {part} alone"
            request = MergeRequest(head=onto, base=base, candidate=commit, message=message, only=sorted(only))
            merged = await self._project.workspace.merge(request)
            if (made := merged.commit) is None:
                clash = ", ".join(merged.conflicts)
                raise Rejection("guarded", f"{clash} cannot be both a file of the program and a folder of tests")
        while grafted:
            files = {path: grafted.pop(path) for path in list(grafted)[:MAX_EDITED_FILES]}
            made = await self._project.workspace.commit(made, files, f"The {part} alone")
        self._commits[key] = made
        return made

    async def _grafted(self, onto: str, taken: list[FileDiff], left: list[FileDiff], part: _Part) -> dict[str, str]:
        """The texts of the source files of which only the program, or only the tests, are taken."""
        base, shared = self._work.base, {file.path for file in left}
        if part != "tests":
            return {file.path: file.new_text for file in taken if file.path in shared}
        if not (inline := [file for file in taken if tests_of(file.path, file.new_text or file.old_text)]):
            return {}
        # Another candidate's program may lie under the tests.
        under = {file.path: file.new_text for file in await self._project.diff(base, onto)} if onto != base else {}
        texts = {
            file.path: graft(file.path, under.get(file.path, file.old_text), file.new_text)
            for file in inline
            if file.path in shared or file.path in under
        }
        has_new_file = any(file.old is None and file.path in texts for file in inline)
        if onto == base and has_new_file:
            for file in (file for file in left if file.path.endswith(".rs") and file.new):
                texts[file.path] = with_modules_of(texts.get(file.path, file.old_text), file.new_text)
        return texts

    async def _guard(self) -> AgentGuard:
        if self._agent_guard is None:
            base, first, toolchain = self._work.base, self._work.first_check, self._request.toolchain
            assert first
            codebase, result = await self._project.codebase(base), await self._project.result(first.score.result)
            self._agent_guard = await asyncio.to_thread(
                AgentGuard,
                await self._project.guard(),
                {path: file.text for path, file in codebase.surveyed.items()},
                "\n".join(first.commands),
                await self._project.workspace.links(base),
                toolchain.import_roots if toolchain else [],
                paths=codebase.paths,
                goal=self._request.task,
                cases=result.cases,
            )
        return self._agent_guard

    async def _installed(self, modules: set[str]) -> set[str]:
        """Those that the project's Python has already, such as a plug-in of pytest's. The goal may ask for any name."""
        names = sorted(modules.difference(re.findall(r"(\w+)(?:\.py\b|/)", self._request.task)))
        if not names:
            return set()
        arguments = shlex.join(["-c", _PRINT_INSTALLED, *names[:_MAX_MODULES_LOOKED_UP]])
        result = await self._project.check(self._work.base, commands=[f"python {arguments} || python3 {arguments}"])
        found = " ".join(re.findall(r"^installed:(.*)", result.output, re.MULTILINE)).split()
        return {*found, *names[_MAX_MODULES_LOOKED_UP:]}


def _split(guard: AgentGuard, diff: list[FileDiff]) -> tuple[list[FileDiff], list[FileDiff]]:
    program, others = list[FileDiff](), list[FileDiff]()
    for file in diff:
        path, old, new = file.path, file.old_text, file.new_text
        if not guard.is_program(file):
            others.append(file)
        elif (
            not (file.new and file.new.type == "text")
            or file.renamed_from
            or tests_of(path, old) == tests_of(path, new)
        ):
            program.append(file)
        elif file.old and graft(path, old, "").split() == graft(path, new, "").split():
            others.append(file)
        else:
            program.append(_with_text(file, file.new, graft(path, new, old)))
            others.append(_with_text(file, file.new, graft(path, old, new)))
    return program, others


def _with_text(file: FileDiff, new: Version, text: str) -> FileDiff:
    return file.model_copy(update={"new": new.model_copy(update={"text": text})})
