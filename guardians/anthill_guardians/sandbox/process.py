"""Runs one job until it exits or exceeds a limit. No process that it started outlives it."""

import asyncio
import time
from dataclasses import dataclass

from anthill.contracts.guardians.checks import Limit
from anthill_guardians.sandbox import child
from anthill_guardians.sandbox.isolation import Isolation, Job, Limits
from anthill_guardians.sandbox.watchdog import Watchdog

_WATCH_SECONDS = 0.25


@dataclass(frozen=True)
class Ran:
    exit_code: int
    stdout: str
    stderr: str
    seconds: float
    limit: Limit | None


class Output(child.Listener):
    def __init__(self, max_bytes: int) -> None:
        super().__init__()
        self.streams = {1: bytearray(), 2: bytearray()}
        self.ended: asyncio.Future[Limit | None] = asyncio.get_running_loop().create_future()
        self._bytes_left = max_bytes

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            self.end("output")
        else:
            self.streams[fd] += data

    def process_exited(self) -> None:
        self.end(None)

    def end(self, limit: Limit | None) -> None:
        if not self.ended.done():
            self.ended.set_result(limit)


async def run(job: Job, isolation: Isolation, limits: Limits, marker: dict[str, str]) -> Ran:
    started = time.monotonic()
    transport = await child.start(output := Output(limits.output_bytes), job, isolation, limits, marker)
    watchdog = Watchdog(transport.get_pid(), job, limits, isolation)
    limit: Limit | None = None
    try:
        while not (await asyncio.wait([output.ended], timeout=_WATCH_SECONDS))[0]:
            if time.monotonic() - started > job.timeout:
                limit = "time"
                break
            # Measuring a large tree takes long, and a job that ends meanwhile should not wait for it.
            measuring = asyncio.get_running_loop().run_in_executor(None, watchdog.limit_passed)
            await asyncio.wait([output.ended, measuring], return_when=asyncio.FIRST_COMPLETED)
            if measuring.done() and (limit := measuring.result()):
                break
        limit = limit or output.ended.result()
    finally:
        await child.end(transport, output, isolation)
    stdout, stderr = (stream.decode(errors="replace") for stream in output.streams.values())
    return Ran(transport.get_returncode() or 0, stdout, stderr, time.monotonic() - started, limit)
