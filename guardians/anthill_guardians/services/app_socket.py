"""The HTTP client for a service: connects through the Unix socket that is relayed to its port inside the sandbox."""

from contextlib import suppress
from pathlib import Path

import httpx2 as httpx

MAX_REQUESTS = 64
HOP_HEADERS = frozenset(
    ("connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade", "expect")
)
"""Hop-by-hop headers: they describe one connection, so they are never forwarded."""


class AppSocket:
    def __init__(self, socket: Path, port: int) -> None:
        self.origin = f"http://localhost:{port}"
        # No connection is kept, since a restart would leave it dead. The socket carries no TLS.
        limits = httpx.Limits(max_connections=MAX_REQUESTS, max_keepalive_connections=0)
        self._transport = httpx.AsyncHTTPTransport(uds=str(socket), limits=limits, verify=False)

    async def send(self, request: httpx.Request) -> httpx.Response:
        return await self._transport.handle_async_request(request)

    async def answers(self) -> bool:
        """Whether the service answers HTTP, with any status."""
        with suppress(httpx.TransportError):
            await (await self.send(httpx.Request("GET", self.origin))).aclose()
            return True
        return False
