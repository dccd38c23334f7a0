"""HTTP clients with which an ant calls the guardians: files, commands, fetches, MCP tools and services."""

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.clients.http import TurnClient, W
from anthill.contracts.guardians import apps
from anthill.contracts.guardians import workspaces as ws
from anthill.contracts.turn.tools import RECEIPT_KEY_HEADER, ToolCall, ToolResult


class TreeClient(TurnClient):
    """One turn's access to its own tree."""

    async def read(self, path: str) -> str | None:
        try:
            return (await self._call("POST", "/queen/read", ws.ReadRequest(path=path), ws.Content)).content
        except AnthillError as error:
            if error.code == "FILE_NOT_FOUND":
                return None
            raise

    async def search(self, text: str) -> str:
        return (await self._call("POST", "/queen/search", ws.SearchRequest(text=text), ws.Content)).content

    async def propose(self, files: dict[str, str]) -> str:
        return (await self._call("POST", "/queen/propose", ws.Proposal(files=files), ws.Commit)).commit

    async def run(self, command: str) -> ws.ExecResult:
        return await self._call("POST", "/antking/exec", ws.ExecRequest(cmd=command), ws.ExecResult)

    async def fetch(self, url: str, key: str | None = None) -> apps.Fetched:
        """With a `key`, the turn fetches this URL once for that key."""
        return await self._keyed("/nurse/get", apps.FetchRequest(url=url), key, apps.Fetched)

    async def call(self, call: ToolCall, key: str | None = None) -> ToolResult:
        """Safe to send twice: the turn makes this call once, or with a `key` once for that key."""
        return await self._keyed("/mcp/call", call, key, ToolResult)

    async def _keyed(self, path: str, body: Wire, key: str | None, answer: type[W]) -> W:
        headers = {RECEIPT_KEY_HEADER: key} if key else None
        return answer.model_validate_json(
            (await self._send("POST", path, headers, json=body.model_dump(mode="json"))).content
        )


class NestClient(TreeClient):
    """An ant's persistent folders and its services. With the secret as the token, it reaches every ant's."""

    async def write(self, path: str, content: str) -> None:
        await self._send("POST", "/queen/write", json={"path": path, "content": content})

    async def start(self, request: apps.ServiceRequest) -> apps.ServiceStarted:
        return await self._call("POST", "/wiseoldant/start", request, apps.ServiceStarted)

    async def stop(self, name: str) -> None:
        await self._send("POST", "/wiseoldant/stop", json={"name": name})

    async def services(self) -> list[apps.ServiceView]:
        return apps.ServiceViews.model_validate_json((await self._send("GET", "/wiseoldant/services")).content).root
