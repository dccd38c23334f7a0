"""The guardians' link to one server: made when it is first needed, tried before each call, and made again if broken."""

import asyncio
import importlib
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from anthill.contracts.turn.tools import Tool, ToolServer
from anthill_guardians.mcp.file import EVERY_OTHER, Server
from anthill_guardians.mcp.schemas import one_line, signature

if TYPE_CHECKING:
    from mcp import types

    from anthill_guardians.mcp.session import Session

START_SECONDS = 60
RETRY_SECONDS = 10
_TOOL_NAME = re.compile(r"[\w.-]{1,128}", re.ASCII)


class Link:
    def __init__(self, name: str, server: Server, logs: Path) -> None:
        self.name = name
        self.server = server
        self.state: Literal["connected", "connecting", "down"] = "connecting"
        self.detail = ""
        self.session: Session | None = None
        self.tools: dict[str, types.Tool] = {}
        self._log = logs / f"mcp-{name}.log"
        self._tried = 0.0
        self._checking: asyncio.Task[None] | None = None
        self._holder: asyncio.Task[None] | None = None
        self._let_go = asyncio.Event()

    @property
    def is_due(self) -> bool:
        return self.state == "down" and time.monotonic() > self._tried + RETRY_SECONDS

    def check(self) -> asyncio.Task[None]:
        """List its tools, on a new session if the old one fails. Unlike a call, that is safe to repeat."""
        if self._checking is None or self._checking.done():
            self._checking = asyncio.create_task(self._check())
        return self._checking

    async def close(self) -> None:
        if self._checking:
            self._checking.cancel()
            await asyncio.wait([self._checking])
        await self._hang_up()
        self.state, self.detail = "down", "It was disconnected."

    def view(self) -> ToolServer:
        tools = [
            Tool(
                name=f"{self.name}.{name}",
                description=one_line(tool.description or tool.title or "", 300),
                arguments=signature(tool.input_schema),
                castes=self.server.castes_of(name),
            )
            for name, tool in self.tools.items()
        ]
        detail = self.detail
        if self.state == "connected" and (lacking := self.server.tools.keys() - {EVERY_OTHER, *self.tools}):
            detail = f"The file names tools that it lacks: {', '.join(sorted(lacking))}."
        return ToolServer(
            name=self.name, transport=self.server.transport, state=self.state, detail=one_line(detail, 500), tools=tools
        )

    async def _check(self) -> None:
        if self.session:
            with suppress(Exception):  # whatever it was, a new session either mends it or meets it again
                async with asyncio.timeout(self.server.timeout):
                    self._connected(self.session, await self.session.tools())
                    return
        await self._hang_up()
        await asyncio.to_thread(importlib.import_module, "anthill_guardians.mcp.session")
        settled, self._let_go = asyncio.Event(), asyncio.Event()
        self._holder = asyncio.create_task(self._hold(settled))
        await settled.wait()

    async def _hold(self, settled: asyncio.Event) -> None:
        """The SDK's session must end in the task that began it."""
        from anthill_guardians.mcp.session import cause_of, open_session

        try:
            async with asyncio.timeout(START_SECONDS) as limit, open_session(self.server, self._log) as session:
                self._connected(session, await session.tools())
                limit.reschedule(None)
                settled.set()
                await self._let_go.wait()
        except Exception as error:
            self.state, self.detail = "down", cause_of(error, self.server, self._log)
            self.session, self.tools, self._tried = None, {}, time.monotonic()
        finally:
            settled.set()

    def _connected(self, session: "Session", tools: "list[types.Tool]") -> None:
        self.state, self.detail, self.session = "connected", "", session
        self.tools = {tool.name: tool for tool in tools if _TOOL_NAME.fullmatch(tool.name)}

    async def _hang_up(self) -> None:
        was_up, self.session = self.session is not None, None
        if self._holder:
            self._let_go.set()
            await asyncio.wait([self._holder], timeout=5 * was_up)
            self._holder.cancel()  # it is still starting, or its farewell hangs
            await asyncio.wait([self._holder])
