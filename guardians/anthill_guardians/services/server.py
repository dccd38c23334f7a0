"""The second HTTP server in the guardians' process, which gives /svc/ a port of its own."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from anthill.base.errors import AnthillError


class _SecondaryServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are left to the main server, since the process exits when that stops."""
        yield


@asynccontextmanager
async def also_serving(app: Callable[..., Awaitable[None]], host: str, port: int) -> AsyncIterator[None]:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = f"Port {port}, for /svc/, cannot be opened: {os.strerror(error.errno or 0)}."
        raise AnthillError(f"{cause} Free it, or set ANTHILL_PORT_BASE to another number.", "PORT_IN_USE") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_keep_alive=120)
    with listener:
        serving = asyncio.create_task(_SecondaryServer(config).serve([listener]))
        try:
            yield
        finally:
            serving.cancel()
