"""Starts and ends a job's process group, so that none of it outlives whoever asked for it."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from anthill_guardians.sandbox.isolation import Isolation, Job, Limits

# Bubblewrap's two processes each ask to die with their parent, but only once they are well under way. If the parent
# dies sooner, they stay for ever. So a warden in their group, outside the walls, kills it when our pipe to it closes.
_WARDEN = """{ (trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & } 3<&0; exec "$@" </dev/null"""


class Listener(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.closed = asyncio.Event()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


async def start(
    listener: Listener,
    job: Job,
    isolation: Isolation,
    limits: Limits,
    marker: dict[str, str],
    *,
    door: tuple[int, int] | None = None,
    stderr: int = PIPE,
) -> asyncio.SubprocessTransport:
    with isolation.around(job, limits, door) as (command, descriptors):
        starting = asyncio.create_task(
            asyncio.get_running_loop().subprocess_exec(
                lambda: listener,
                *(["/bin/sh", "-c", _WARDEN, "warden"] if isolation.bubblewrap else []),
                *command,
                stdin=PIPE if isolation.bubblewrap else DEVNULL,
                stderr=stderr,
                cwd=job.root / "tree",
                env=marker,
                pass_fds=descriptors,
                start_new_session=True,
            )
        )
        try:
            return (await asyncio.shield(starting))[0]
        except asyncio.CancelledError:  # asyncio itself would kill only the group's leader
            await end((await starting)[0], listener)
            raise


async def end(transport: asyncio.SubprocessTransport, listener: Listener) -> None:
    # With bubblewrap, the group holds the namespace's init, which takes the rest with it. Without, none can leave.
    with suppress(ProcessLookupError):
        os.killpg(transport.get_pid(), signal.SIGKILL)
    try:
        await listener.closed.wait()
    finally:
        transport.close()
