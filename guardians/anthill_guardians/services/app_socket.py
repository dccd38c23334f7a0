"""The one way to a service: a Unix socket that leads to its port behind the walls."""

from contextlib import suppress
from pathlib import Path

import httpx2 as httpx

MAX_REQUESTS = 64
HOP_HEADERS = frozenset(
    ("connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade", "expect")
)
"""They describe one connection, so they are never passed on to the next."""


class AppSocket:
    def __init__(self, socket: Path, port: int) -> None:
        self.origin = f"http://localhost:{port}"
        # No connection is kept, since a restart would leave it dead. A door carries no TLS.
        limits = httpx.Limits(max_connections=MAX_REQUESTS, max_keepalive_connections=0)
        self._transport = httpx.AsyncHTTPTransport(uds=str(socket), limits=limits, verify=False)

    async def send(self, request: httpx.Request) -> httpx.Response:
        return await self._transport.handle_async_request(request)

    async def answers(self) -> bool:
        """With any HTTP status."""
        with suppress(httpx.TransportError):
            await (await self.send(httpx.Request("GET", self.origin))).aclose()
            return True
        return False
