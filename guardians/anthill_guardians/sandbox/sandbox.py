"""The sandbox, tested before it is trusted, and the scratch folders that jobs run in."""

import asyncio
import hashlib
import os
import select
import shlex
import shutil
import socket
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar
from urllib.parse import quote

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.sandbox import landlock
from anthill_guardians.sandbox.host import Host, kill_orphans
from anthill_guardians.sandbox.isolation import Isolation, Job, Limits, Service
from anthill_guardians.sandbox.process import Ran

JOB_FOLDERS = ("tree", "home", "tmp", "shm")
_RERUNS = 2

T = TypeVar("T")


class Interrupted(AnthillError):
    """The runner went away during a job. That says nothing about the job, which may have left its folder changed."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "RUNNER_DOWN", 503)


class Executor(Protocol):
    """Where jobs run: on this host, or in the runner."""

    @property
    def can_serve(self) -> bool: ...
    def describe(self) -> str: ...
    async def reach(self, *, wait: bool) -> None: ...
    async def toolchain(self) -> Toolchain: ...
    async def run(self, job: Job, limits: Limits) -> Ran: ...
    async def serve(self, service: Service, root: Path, limits: Limits, started: Callable[[int], object]) -> Ran: ...


class Sandbox:
    def __init__(self, scratch: Path, executor: Executor, limits: Limits) -> None:
        """Doors and logs go in run/, beside `scratch`."""
        self.executor = executor
        self.limits = limits
        self._scratch = scratch
        self._places = len(os.sched_getaffinity(0)) + 1
        self._room = asyncio.Semaphore(self._places)
        self._wanted = 0

    @property
    def jobs_waiting(self) -> int:
        return max(0, self._wanted - self._places)

    @property
    def can_serve(self) -> bool:
        return self.executor.can_serve

    def describe(self) -> str:
        return self.executor.describe()

    async def toolchain(self) -> Toolchain:
        """The stack's own tools."""
        return await self.executor.toolchain()

    def door(self, name: str) -> Path:
        """A socket's path that is short wherever the home is. It holds in this process only."""
        return self._doors / hashlib.sha256(name.encode()).hexdigest()[:32]

    def log(self, name: str) -> Path:
        return self._logs / f"{quote(name, safe='')}.log"

    @asynccontextmanager
    async def folder(self) -> AsyncIterator[Path]:
        """A job's root. Only about as many exist at once as there are processors."""
        self._wanted += 1
        try:
            async with self._room, self._root() as root:
                yield root
        finally:
            self._wanted -= 1

    async def run(self, job: Job, *, disk_bytes: int | None = None) -> Ran:
        memory_bytes = min(job.memory_bytes or self.limits.memory_bytes, self.limits.memory_bytes)
        limits = replace(self.limits, memory_bytes=memory_bytes, disk_bytes=disk_bytes or self.limits.disk_bytes)
        return await self.executor.run(job, limits)

    async def insist(self, first: Callable[[], Awaitable[T]], afresh: Callable[[], Awaitable[T]]) -> T:
        """Do `first`, and if the runner goes away meanwhile, do it `afresh` once the runner is back."""
        attempt = first
        for _ in range(_RERUNS):
            with suppress(Interrupted):
                return await attempt()
            await self.executor.reach(wait=True)  # by then it has killed what was left of the job
            attempt = afresh
        return await attempt()

    async def serve(self, service: Service, started: Callable[[int], object]) -> Ran:
        """Until it exits, or is cancelled: then it gets TERM, and KILL ten seconds later. Its output is in its log."""
        if not self.can_serve:
            raise AnthillError(f"Services cannot run here. The sandbox is {self.describe()}.", "CANNOT_SERVE", 501)
        async with self._root() as root:
            return await self.executor.serve(service, root, self.limits, started)

    async def breach(self, *, setup: bool = False) -> str | None:
        """What is wrong with the walls, if anything: try a file and a port of our own from inside."""
        with tempfile.NamedTemporaryFile(dir=self._scratch) as bait, socket.create_server(("127.0.0.1", 0)) as server:
            knock = "" if setup else f"(: >/dev/tcp/127.0.0.1/{server.getsockname()[1]}); "
            command = f"cat {shlex.quote(bait.name)} && echo read; {knock}: >own"
            try:
                await self.executor.reach(wait=False)
                async with self._root() as root:
                    ran = await self.run(Job(command, root, timeout=30, setup=setup))
            except AnthillError as error:
                return str(error).removesuffix(".")
            # Asked at our end: in the runner, a port with that number may be another job's.
            knocks = select.poll()
            knocks.register(server, select.POLLIN)
            reached = knocks.poll(0)
        if ran.exit_code != 0:
            return ran.stderr.strip().rpartition("\n")[2] or "a command could not start"
        if ran.stdout:
            return "a command read a file outside"
        return "a command reached a port outside" if reached else None

    @asynccontextmanager
    async def _root(self) -> AsyncIterator[Path]:
        root = Path(tempfile.mkdtemp(dir=self._scratch))
        try:
            lay_out(root)
            yield root
        finally:
            await asyncio.shield(remove(root))

    @cached_property
    def _doors(self) -> Path:
        (folder := self._scratch.parent / "run/doors").mkdir(parents=True, exist_ok=True)
        return Path(f"/proc/self/fd/{os.open(folder, os.O_PATH)}")

    @cached_property
    def _logs(self) -> Path:
        (folder := self._scratch.parent / "run/logs").mkdir(parents=True, exist_ok=True)
        return folder


async def open_sandbox(scratch: Path, limits: Limits, *, bubblewrap: bool) -> Sandbox:
    """The strongest sandbox that works on this host, after clearing away what a crashed guardian left."""
    await asyncio.to_thread(kill_orphans, scratch)
    await empty(scratch)
    abi, program = landlock.abi_version(), shutil.which("bwrap") if bubblewrap else None
    faults = [] if abi else ["this kernel has no Landlock"]
    for isolation in [Isolation(program, abi)] * bool(program) + [Isolation(None, abi)] * bool(abi):
        sandbox = Sandbox(scratch, Host(isolation, scratch), limits)
        if (fault := await sandbox.breach()) is None:
            return sandbox
        faults.append(fault)
    raise AnthillError(f"No sandbox works here ({'; '.join(faults)}). Install bubblewrap, or use Linux 5.13 or later.")


def lay_out(root: Path) -> None:
    for name in JOB_FOLDERS:
        (root / name).mkdir(parents=True)


async def empty(folder: Path) -> None:
    """The folder itself stays, since it may be a mount point."""
    await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
    for name in await asyncio.to_thread(os.listdir, folder):
        await remove(folder / name)


async def remove(folder: Path) -> None:
    """However deeply a job nested it, and whatever modes it set."""
    script = 'rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }'
    await (await asyncio.create_subprocess_exec("sh", "-c", script, "sh", folder)).wait()
