"""Starts and kills a job's process group, so that no process of the job outlives the process that started it."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from anthill_guardians.sandbox.isolation import Isolation, Job, Limits

# Bubblewrap's two processes each ask to die with their parent, but only late in their start-up. If the parent dies
# sooner, they stay for ever. So a subshell in their group, outside the sandbox, kills the group when our pipe closes.
_KILL_GROUP_ON_EXIT = """{ (trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & } 3<&0; exec "$@" </dev/null"""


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
    service_socket: tuple[int, int] | None = None,
    stderr: int = PIPE,
) -> asyncio.SubprocessTransport:
    with isolation.command_line(job, limits, service_socket) as (command, descriptors):
        starting = asyncio.create_task(
            asyncio.get_running_loop().subprocess_exec(
                lambda: listener,
                *(["/bin/sh", "-c", _KILL_GROUP_ON_EXIT, "warden"] if isolation.bubblewrap else []),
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
            await end((await starting)[0], listener, isolation)
            raise


async def end(transport: asyncio.SubprocessTransport, listener: Listener, isolation: Isolation) -> None:
    # With bubblewrap, killing the namespace's init kills the rest. On the host, seccomp keeps all in the group.
    with suppress(ProcessLookupError):
        is_whole_container = isolation.container_tmp and os.getpid() == 1
        os.kill(-1 if is_whole_container else -transport.get_pid(), signal.SIGKILL)
    try:
        await listener.closed.wait()
    finally:
        transport.close()
