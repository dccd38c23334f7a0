"""The runner's container as one job's machine: lent to a job at a time, and cleared of all that the job left."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill_guardians.sandbox.sandbox import remove

_SHARED_MEMORY = (Path("/dev/shm"), Path("/dev/mqueue"))
_DYING_SECONDS = 0.002


class Container:
    def __init__(self, tmp: Path) -> None:
        if os.getpid() != 1:
            cause = "After each job the runner kills every other process, so it must be its container's first"
            raise AnthillError(f"{cause}. Start it as docker-compose.yml does, with `init: false`.")
        self._tmp = tmp
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def lent(self, root: Path, *, keep_tmp: bool = False) -> AsyncIterator[None]:
        """The job's /tmp starts as a copy of its root's tmp/."""
        kept = root / "tmp"
        async with self._lock:
            await self._clear()  # at no cost, unless the last job's clearing was cut short
            if entries := _entries(kept):
                await _run("cp", "-a", "--", *entries, self._tmp)
            try:
                yield
                if keep_tmp:
                    await remove(kept)
                    await _run("cp", "-aT", "--", self._tmp, kept)
            finally:
                await self._clear()

    async def _clear(self) -> None:
        await _end_children()
        for folder in (self._tmp, *_SHARED_MEMORY):
            for entry in _entries(folder):
                await remove(entry)
            if _entries(folder):
                raise AnthillError(f"it cannot remove what an earlier job left in {folder}")
        if _has_ipc_objects():
            await _run("ipcrm", "--all")


def _entries(folder: Path) -> list[Path]:
    return [*folder.iterdir()] if folder.is_dir() and not folder.is_symlink() else []


async def _end_children() -> None:
    """A killed process holds its ports until it is gone, and the copy for a cancelled job may still be running."""
    with suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:  # noqa: ASYNC222 (it does not block)
                with suppress(ProcessLookupError):
                    os.kill(-1, signal.SIGKILL)
                await asyncio.sleep(_DYING_SECONDS)


def _has_ipc_objects() -> bool:
    return any(len(table.read_text().splitlines()) > 1 for table in Path("/proc/sysvipc").glob("*"))


async def _run(*command: str | Path) -> None:
    await (await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.DEVNULL)).wait()
