"""The `Executor` that runs jobs as children of this process: of the guardians when embedded, or of the runner."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.sandbox import process
from anthill_guardians.sandbox.isolation import Isolation, Job, Limits, Service
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.service import serve

_MARKER = "ANTHILL_SANDBOX"


class Host:
    is_full = False

    def __init__(self, isolation: Isolation, owner: Path, remedy: str | None = None) -> None:
        """Jobs carry `owner` in an environment variable, so that `kill_orphans` can find them after a crash."""
        self.isolation = isolation
        self.remedy = remedy
        self.can_serve = self.has_own_tmp = isolation.namespaces != "host"
        self._marker = {_MARKER: str(owner)}

    def describe(self) -> str:
        return self.isolation.describe() + (f". {self.remedy}" if self.remedy else "")

    async def ensure_reachable(self, *, wait: bool) -> None:
        """This host is always reachable."""

    async def toolchain(self) -> Toolchain:
        return await asyncio.to_thread(find_toolchain, os.environ)

    async def run(self, job: Job, limits: Limits) -> Ran:
        return await process.run(
            replace(job, variables=job.variables | self._marker), self.isolation, limits, self._marker
        )

    async def serve(self, service: Service, root: Path, limits: Limits, started: Callable[[int], object]) -> Ran:
        return await serve(service, root, self.isolation, limits, self._marker, started)


def kill_orphans(owner: Path) -> None:
    for orphan in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if orphan.environ().get(_MARKER) == str(owner):
                os.killpg(os.getpgid(orphan.pid), signal.SIGKILL)
