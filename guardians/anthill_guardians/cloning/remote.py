"""A client for git's smart HTTP protocol. The address of every request and redirect is checked first."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing

import httpx2 as httpx

from anthill.base.destinations import Destinations
from anthill.base.errors import AnthillError
from anthill_guardians.nurse import MAX_REDIRECTS

REFS, PACK = "/info/refs", "/git-upload-pack"
MEDIA_TYPES = {REFS: "application/x-git-upload-pack-advertisement", PACK: "application/x-git-upload-pack-result"}
_REFS_REQUEST = f"{REFS}?service=git-upload-pack"
_TIMEOUT = httpx.Timeout(60, connect=15)
_NEEDS_PASSWORD = "If it is private, put a user name and a token in the URL: https://user:token@host/path."


class CloneFailed(AnthillError):
    def __init__(self, message: str, status: int = 422) -> None:
        super().__init__(message, "CLONE_FAILED", status)


class _CheckedTransport(httpx.AsyncBaseTransport):
    def __init__(self, destinations: Destinations) -> None:
        self._destinations = destinations

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self._destinations.send(request)


class Remote:
    def __init__(self, url: str, destinations: Destinations, max_bytes: int) -> None:
        given = httpx.URL(url)
        self._base = self.name = _without_password(given).rstrip("/")
        self._auth = httpx.BasicAuth(given.username, given.password) if given.userinfo else None
        self._http = httpx.AsyncClient(transport=_CheckedTransport(destinations), timeout=_TIMEOUT, trust_env=False)
        self._max_bytes, self._received = max_bytes, 0

    async def ask(self, route: str, headers: Mapping[str, str], body: bytes) -> AsyncGenerator[bytes]:
        try:
            response = await (self._refs(headers) if route == REFS else self._pack(headers, body))
            async with aclosing(response):
                self._check(response, MEDIA_TYPES[route])
                async for chunk in response.aiter_bytes():
                    self._count(len(chunk))
                    yield chunk
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            cause = str(error)[:200] or type(error).__name__
            raise CloneFailed(f"{self.name} could not be fetched: {cause}", 502) from None

    async def _refs(self, headers: Mapping[str, str]) -> httpx.Response:
        """As in git, only this first request may be redirected, and the later ones go to where it ended."""
        request = self._http.build_request("GET", self._base + _REFS_REQUEST, headers=headers)
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._http.send(request, auth=self._auth, stream=True)
            if response.next_request is None:
                self._base = _without_password(request.url).removesuffix(_REFS_REQUEST)
                return response
            await response.aclose()
            request = response.next_request
            if "authorization" not in request.headers:  # httpx drops it on a redirect to another origin
                self._auth = None
        raise CloneFailed(f"{self.name} redirects more than {MAX_REDIRECTS} times.")

    async def _pack(self, headers: Mapping[str, str], body: bytes) -> httpx.Response:
        request = self._http.build_request("POST", self._base + PACK, headers=headers, content=body)
        return await self._http.send(request, auth=self._auth, stream=True)

    def _check(self, response: httpx.Response, media_type: str) -> None:
        status = response.status_code
        if status in (401, 403) and self._auth:
            raise CloneFailed(f"{self.name} refused the user name and password ({status}).")
        if status in (401, 403, 404):
            raise CloneFailed(f"There is no repository to be had at {self.name} ({status}). {_NEEDS_PASSWORD}")
        if status != 200:
            raise CloneFailed(f"{self.name} answered {status}.", 502)
        if not response.headers.get("content-type", "").startswith(media_type):
            raise CloneFailed(f"{self.name} does not answer as a git server. Give the URL that `git clone` takes.")

    def _count(self, size: int) -> None:
        self._received += size
        if self._received > self._max_bytes:
            cause = f"{self.name} sent more than the limit of {self._max_bytes / 2**20:g} MiB."
            raise AnthillError(f"{cause} Upload only the folder that is needed.", "TOO_LARGE", 413)


def _without_password(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}{url.raw_path.decode()}"
