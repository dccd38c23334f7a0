"""The runner's socket server. It runs one job at a time, which lives only as long as its connection."""

import asyncio
import os
import secrets
import signal
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from anthill.base.errors import AnthillError
from anthill_guardians.runner import protocol
from anthill_guardians.runner.container import Container
from anthill_guardians.runner.places import claim
from anthill_guardians.runner.protocol import About, Ended, Hello, Refused, Run, Serve, Started, line
from anthill_guardians.sandbox import landlock
from anthill_guardians.sandbox.host import Host
from anthill_guardians.sandbox.isolation import Isolation
from anthill_guardians.sandbox.sockets import listen_at

_KEY_SECONDS = 10


class _Runner:
    def __init__(self, host: Host, container: Container, about: About, key: str, *, installer: bool) -> None:
        self._host = host
        self._container = container
        self._about = about
        self._key = f"{key}\n".encode()
        self._installer = installer

    async def handle_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            try:
                if not secrets.compare_digest(
                    await asyncio.wait_for(reader.readexactly(len(self._key)), _KEY_SECONDS), self._key
                ):
                    return
                request = protocol.REQUEST.validate_json(await reader.readline())
            except (OSError, EOFError):
                return
            except ValueError:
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
                    async with self._container.lent(job.root, keep_tmp=job.keep_tmp):
                        ran = await self._host.run(job, request.limits)
                case Serve(service=service, root=root) if not self._installer:
                    async with self._container.lent(root):
                        ran = await self._host.serve(
                            service, root, request.limits, lambda pid: writer.write(line(Started(pid=pid)))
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


async def serve(pool: Path, tmp: Path, *, installer: bool) -> None:
    if not (abi := landlock.abi_version()):
        raise AnthillError("This kernel has no Landlock, so nothing can run here. Use Linux 5.13 or later, with it on.")
    if not (installer or _has_only_loopback()):
        raise AnthillError("The runner has a network, which its jobs would get. Give it `network_mode: none`.")
    container, host = Container(tmp), Host(Isolation(None, abi, str(tmp)), pool)
    tools = await host.toolchain()
    if installer:  # pip ignores a plain HTTP index without it
        tools.variables["PIP_TRUSTED_HOST"] = os.environ.get("PIP_TRUSTED_HOST", "")
    path, key = claim(pool)
    runner = _Runner(host, container, About(isolation=host.describe(), toolchain=tools), key, installer=installer)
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
