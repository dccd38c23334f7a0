"""A program that `anthill check` starts: it runs a check in the current folder with no sandbox, as the user would.

Its input is an `OutsideRequest`, and it prints a `CheckResult`. No service ever starts it.
"""

import asyncio
import os
import shutil
import signal
import sys
import time
from asyncio.subprocess import DEVNULL
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from anthill.base.passwords import echoes
from anthill.base.redaction import OutputRedactor, Redactor
from anthill.contracts.guardians.checks import CheckRequest, CheckResult, Limit, OutsideRequest
from anthill_guardians.checks.run import run_check
from anthill_guardians.sandbox.process import Output, Ran

_MAX_OUTPUT_BYTES = 16 * 2**20
_CLOSE_SECONDS = 2


@dataclass(frozen=True)
class _UsersFolder:
    root: Path
    folder: Path
    variables: dict[str, str]

    async def run(self, command: str, timeout: float, variables: dict[str, str]) -> Ran:
        started, output = time.monotonic(), Output(_MAX_OUTPUT_BYTES)
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: output,
            *(shutil.which("bash", path=os.defpath) or "/bin/sh", "-c", command),
            stdin=DEVNULL,
            cwd=self.folder,
            env=self.variables | variables,
            start_new_session=True,
        )
        try:
            has_ended, _ = await asyncio.wait([output.ended], timeout=timeout)
            limit: Limit | None = output.ended.result() if has_ended else "time"
            seconds = time.monotonic() - started
        finally:
            with suppress(ProcessLookupError):
                os.killpg(transport.get_pid(), signal.SIGKILL)
            with suppress(TimeoutError):  # a daemon that left the group may hold the pipes open
                await asyncio.wait_for(output.closed.wait(), _CLOSE_SECONDS)
            transport.close()
        stdout, stderr = (stream.decode(errors="replace") for stream in output.streams.values())
        return Ran(transport.get_returncode() or 0, stdout, stderr, seconds, limit)

    async def redactor(self, command: str = "") -> Redactor:
        return OutputRedactor(echoes(command, variables={}))


async def _check(request: OutsideRequest, tree: _UsersFolder) -> CheckResult:
    check = CheckRequest(commit="0" * 40, command=request.command)
    task = asyncio.create_task(run_check(tree, check, request.timeout, set(request.files)))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    return await task


def _main() -> None:
    request = OutsideRequest.model_validate_json(sys.stdin.buffer.read())
    with TemporaryDirectory(prefix="anthill-", ignore_cleanup_errors=True) as root, suppress(asyncio.CancelledError):
        result = asyncio.run(_check(request, _UsersFolder(Path(root).resolve(), Path.cwd(), dict(os.environ))))
        sys.stdout.buffer.write(result.model_dump_json().encode())


if __name__ == "__main__":
    _main()
