"""MCP routes: ants call tools, and the kernel lists and reconnects servers."""

from fastapi import APIRouter, Request

from anthill.base.errors import Refusal
from anthill.contracts.turn.approvals import Ask
from anthill.contracts.turn.tools import ToolCall, ToolResult, ToolServer
from anthill_guardians.mcp.toolbox import Toolbox
from anthill_guardians.permits import require_approval
from anthill_guardians.routes.audited import AUDIT_START, AuditedRoute, CallerDep, ReceiptKey


def call_routes(toolbox: Toolbox) -> APIRouter:
    router = APIRouter(prefix="/mcp", route_class=AuditedRoute, dependencies=AUDIT_START)

    @router.post("/call")
    async def call(body: ToolCall, caller: CallerDep, request: Request, key: ReceiptKey = None) -> ToolResult:
        if caller.grant is None:
            raise Refusal("a tool is called with a turn's token, which names the caste")
        ask = Ask(action="mcp_tool", tool=body.tool, arguments=body.arguments, key=key)
        return await toolbox.call(caller.grant, body, key, lambda: require_approval(request, ask))

    return router


def server_routes(toolbox: Toolbox) -> APIRouter:
    router = APIRouter(prefix="/mcp")

    @router.get("/servers")
    async def servers(fresh: bool = False) -> list[ToolServer]:
        """Lists the MCP servers and their tools. Not audited, since a colony calls it before every turn."""
        return await (toolbox.examine() if fresh else toolbox.known())

    @router.post("/reconnect")
    async def reconnect() -> list[ToolServer]:
        return await toolbox.reconnect()

    return router
