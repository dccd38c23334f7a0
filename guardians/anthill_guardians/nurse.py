"""Nurse: makes HTTP requests for ants, to their colony's services and to what the operator allows."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from pathlib import Path

import httpx2 as httpx

from anthill.base.destinations import Allowlist, Destinations, port_of
from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import Settings
from anthill.base.wire import Wire
from anthill.contracts.guardians.apps import Fetched, FetchRequest
from anthill.contracts.turn.grants import Grant
from anthill_guardians.callers import Owner
from anthill_guardians.receipts import Receipts
from anthill_guardians.services.app_socket import HOP_HEADERS
from anthill_guardians.services.wiseoldant import Wiseoldant

MAX_REDIRECTS = 5
MAX_BODY_BYTES = 2**20
_OWN_HOSTS = ("localhost", "127.0.0.1", "guardians", "cell-runtime")
_NEVER_SENT = HOP_HEADERS | {"host", "content-length", "x-life-secret"}
_DEFAULT_HEADERS = {"user-agent": "anthill-nurse", "accept": "*/*"}
_NOT_CREDENTIALS = ("user-agent", "accept", "accept-language", "content-type")

_Send = Callable[[httpx.Request], Awaitable[httpx.Response]]


class _Outcome(Wire):
    fetched: Fetched | None = None
    error: tuple[str, str, int] = (
        "The guardians restarted before the answer came. The request may have had its effect.",
        "FETCH_FAILED",
        502,
    )


class Nurse:
    def __init__(self, wiseoldant: Wiseoldant, settings: Settings, colonies: Path) -> None:
        self._receipts = Receipts(colonies, "fetches")
        self._wiseoldant = wiseoldant
        self._settings = settings
        self._destinations = Destinations(Allowlist(settings.nurse_allowlist, "NURSE_ALLOWLIST"), settings)

    async def fetch(
        self, owner: Owner, method: str, request: FetchRequest, require_approval: Callable[[], None]
    ) -> Fetched:
        """Approval is never requested for a URL that the allowlist refuses, and no DNS lookup precedes approval."""
        with self._explained():
            self._route(owner, httpx.URL(request.url))
            require_approval()
            async with asyncio.timeout(self._settings.nurse_timeout):
                return await self._follow(owner, method, request)

    async def fetch_once(
        self, grant: Grant, key: str, method: str, request: FetchRequest, require_approval: Callable[[], None]
    ) -> Fetched:
        """If the turn has sent this request under this key, it gets the same answer or error, and nothing is sent."""
        owner = Owner(grant.colony_id, grant.ant_id)
        async with self._receipts.hold(grant, key, json.dumps([method, request.model_dump()])) as receipt:
            if earlier := receipt.read():
                outcome = _Outcome.model_validate_json(earlier)
            else:
                with self._explained():
                    self._route(owner, httpx.URL(request.url))
                require_approval()
                await receipt.write(_Outcome())
                try:
                    outcome = _Outcome(fetched=await self.fetch(owner, method, request, lambda: None))
                except AnthillError as error:
                    outcome = _Outcome(error=(str(error), error.code, error.status))
                await receipt.write(outcome)
        if outcome.fetched is None:
            raise AnthillError(*outcome.error)
        return outcome.fetched

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            cause = f"The answer took more than {self._settings.nurse_timeout:g} s."
            raise AnthillError(f"{cause} Try again, or raise NURSE_TIMEOUT.", "FETCH_TIMEOUT", 504) from None
        except (httpx.InvalidURL, ValueError) as error:
            raise AnthillError(f"url: it, or one that it redirects to, is not valid ({str(error)[:100]})") from None
        except (httpx.HTTPError, OSError) as error:
            cause = str(error)[:200] or type(error).__name__
            raise AnthillError(f"The request failed: {cause}", "FETCH_FAILED", 502) from None

    async def _follow(self, owner: Owner, method: str, request: FetchRequest) -> Fetched:
        given = {name.lower(): value for name, value in (request.headers or {}).items()}
        content = _json(request.json_body) if method == "POST" and request.json_body is not None else None
        headers = _DEFAULT_HEADERS | ({"content-type": "application/json"} if content else {})
        headers |= {name: value for name, value in given.items() if name not in _NEVER_SENT}
        url, send = self._route(owner, httpx.URL(request.url))
        for _ in range(MAX_REDIRECTS + 1):
            async with aclosing(await send(httpx.Request(method, url, headers=headers, content=content))) as response:
                if not response.has_redirect_location:
                    return await self._read(response)
            previous, (url, send) = url, self._route(owner, url.join(response.headers["location"]))
            if _origin(url) != _origin(previous):
                headers = {name: value for name, value in headers.items() if name in _NOT_CREDENTIALS}
            if response.status_code not in (307, 308):
                method, content = "GET", None
                headers.pop("content-type", None)
        raise AnthillError(f"The URL redirects more than {MAX_REDIRECTS} times.", "FETCH_FAILED", 502)

    def _route(self, owner: Owner, url: httpx.URL) -> tuple[httpx.URL, _Send]:
        """Picks the transport. A colony's service is reached through its Unix socket, never through a local port."""
        if url.scheme not in ("http", "https") or not url.host or not 0 < port_of(url) < 65_536:
            raise Refusal("a URL must start with http:// or https://, and name a host and a usable port")
        if url.userinfo:
            raise Refusal("a URL may not hold a password; send an Authorization header")
        services, local = self._wiseoldant.visible_to(owner), url.scheme == "http" and url.host in _OWN_HOSTS
        app = next((app for app in services if local and app.record.port == url.port), None)
        path = url.raw_path.decode()
        published = _origin(url) == _origin(httpx.URL(self._settings.apps_url)) or (
            local and url.port in (None, self._settings.apps_port)
        )
        if not app and published and (found := re.match(r"/svc/([\w-]{1,63})(/|(?=\?)|$)", path)):
            app, path = next((app for app in services if app.name == found[1]), None), "/" + path[found.end() :]
            if app is None:
                raise AnthillError(f"This colony has no service named {found[1]}.", "SERVICE_NOT_FOUND", 404)
        if app is None:
            try:
                self._destinations.check_name(url)
            except Refusal as refusal:
                raise Refusal("no service of this colony has that port, and " * local + str(refusal)) from None
            return url, self._destinations.send
        if not app.running:
            raise AnthillError(f"The service {app.name} is not running. See its log.", "FETCH_FAILED", 502)
        return httpx.URL(app.socket.origin + path), app.socket.send

    async def _read(self, response: httpx.Response) -> Fetched:
        body, limit = bytearray(), self._settings.nurse_max_response
        async for chunk in response.aiter_bytes():  # decompressed, a bounded piece at a time
            body += chunk
            if len(body) > limit:
                break
        text = body[:limit].decode(errors="replace")
        with suppress(LookupError, ValueError):  # an unknown or invalid charset
            text = body[:limit].decode(response.encoding or "utf-8", "replace").encode(errors="replace").decode()
        return Fetched(
            status_code=response.status_code, headers=dict(response.headers), body=text, truncated=len(body) > limit
        )


def _origin(url: httpx.URL) -> tuple[str, str, int]:
    return url.scheme, url.host, port_of(url)


def _json(body: object) -> bytes:
    if len(content := json.dumps(body).encode()) > MAX_BODY_BYTES:
        raise AnthillError(f"json_body is over the limit of {MAX_BODY_BYTES:,} bytes.", "TOO_LARGE", 413)
    return content
