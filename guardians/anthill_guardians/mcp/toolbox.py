"""Authorizes and makes MCP tool calls. Receipts on disk keep a turn from making the same call twice."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import Settings
from anthill.contracts.findings import Finding
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.tools import ToolCall, ToolResult, ToolServer
from anthill_guardians.mcp.connection import Connection
from anthill_guardians.mcp.file import read_servers
from anthill_guardians.mcp.schemas import require_fit
from anthill_guardians.receipts import Receipts

WAIT_SECONDS = 30
_SENT_UNANSWERED = ToolResult(status="unknown", text="The guardians restarted before the answer came.")


class Toolbox:
    def __init__(self, settings: Settings, colonies: Path) -> None:
        self._settings = settings
        self._receipts = Receipts(colonies, "tool-calls")
        self._connections = self._read()

    async def examine(self) -> list[ToolServer]:
        """Checks every server now, and returns their states."""
        return await self._views_after(connection.check() for connection in self._connections.values())

    async def known(self) -> list[ToolServer]:
        """The last known states. Waits only for a server's first start; a down server is retried in the background."""
        for connection in self._connections.values():
            if connection.is_retry_due:
                connection.check()
        return await self._views_after(
            connection.check() for connection in self._connections.values() if connection.state == "connecting"
        )

    async def reconnect(self) -> list[ToolServer]:
        """Rereads the servers file and reconnects. An invalid file changes nothing."""
        old, self._connections = self._connections, self._read()
        await asyncio.gather(*(connection.close() for connection in old.values()))
        return await self.examine()

    def findings(self) -> list[Finding]:
        """A warning for each server that was down when last tried. Starts no server."""
        fix = "Fix it, or its entry in ANTHILL_MCP_SERVERS, and run `anthill tools --reconnect`."
        return [
            Finding(
                name=f"mcp {connection.name}",
                status="warning",
                detail=f"Ants lack its tools. {connection.detail}",
                fix=fix,
            )
            for connection in self._connections.values()
            if connection.state == "down"
        ]

    async def call(
        self, grant: Grant, call: ToolCall, key: str | None, require_approval: Callable[[], None]
    ) -> ToolResult:
        """Approval is never requested for a call that would be refused, or that was already made."""
        server, _, name = call.tool.partition(".")
        connection = self._connections.get(server)
        if not (connection and "call" in grant.actions and grant.caste in connection.server.castes_of(name)):
            raise Refusal(f"{call.tool} is not among the {grant.caste}'s tools in this turn")
        async with self._receipts.hold(grant, key, call.text) as receipt:
            if earlier := receipt.read():
                return ToolResult.model_validate_json(earlier).model_copy(update={"replayed": True})
            await asyncio.wait([connection.check()])
            if not (session := connection.session):
                raise AnthillError(f"{server} is down, so the call was not made. {connection.detail}", "TOOL_DOWN", 502)
            if name not in connection.tools:
                raise Refusal(f"{server} has no tool named {name}")
            await asyncio.to_thread(require_fit, call.arguments, connection.tools[name].input_schema)
            require_approval()
            await receipt.write(_SENT_UNANSWERED)
            result = await session.call(call)
            await receipt.write(result)
            return result

    def _read(self) -> dict[str, Connection]:
        servers = read_servers(self._settings.anthill_mcp_servers)
        return {name: Connection(name, server, self._settings.logs) for name, server in servers.items()}

    async def _views_after(self, checks: Iterable[asyncio.Task[None]]) -> list[ToolServer]:
        if waited := list(checks):
            await asyncio.wait(waited, timeout=WAIT_SECONDS)
        return [connection.view() for connection in self._connections.values()]
