"""Who may call which tool, and the receipts that keep a turn from making one call twice."""

import asyncio
import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from weakref import WeakValueDictionary

from anthill.base.errors import AnthillError, Refusal
from anthill.base.files import write_private
from anthill.base.settings import Settings
from anthill.contracts.findings import Finding
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.tools import ToolCall, ToolResult, ToolServer
from anthill_guardians.mcp.connection import Link
from anthill_guardians.mcp.file import read_servers
from anthill_guardians.mcp.schemas import require_fit

WAIT_SECONDS = 30
_SENT = ToolResult(status="unknown", text="The guardians restarted before the answer came.")


class Toolbox:
    def __init__(self, settings: Settings, colonies: Path) -> None:
        self._settings = settings
        self._colonies = colonies
        self._links = self._read()
        self._calling: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()

    async def examine(self) -> list[ToolServer]:
        """Each server, as it answers now."""
        return await self._after(link.check() for link in self._links.values())

    async def known(self) -> list[ToolServer]:
        """For a colony, which waits only for a server's first start. One that is down is tried behind its back."""
        for link in self._links.values():
            if link.is_due:
                link.check()
        return await self._after(link.check() for link in self._links.values() if link.state == "connecting")

    async def reconnect(self) -> list[ToolServer]:
        """A file with a mistake in it changes nothing."""
        old, self._links = self._links, self._read()
        await asyncio.gather(*(link.close() for link in old.values()))
        return await self.examine()

    def findings(self) -> list[Finding]:
        """For the servers that were down when last tried. It starts none."""
        fix = "Fix it, or its entry in ANTHILL_MCP_SERVERS, and run `anthill tools --reconnect`."
        return [
            Finding(name=f"mcp {link.name}", status="warning", detail=f"Ants lack its tools. {link.detail}", fix=fix)
            for link in self._links.values()
            if link.state == "down"
        ]

    async def call(self, grant: Grant, call: ToolCall, require_approval: Callable[[], None]) -> ToolResult:
        """No person is asked about a call that would be refused, or that has been made."""
        server, _, name = call.tool.partition(".")
        link = self._links.get(server)
        if not (link and "call" in grant.actions and grant.caste in link.server.castes_of(name)):
            raise Refusal(f"{call.tool} is not among the {grant.caste}'s tools in this turn")
        digest = hashlib.sha256(f"{grant.turn_id} {call.text}".encode()).hexdigest()
        receipt = self._colonies / grant.colony_id / "tool-calls" / f"{digest}.json"
        async with self._calling.setdefault(receipt, asyncio.Lock()):
            if receipt.exists():
                return ToolResult.model_validate_json(receipt.read_bytes()).model_copy(update={"replayed": True})
            await asyncio.wait([link.check()])
            if not (session := link.session):
                raise AnthillError(f"{server} is down, so the call was not made. {link.detail}", "TOOL_DOWN", 502)
            if name not in link.tools:
                raise Refusal(f"{server} has no tool named {name}")
            await asyncio.to_thread(require_fit, call.arguments, link.tools[name].input_schema)
            require_approval()
            await asyncio.to_thread(_keep, receipt, _SENT)
            result = await session.call(call)
            await asyncio.to_thread(_keep, receipt, result)
            return result

    def _read(self) -> dict[str, Link]:
        servers = read_servers(self._settings.anthill_mcp_servers)
        return {name: Link(name, server, self._settings.logs) for name, server in servers.items()}

    async def _after(self, checks: Iterable[asyncio.Task[None]]) -> list[ToolServer]:
        if waited := list(checks):
            await asyncio.wait(waited, timeout=WAIT_SECONDS)
        return [link.view() for link in self._links.values()]


def _keep(receipt: Path, result: ToolResult) -> None:
    receipt.parent.mkdir(parents=True, exist_ok=True)
    write_private(receipt, result.model_dump_json(ensure_ascii=True))
