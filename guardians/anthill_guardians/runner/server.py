"""The runner's socket server. It is stateless: a job lives only as long as the connection that requested it."""

import asyncio
import os
import signal
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from anthill.base.errors import AnthillError
from anthill_guardians.runner import protocol
from anthill_guardians.runner.protocol import About, Ended, Hello, Refused, Run, Serve, Started, line
from anthill_guardians.sandbox import landlock
from anthill_guardians.sandbox.host import Host, kill_orphans
from anthill_guardians.sandbox.isolation import Isolation
from anthill_guardians.sandbox.sockets import listen_at


class _Runner:
    def __init__(self, host: Host, about: About, *, installer: bool) -> None:
        self._host = host
        self._about = about
        self._installer = installer

    async def handle_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            try:
                request = protocol.REQUEST.validate_json(await reader.readline())
            except (ValueError, ConnectionError):
                writer.write(line(Refused(cause="it cannot read the order; is it of the same release?")))
                return
            work = asyncio.create_task(self._execute(request, writer))
            work.add_done_callback(lambda _: writer.close())
            try:
                with suppress(ConnectionError, asyncio.CancelledError):  # the client left, or we are stopping
                    while await reader.read(1):
                        work.cancel()
            finally:
                while not work.done():  # a second cancellation cuts a service's grace short
                    work.cancel()
                    await asyncio.wait([work], timeout=0.1)

    async def _execute(self, request: protocol.Request, writer: asyncio.StreamWriter) -> None:
        try:
            match request:
                case Hello():
                    writer.write(line(self._about))
                    return
                case Run(job=job) if job.setup == self._installer:
                    ran = await self._host.run(job, request.limits)
                case Serve() if self._host.can_serve:
                    ran = await self._host.serve(
                        request.service, request.root, request.limits, lambda pid: writer.write(line(Started(pid=pid)))
                    )
                case _:
                    raise AnthillError("it runs only set-up commands" if self._installer else "it may give no network")
        except FileNotFoundError as error:
            writer.write(line(Refused(cause=f"it has no {error.filename}; mount that folder at the same path")))
        except (AnthillError, OSError) as error:
            writer.write(line(Refused(cause=str(error).removesuffix("."))))
        else:
            stdout, stderr = ran.stdout.encode(), ran.stderr.encode()
            ended = Ended(ran=replace(ran, stdout="", stderr=""), stdout_bytes=len(stdout), stderr_bytes=len(stderr))
            writer.writelines([line(ended), stdout, stderr])


async def serve(path: Path, *, installer: bool) -> None:
    if not (abi := landlock.abi_version()):
        raise AnthillError("This kernel has no Landlock, so nothing can run here. Use Linux 5.13 or later, with it on.")
    host = Host(Isolation(None, abi, offline=not installer and _has_only_loopback()), path)
    tools = await host.toolchain()
    if installer:  # pip ignores a plain HTTP index without it
        tools.variables["PIP_TRUSTED_HOST"] = os.environ.get("PIP_TRUSTED_HOST", "")
    isolation = host.describe()
    if not (installer or host.can_serve):
        isolation = "a runner that has a network, and so denies every socket. Give it `network_mode: none`"
    runner = _Runner(host, About(isolation=isolation, can_serve=host.can_serve, toolchain=tools), installer=installer)
    await asyncio.to_thread(kill_orphans, path)
    await asyncio.to_thread(path.parent.mkdir, parents=True, exist_ok=True)
    stopping = asyncio.Event()
    for stop in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(stop, stopping.set)
    server = await asyncio.start_unix_server(
        runner.handle_connection, sock=listen_at(path), limit=protocol.MAX_LINE_BYTES
    )
    with closing(server):  # `asyncio.run` then cancels the jobs
        await stopping.wait()


def _has_only_loopback() -> bool:
    """Some kernels put tunnel devices in every namespace. They are down, and we have no right to bring them up."""
    flags = (interface.flags.split(",") for interface in psutil.net_if_stats().values())
    return all("loopback" in flag for flag in flags if "up" in flag)
