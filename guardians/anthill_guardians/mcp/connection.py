"""The connection to one MCP server: opened on first use, checked before each call, and reopened if broken."""

import asyncio
import importlib
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from anthill.contracts.turn.tools import Tool, ToolServer
from anthill_guardians.mcp.file import WILDCARD, Server
from anthill_guardians.mcp.schemas import one_line, signature

if TYPE_CHECKING:
    from mcp import types

    from anthill_guardians.mcp.session import Session

START_SECONDS = 60
RETRY_SECONDS = 10
_TOOL_NAME = re.compile(r"[\w.-]{1,128}", re.ASCII)


class Connection:
    def __init__(self, name: str, server: Server, logs: Path) -> None:
        self.name = name
        self.server = server
        self.state: Literal["connected", "connecting", "down"] = "connecting"
        self.detail = ""
        self.session: Session | None = None
        self.tools: dict[str, types.Tool] = {}
        self._log = logs / f"mcp-{name}.log"
        self._failed_at = 0.0
        self._checking: asyncio.Task[None] | None = None
        self._session_task: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()

    @property
    def is_retry_due(self) -> bool:
        return self.state == "down" and time.monotonic() > self._failed_at + RETRY_SECONDS

    def check(self) -> asyncio.Task[None]:
        """Lists the server's tools, on a new session if the old one fails. Unlike a call, that is safe to repeat."""
        if self._checking is None or self._checking.done():
            self._checking = asyncio.create_task(self._check())
        return self._checking

    async def close(self) -> None:
        if self._checking:
            self._checking.cancel()
            await asyncio.wait([self._checking])
        await self._disconnect()
        self.state, self.detail = "down", "It was disconnected."

    def view(self) -> ToolServer:
        tools = [
            Tool(
                name=f"{self.name}.{name}",
                description=one_line(tool.description or tool.title or "", 300),
                arguments=signature(tool.input_schema),
                castes=self.server.castes_of(name),
                input_schema=tool.input_schema,
            )
            for name, tool in self.tools.items()
        ]
        detail = self.detail
        if self.state == "connected" and (lacking := self.server.tools.keys() - {WILDCARD, *self.tools}):
            detail = f"The file names tools that it lacks: {', '.join(sorted(lacking))}."
        return ToolServer(
            name=self.name, transport=self.server.transport, state=self.state, detail=one_line(detail, 500), tools=tools
        )

    async def _check(self) -> None:
        if self.session:
            with suppress(Exception):  # a new session either fixes the failure or reports it
                async with asyncio.timeout(self.server.timeout):
                    self._connected(self.session, await self.session.tools())
                    return
        await self._disconnect()
        await asyncio.to_thread(importlib.import_module, "anthill_guardians.mcp.session")
        settled, self._closing = asyncio.Event(), asyncio.Event()
        self._session_task = asyncio.create_task(self._run_session(settled))
        await settled.wait()

    async def _run_session(self, settled: asyncio.Event) -> None:
        """The SDK's session must end in the task that began it."""
        from anthill_guardians.mcp.session import cause_of, open_session

        try:
            async with asyncio.timeout(START_SECONDS) as limit, open_session(self.server, self._log) as session:
                self._connected(session, await session.tools())
                limit.reschedule(None)
                settled.set()
                await self._closing.wait()
        except Exception as error:
            self.state, self.detail = "down", cause_of(error, self.server, self._log)
            self.session, self.tools, self._failed_at = None, {}, time.monotonic()
        finally:
            settled.set()

    def _connected(self, session: "Session", tools: "list[types.Tool]") -> None:
        self.state, self.detail, self.session = "connected", "", session
        self.tools = {tool.name: tool for tool in tools if _TOOL_NAME.fullmatch(tool.name)}

    async def _disconnect(self) -> None:
        was_up, self.session = self.session is not None, None
        if self._session_task:
            self._closing.set()
            await asyncio.wait([self._session_task], timeout=5 * was_up)
            self._session_task.cancel()  # the session is still starting, or its shutdown hangs
            await asyncio.wait([self._session_task])
