"""The public API: /api/v1/tools and /mcp/reconnect."""

from fastapi import APIRouter

from anthill.base.wire import Page
from anthill.clients.tools import ToolsClient
from anthill.contracts.turn.tools import ToolServer
from anthill_kernel.web.paging import Paging


def tool_routes(guardians: ToolsClient) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/tools")
    async def tools(page: Paging) -> Page[ToolServer]:
        """List each MCP server with its tools. Every server is queried now, which starts those that are programs."""
        return page.of(await guardians.servers(fresh=True))

    @router.post("/mcp/reconnect")
    async def reconnect(page: Paging) -> Page[ToolServer]:
        """Reload the file of MCP servers, and reconnect to each. Calls in progress lose their results."""
        return page.of(await guardians.reconnect())

    return router
