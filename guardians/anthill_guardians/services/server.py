"""The second HTTP server in the guardians' process, which gives /svc/ a port of its own."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import uvicorn

from anthill.base.errors import AnthillError
from anthill.serving.app import AbruptServer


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
        serving = asyncio.create_task(AbruptServer(config).serve([listener]))
        try:
            yield
        finally:
            serving.cancel()
