"""A throwaway checkout of a commit, with its toolchain linked in, where checks and ants' commands run."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from anthill.base.passwords import echoes
from anthill.base.redaction import OutputRedactor, Redactor
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.backing.backing import Backing
from anthill_guardians.checkouts.fill import fill_tree
from anthill_guardians.repository import Repository
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.sandbox import JOB_FOLDERS, Sandbox, make_job_folders, remove
from anthill_guardians.toolchains.caches import restore_caches
from anthill_guardians.toolchains.linking import link_toolchain


class Prepared(Toolchain):
    setup: str = ""
    """The set-up command that built this toolchain. Files that it wrote may hold its passwords."""
    commit: str = ""
    """The commit that the colony started from, which holds no ant's code."""
    users_commit: str = ""
    """The one that it was built for, if that is earlier: the colony goes on from another's result."""
    layers: list[str] = []
    """The folders of the packages that a commit's manifests add."""

    @property
    def built_for(self) -> str:
        return self.users_commit or self.commit


@dataclass(frozen=True)
class Tree:
    root: Path
    variables: dict[str, str]
    _tools: Prepared
    _repository: Repository
    _commit: str
    _sandbox: Sandbox
    _fill: Callable[[], Awaitable[object]]
    _backing: Backing

    @property
    def folder(self) -> Path:
        return self.root / "tree"

    @property
    def readable(self) -> list[str]:
        return self._tools.readable

    async def run(self, command: str, timeout: float, variables: dict[str, str]) -> Ran:
        job = Job(command, self.root, timeout, self.variables | variables, self._tools.readable)
        given = set(os.listdir(self.root)).difference(JOB_FOLDERS)  # noqa: PTH208

        async def rerun() -> Ran:
            for name in set(await asyncio.to_thread(os.listdir, self.root)) - given:
                await remove(self.root / name)
            make_job_folders(self.root)
            await self._fill()
            return await self._backing.run(job, self._commit)

        return await self._sandbox.retry_if_interrupted(lambda: self._backing.run(job, self._commit), rerun)

    async def redactor(self, command: str = "") -> Redactor:
        """A redactor for the output of a command that ran in this tree."""
        return await output_redactor(self._repository, self._commit, self._tools, command)


async def output_redactor(repository: Repository, commit: str, tools: Prepared, command: str = "") -> Redactor:
    found = echoes(tools.setup, command, variables=tools.variables)
    return OutputRedactor([echo for echo in found if not await _is_in_commit(repository, commit, echo)])


async def _is_in_commit(repository: Repository, commit: str, text: str) -> bool:
    """Text in the commit is no secret from the ants, and hiding it would garble the code that a failure quotes."""
    if any(text in path for path in await repository.entries(commit)):
        return True
    search = ("grep", "-l", "-I", "-F", "-f", "-", commit)
    return "\n" not in text and bool(await repository.git(*search, stdin=text.encode(), ok=(0, 1)))


@asynccontextmanager
async def clean_tree(
    sandbox: Sandbox, repository: Repository, commit: str, tools: Prepared, caches: Path, backing: Backing
) -> AsyncIterator[Tree]:
    async with sandbox.folder() as root:

        async def fill() -> dict[str, str]:
            await fill_tree(repository, commit, root / "tree", tools.links)
            await asyncio.to_thread(restore_caches, caches, root)
            variables = await asyncio.to_thread(link_toolchain, root / "tree", tools)
            await sandbox.hand_over_all(root)
            return variables

        yield Tree(root, await fill(), tools, repository, commit, sandbox, fill, backing)
