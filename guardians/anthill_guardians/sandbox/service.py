"""Runs one service until it exits, exceeds a limit or is stopped. Opens its Unix socket and writes its log."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from anthill.contracts.guardians.checks import Limit
from anthill_guardians.sandbox import child
from anthill_guardians.sandbox.isolation import Isolation, Job, Limits, Service
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.sockets import listen_at
from anthill_guardians.sandbox.watchdog import Watchdog, process_tree

GRACE_SECONDS = 10
MAX_LOG_BYTES = 2**20
_WATCH_SECONDS = 3
_LOG_PAUSE_SECONDS = 0.05


class _Log(child.Listener):
    """Writes a service's log. Endless output is throttled to about 1 MB a second, so it costs us little."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.exited: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._file = file

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        pipe = transport.get_pipe_transport(1)
        assert isinstance(pipe, asyncio.ReadTransport)
        self._pipe = pipe

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._pipe.pause_reading()
        loop = asyncio.get_running_loop()
        written = loop.run_in_executor(None, self._append, data)
        written.add_done_callback(lambda _: loop.call_later(_LOG_PAUSE_SECONDS, self._pipe.resume_reading))

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def _append(self, data: bytes) -> None:
        with self._file.open("ab") as log:
            size = log.tell() + log.write(data)
        if size > MAX_LOG_BYTES:
            newer = self._file.with_name(f"{self._file.name}.part")
            newer.write_bytes(self._file.read_bytes()[-MAX_LOG_BYTES // 2 :])
            newer.rename(self._file)


async def serve(
    service: Service,
    root: Path,
    isolation: Isolation,
    limits: Limits,
    marker: dict[str, str],
    started: Callable[[int], object],
) -> Ran:
    began = time.monotonic()
    job = Job(service.command, root, math.inf, service.variables | marker, service.readable, writable=service.writable)
    job = replace(job, measured=service.measured, memory_bytes=limits.memory_bytes)  # it is watched only now and then
    log = _Log(service.log)
    with listen_at(service.socket_path) as listener:
        transport = await child.start(
            log,
            job,
            isolation,
            limits,
            marker,
            service_socket=(listener.fileno(), service.port),
            stderr=asyncio.subprocess.STDOUT,
        )
    leader = transport.get_pid()
    watchdog = Watchdog(leader, job, limits, isolation)
    limit: Limit | None = None
    try:
        started(leader)
        while not limit and not (await asyncio.wait([log.exited], timeout=_WATCH_SECONDS))[0]:
            limit = await asyncio.to_thread(watchdog.limit_passed)
    except asyncio.CancelledError:
        await asyncio.to_thread(_ask_to_stop, leader)
        await asyncio.wait([log.exited], timeout=GRACE_SECONDS)
        raise
    finally:
        await child.end(transport, log, isolation)
    return Ran(transport.get_returncode() or 0, "", "", time.monotonic() - began, limit)


def _ask_to_stop(leader: int) -> None:
    """Sends TERM to the job's processes, but not to their leader, whose exit would kill the rest at once."""
    for process in process_tree(leader):
        if process.pid != leader:
            with suppress(psutil.Error):
                process.terminate()
