"""The HTTP client with which an agent works in its tree."""

import httpx2 as httpx

from anthill.clients.http import TurnClient
from anthill.contracts.guardians import trees
from anthill.contracts.installation import Installation


class AgentTreeClient(TurnClient):
    def __init__(self, http: httpx.AsyncClient, url: str, token: str, epoch: int) -> None:
        super().__init__(http, url, token)
        self._headers[trees.EPOCH_HEADER] = str(epoch)

    async def open(self, request: trees.OpenRequest) -> None:
        """Optional, unless a diff is offered. It checks the files out, so that the first command need not wait."""
        await self._send("POST", "/queen/tree/open", json=request.model_dump())

    async def lines(self, request: trees.LinesRequest) -> trees.Lines:
        """Raises FILE_NOT_FOUND, with any paths of the tree that are like it."""
        return await self._call("POST", "/queen/tree/lines", request, trees.Lines)

    async def grep(self, request: trees.GrepRequest) -> trees.Matches:
        return await self._call("POST", "/queen/tree/grep", request, trees.Matches)

    async def save(self, request: trees.SaveRequest) -> trees.Saved:
        return await self._call("POST", "/queen/tree/save", request, trees.Saved)

    async def run(self, request: trees.CommandRequest) -> trees.CommandResult:
        return await self._call("POST", "/antking/tree/run", request, trees.CommandResult)

    async def install(self, request: trees.InstallRequest) -> Installation:
        return await self._call("POST", "/antking/tree/install", request, Installation)
