"""The `Sandbox`: runs jobs in scratch folders, limits how many run at once, and tests its own isolation."""

import asyncio
import hashlib
import os
import secrets
import select
import shlex
import shutil
import socket
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar
from urllib.parse import quote

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.sandbox import landlock
from anthill_guardians.sandbox.host import Host, kill_orphans
from anthill_guardians.sandbox.isolation import Isolation, Job, Limits, Service
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.remedy import NO_CHMOD, NO_CHMOD_FIX, TURNED_OFF, remedy

JOB_FOLDERS = ("tree", "home", "tmp", "shm")
SERVICE_SOCKETS = "run/doors"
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
    @property
    def has_own_tmp(self) -> bool: ...
    @property
    def is_full(self) -> bool:
        """Whether a job would have to wait for another to end."""

    @property
    def remedy(self) -> str | None:
        """How to get a normal machine for jobs, if they have none."""

    def describe(self) -> str: ...
    async def ensure_reachable(self, *, wait: bool) -> None: ...
    async def toolchain(self) -> Toolchain: ...
    async def run(self, job: Job, limits: Limits) -> Ran: ...
    async def serve(self, service: Service, root: Path, limits: Limits, started: Callable[[int], object]) -> Ran: ...


class Sandbox:
    def __init__(self, scratch: Path, executor: Executor, limits: Limits) -> None:
        """Services' sockets and logs go in run/, beside `scratch`."""
        self.executor = executor
        self.limits = limits
        self.scratch = scratch
        self._max_jobs = len(os.sched_getaffinity(0)) + 1
        self._semaphore = asyncio.Semaphore(self._max_jobs)
        self._jobs = 0
        self.can_chmod = True
        self._owner = os.geteuid(), os.getegid()  # of the files that jobs make

    @property
    def jobs_waiting(self) -> int:
        return max(0, self._jobs - self._max_jobs)

    @property
    def can_serve(self) -> bool:
        return self.executor.can_serve

    @property
    def has_own_tmp(self) -> bool:
        """Whether a job finds its root's tmp/ at /tmp."""
        return self.executor.has_own_tmp

    def describe(self) -> str:
        return self.executor.describe() + ("" if self.can_chmod else f". {NO_CHMOD} {NO_CHMOD_FIX}")

    async def toolchain(self) -> Toolchain:
        """The stack's own tools."""
        return await self.executor.toolchain()

    def lasting_root(self, name: str) -> Path:
        """Where a root goes that outlasts its jobs."""
        return self.scratch / self._unguessable(name)

    def socket_path(self, name: str) -> Path:
        """A service's Unix socket, by a path that is short however deep the home is. Valid in this process only."""
        return self._sockets / self._unguessable(name)

    def log(self, name: str) -> Path:
        return self._logs / f"{quote(name, safe='')}.log"

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Only about as many jobs run at once as there are processors."""
        self._jobs += 1
        try:
            async with self._semaphore:
                yield
        finally:
            self._jobs -= 1

    @asynccontextmanager
    async def folder(self) -> AsyncIterator[Path]:
        """A throwaway root for a job, which holds a slot."""
        async with self.slot(), self._root() as root:
            yield root

    def hand_over(self, paths: Iterable[Path]) -> None:
        """Root's jobs run as nobody, who must own a file to set its mode or times, and a repository to use it."""
        for path in paths if self._owner[0] != os.geteuid() else ():
            with suppress(OSError):
                if path.lstat().st_uid != self._owner[0]:
                    os.lchown(path, *self._owner)

    async def hand_over_all(self, root: Path) -> None:
        """For a folder in which no job has run, and which has no hard link to a file outside."""
        if self._owner[0] != os.geteuid():
            owner = "+{}:+{}".format(*self._owner)
            await (await asyncio.create_subprocess_exec("chown", "-hRP", owner, "--", root)).wait()

    async def run(self, job: Job, *, disk_bytes: int | None = None) -> Ran:
        memory_bytes = min(job.memory_bytes or self.limits.memory_bytes, self.limits.memory_bytes)
        limits = replace(self.limits, memory_bytes=memory_bytes, disk_bytes=disk_bytes or self.limits.disk_bytes)
        return await self.executor.run(job, limits)

    async def retry_if_interrupted(self, first: Callable[[], Awaitable[T]], retry: Callable[[], Awaitable[T]]) -> T:
        """Calls `first`. If the runner goes away meanwhile, calls `retry` once the runner is back."""
        attempt = first
        for _ in range(_RERUNS):
            with suppress(Interrupted):
                return await attempt()
            await self.executor.ensure_reachable(wait=True)  # by then it has killed what was left of the job
            attempt = retry
        return await attempt()

    async def serve(self, service: Service, started: Callable[[int], object]) -> Ran:
        """Runs a service until it exits. If cancelled, it gets TERM, then KILL after 10 s. Output goes to its log."""
        if not self.can_serve:
            raise AnthillError(f"Services cannot run here. The sandbox is {self.describe()}", "CANNOT_SERVE", 501)
        async with self._root() as root:
            return await self.executor.serve(service, root, self.limits, started)

    async def isolation_fault(self, *, setup: bool = False) -> str | None:
        """Tests isolation by trying, from inside, a file and a port of our own. Returns what is wrong, or None."""
        with tempfile.NamedTemporaryFile(dir=self.scratch) as canary, socket.create_server(("127.0.0.1", 0)) as server:
            connect = "" if setup else f"(: >/dev/tcp/127.0.0.1/{server.getsockname()[1]}); "
            command = f"cat {shlex.quote(canary.name)} && echo read; {connect}: >own; chmod +x own"
            try:
                await self.executor.ensure_reachable(wait=False)
                async with self._root() as root:
                    ran = await self.run(Job(command, root, timeout=30, setup=setup))
                    if ran.exit_code == 0:
                        made = (root / "tree/own").stat()
                        self._owner = made.st_uid, made.st_gid
                        self.can_chmod = bool(made.st_mode & 0o100)
            except AnthillError as error:
                return str(error).removesuffix(".")
            poller = select.poll()
            poller.register(server, select.POLLIN)
            reached = poller.poll(0)
        if ran.exit_code != 0:
            return ran.stderr.strip().rpartition("\n")[2] or "a command could not start"
        if ran.stdout:
            return "a command read a file outside"
        return "a command reached a port outside" if reached else None

    def _unguessable(self, name: str) -> str:
        """In a runner, a job can connect to any socket whose path it knows."""
        return hashlib.sha256(self._salt + name.encode()).hexdigest()[:16]

    @asynccontextmanager
    async def _root(self) -> AsyncIterator[Path]:
        (root := self.scratch / secrets.token_hex(8)).mkdir(mode=0o700)
        try:
            make_job_folders(root)
            yield root
        finally:
            await asyncio.shield(remove(root))

    @cached_property
    def _salt(self) -> bytes:
        """It is stored, so that an agent's tree has the same path after a restart."""
        if not (file := self._logs.with_name("salt")).exists():
            write_private(file, secrets.token_hex())
        return file.read_bytes()

    @cached_property
    def _sockets(self) -> Path:
        (folder := self.scratch.parent / SERVICE_SOCKETS).mkdir(parents=True, exist_ok=True)
        return Path(f"/proc/self/fd/{os.open(folder, os.O_PATH)}")

    @cached_property
    def _logs(self) -> Path:
        (folder := self.scratch.parent / "run/logs").mkdir(parents=True, exist_ok=True)
        return folder


async def open_sandbox(scratch: Path, limits: Limits, *, bubblewrap: bool) -> Sandbox:
    """The strongest sandbox that works on this host, after clearing away what a crashed guardian left."""
    await asyncio.to_thread(kill_orphans, scratch)
    await asyncio.gather(empty(scratch), empty(scratch.parent / SERVICE_SOCKETS))
    abi, program = landlock.abi_version(), shutil.which("bwrap") if bubblewrap else None
    fault = None
    if program:  # Landlock's first version forbids moves between folders, and the mounts do its work
        sandbox = Sandbox(scratch, Host(Isolation(program, abi if abi > 1 else 0), scratch), limits)
        if (fault := await sandbox.isolation_fault()) is None:
            return sandbox
    fix = remedy(program, fault) if bubblewrap else TURNED_OFF
    sandbox = Sandbox(scratch, Host(Isolation(None, abi), scratch, fix), limits)
    if fault := await sandbox.isolation_fault() if abi else "this kernel has no Landlock":
        raise AnthillError(f"No sandbox works here: without bubblewrap, {fault}. {fix}")
    return sandbox


def make_job_folders(root: Path) -> None:
    for name in JOB_FOLDERS:
        (root / name).mkdir(parents=True)


async def empty(folder: Path) -> None:
    """Removes a folder's contents. The folder itself stays, since it may be a mount point."""
    await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
    await asyncio.to_thread(folder.chmod, 0o700)
    for name in await asyncio.to_thread(os.listdir, folder):
        await remove(folder / name)


async def remove(folder: Path) -> None:
    """Removes a folder, however deeply a job nested it and whatever modes it set."""
    script = 'rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }'
    await (await asyncio.create_subprocess_exec("sh", "-c", script, "sh", folder)).wait()
