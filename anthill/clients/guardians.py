"""The kernel's HTTP clients for the guardians' workspaces and apps."""

import time
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import aclosing

import httpx2 as httpx

from anthill.base.durations import CHECKS
from anthill.base.errors import AnthillError
from anthill.clients.http import ServiceClient
from anthill.clients.problems import raise_problem
from anthill.contracts.guardians import apps
from anthill.contracts.guardians import workspaces as ws
from anthill.contracts.guardians.browsing import WorkspaceDiff, WorkspaceFile, WorkspaceFiles
from anthill.contracts.guardians.checks import CheckRequest, CheckResult
from anthill.contracts.guardians.diffs import Diff, FileDiff
from anthill.contracts.guardians.remotes import CloneRequest
from anthill.selection.wire import Source


class WorkspaceClient(ServiceClient):
    def __init__(self, http: httpx.AsyncClient, url: str, secret: str, colony_id: str) -> None:
        super().__init__(http, f"{url}/workspaces/{colony_id}", {"X-Life-Secret": secret})

    async def upload_source(self, upload: AsyncIterable[bytes], include: list[str]) -> Source:
        return Source.model_validate_json(await self._upload(f"/source?{httpx.QueryParams(include=include)}", upload))

    async def clone(self, request: CloneRequest) -> str:
        return (await self._call("PUT", "/clone", request, ws.Commit)).commit

    async def copy_from(self, colony_id: str, commit: str, origin: str | None) -> None:
        await self._send("PUT", "/copy", json={"colony_id": colony_id, "commit": commit, "origin": origin})

    async def start_empty(self) -> str:
        return (await self._call("PUT", "/empty", None, ws.Commit)).commit

    async def destroy(self) -> None:
        """Remove the repository, and its checks' results and caches. A missing workspace is not an error."""
        await self._send("POST", "/destroy")

    async def drop_trees(self) -> None:
        """Kill the commands of the colony's agents, and remove their trees. Their commits stay."""
        await self._send("POST", "/drop-trees")

    async def prepare(self, preparation: ws.Preparation) -> None:
        await self._send("PUT", "/environment", json=preparation.model_dump())

    async def listing(self, commit: str) -> dict[str, str]:
        return (await self._call("GET", f"/commits/{commit}/files", None, ws.Listing)).blobs

    async def links(self, commit: str) -> dict[str, str]:
        return (await self._call("GET", f"/commits/{commit}/links", None, ws.Links)).targets

    async def texts(self, blobs: list[str]) -> dict[str, str]:
        return (await self._call("POST", "/texts", ws.TextsRequest(blobs=blobs), ws.Texts)).texts

    async def file_diffs(self, base: str, commit: str) -> list[FileDiff]:
        return (await self._call("GET", f"/diffs/{base}/{commit}/files", None, Diff)).files

    async def commit(self, parent: str, files: dict[str, str], message: str) -> str:
        request = ws.CommitRequest(parent=parent, files=files, message=message)
        return (await self._call("POST", "/commits", request, ws.Commit)).commit

    async def put_file(self, parent: str, path: str, content: bytes) -> str:
        response = await self._send("POST", f"/commits/{parent}/file", params={"path": path}, content=content)
        return ws.Commit.model_validate_json(response.content).commit

    async def merge(self, request: ws.MergeRequest) -> ws.MergeResult:
        return await self._call("POST", "/merges", request, ws.MergeResult)

    async def check(self, request: CheckRequest) -> CheckResult:
        started = time.monotonic()
        result = await self._call("POST", "/checks", request, CheckResult)
        CHECKS.add(time.monotonic() - started)
        return result

    async def move_branch(self, commit: str) -> None:
        await self._send("PUT", "/branch", json={"commit": commit})

    async def diff_stat(self, base: str, commit: str) -> list[ws.FileChange]:
        return (await self._call("GET", f"/diffs/{base}/{commit}", None, ws.DiffStat)).changes

    async def patch(self, base: str, commit: str) -> bytes:
        return (await self._send("GET", f"/diffs/{base}/{commit}/patch")).content

    async def mail(self, base: str, commit: str) -> bytes:
        return (await self._send("GET", f"/diffs/{base}/{commit}/mail")).content

    async def subjects(self) -> list[str]:
        return (await self._call("GET", "/subjects", None, ws.Subjects)).subjects

    async def squash(self, request: ws.SquashRequest) -> str:
        return (await self._call("POST", "/squashes", request, ws.Commit)).commit

    async def bundle(self, commit: str) -> bytes:
        return (await self._send("GET", f"/commits/{commit}/bundle")).content

    async def files(self, commit: str, limit: int, offset: int) -> WorkspaceFiles:
        return await self._call("GET", f"/browse/{commit}/files?limit={limit}&offset={offset}", None, WorkspaceFiles)

    async def file(self, commit: str, path: str) -> WorkspaceFile:
        return await self._call("GET", f"/browse/{commit}/file?{httpx.QueryParams(path=path)}", None, WorkspaceFile)

    async def diff(self, base: str, commit: str) -> WorkspaceDiff:
        return await self._call("GET", f"/browse/{commit}/diff?base={base}", None, WorkspaceDiff)

    async def archive(self, commit: str) -> AsyncIterator[bytes]:
        return await self._download("GET", f"/browse/{commit}/archive")

    async def history(self, commits: list[str]) -> ws.History:
        return await self._call("POST", "/history", ws.History(commits=commits), ws.History)

    async def pack(self, history: ws.History) -> AsyncIterator[bytes]:
        return await self._download("POST", "/pack", history.model_dump())

    async def take_pack(self, pack: AsyncIterable[bytes], history: ws.History) -> None:
        """Upload a git pack into a new workspace. The caller must destroy the workspace if this fails."""
        await self._upload("/pack", pack)
        await self._send("PUT", "/history", json=history.model_dump())

    async def adopt(self, colony_id: str) -> None:
        """Rename the workspace of `colony_id` to this one."""
        await self._send("POST", "/adopt", json={"colony_id": colony_id})

    async def _upload(self, path: str, upload: AsyncIterable[bytes]) -> bytes:
        try:  # not retried: the upload can be read only once
            response = await self._http.put(self._url + path, content=upload, headers=self._headers)
        except httpx.TransportError as error:
            raise AnthillError("The guardians are down. Upload again.", "SERVICE_DOWN", 503) from error
        raise_problem(response)
        return response.content

    async def _download(self, method: str, path: str, body: object = None) -> AsyncIterator[bytes]:
        """An error response is raised here, before the first byte is read."""
        request = self._http.build_request(method, self._url + path, headers=self._headers, json=body)
        try:
            response = await self._http.send(request, stream=True)
        except httpx.TransportError as error:
            raise AnthillError("The guardians are down. Download again.", "SERVICE_DOWN", 503) from error
        if not response.is_success:
            await response.aread()
            raise_problem(response)

        async def chunks() -> AsyncIterator[bytes]:
            async with aclosing(response):
                try:
                    async for chunk in response.aiter_raw():
                        yield chunk
                except httpx.TransportError as error:
                    raise AnthillError("The guardians broke off; see their log.", "SERVICE_ERROR", 502) from error

        return chunks()


class AppsClient(ServiceClient):
    async def running(self) -> apps.RunningApps:
        return await self._call("GET", "/apps", None, apps.RunningApps)
