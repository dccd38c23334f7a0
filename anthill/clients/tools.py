"""The kernel's HTTP client for the guardians' MCP servers."""

import httpx2 as httpx

from anthill.clients.http import ServiceClient
from anthill.contracts.turn.tools import ToolServer, ToolServers


class ToolsClient(ServiceClient):
    def __init__(self, http: httpx.AsyncClient, url: str, secret: str) -> None:
        super().__init__(http, f"{url}/mcp", {"X-Life-Secret": secret})

    async def servers(self, *, fresh: bool = False) -> list[ToolServer]:
        """With `fresh`, each server is contacted now."""
        return ToolServers.model_validate_json((await self._send("GET", f"/servers?fresh={fresh}")).content).root

    async def reconnect(self) -> list[ToolServer]:
        return ToolServers.model_validate_json((await self._send("POST", "/reconnect")).content).root
