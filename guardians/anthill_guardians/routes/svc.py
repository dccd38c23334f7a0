"""The reverse proxy at /svc/<name>/, which serves ants' apps to anyone who can reach its port.

All apps share that port, and share a host name with everything else on the machine, and cookies are not scoped by port.
So a CSP sandbox gives each page an origin of its own, and headers whose effects would outlast the page or reach other
apps are dropped.
"""

import html
import re
from collections.abc import AsyncIterator
from contextlib import aclosing

import httpx2 as httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from anthill.base.errors import AnthillError
from anthill_guardians.callers import OPERATOR
from anthill_guardians.services.app import App
from anthill_guardians.services.app_socket import HOP_HEADERS, MAX_REQUESTS
from anthill_guardians.services.wiseoldant import Wiseoldant

MAX_REQUEST_BYTES = 16 * 2**20
MAX_RESPONSE_BYTES = 256 * 2**20
_IDLE_SECONDS = 60
_TIMEOUTS = {"pool": 5, "connect": 5, "read": _IDLE_SECONDS, "write": _IDLE_SECONDS}
_DROPPED_REQUEST_HEADERS = HOP_HEADERS | {"host", "cookie", "x-life-secret", "x-forwarded-prefix"}
_DROPPED_RESPONSE_HEADERS = HOP_HEADERS | {
    *("set-cookie", "clear-site-data", "service-worker-allowed", "strict-transport-security", "alt-svc", "nel"),
    *("date", "server", "access-control-allow-origin", "access-control-allow-credentials"),
}
_SANDBOX_HEADERS = {
    "content-security-policy": "sandbox allow-scripts allow-forms allow-modals allow-popups allow-downloads",
    "access-control-allow-origin": "null",  # a sandboxed page's own requests have this origin
}
_OWN_PAGE_HEADERS = {"content-security-policy": "default-src 'none'", "x-content-type-options": "nosniff"}


class AppGateway:
    def __init__(self, wiseoldant: Wiseoldant, secret: str) -> None:
        self._wiseoldant = wiseoldant
        self._secret = secret.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._answer(Request(scope, receive), send)
        except AnthillError as error:
            await PlainTextResponse(f"{error}\n", error.status, _OWN_PAGE_HEADERS)(scope, receive, send)
        except ClientDisconnect:
            return

    async def _answer(self, request: Request, send: Send) -> None:
        scope = request.scope
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        query = query and f"?{query}"
        if path in ("/", "/svc", "/svc/"):
            return await self._index()(scope, request.receive, send)
        found = re.fullmatch(r"/svc/([^/]+)(/.*)?", path)
        if not (found and (app := self._wiseoldant.named(found[1]))):
            raise AnthillError("There is no such app. /svc/ lists those that are running.", status=404)
        if not found[2]:
            return await RedirectResponse(app.path + query, 307)(scope, request.receive, send)
        if "service-worker" in request.headers:
            raise AnthillError("Apps may not install service workers.", status=403)
        if request.method == "OPTIONS" and request.headers.get("origin") == "null":
            allowed = {"access-control-allow-methods": "*", "access-control-allow-headers": "*, authorization"}
            return await Response(None, 204, _SANDBOX_HEADERS | allowed)(scope, request.receive, send)
        async with aclosing(await self._forward(app, request, found[2] + query)) as answer:
            return await _send_response(app, answer, request, send)

    def _index(self) -> Response:
        items = "".join(
            f'<li><a href="{app.path}">{app.name}</a> {html.escape(app.record.request.description)}</li>\n'
            for app in self._wiseoldant.visible_to(OPERATOR)
            if app.running
        )
        listing = f"<ul>\n{items}</ul>" if items else "<p>No app is running.</p>"
        page = f'<!doctype html>\n<html lang="en">\n<title>Anthill apps</title>\n<h1>Apps</h1>\n{listing}\n</html>\n'
        return HTMLResponse(page, headers=_OWN_PAGE_HEADERS)

    async def _forward(self, app: App, request: Request, target: str) -> httpx.Response:
        if not app.running:
            raise AnthillError(f"{app.name} is not running. `anthill diag logs {app.name}` says why.", status=502)
        _check_size(int(request.headers.get("content-length", 0)))
        headers = httpx.Headers(
            [
                (name, value)
                for name, value in request.headers.raw
                if name.decode() not in _DROPPED_REQUEST_HEADERS
                and not (name == b"authorization" and self._secret in value)
            ]
        )
        headers["x-forwarded-prefix"] = app.path.removesuffix("/")
        headers.setdefault("x-forwarded-host", request.headers.get("host", ""))
        headers.setdefault("x-forwarded-proto", "http")
        has_body = "content-length" in request.headers or "transfer-encoding" in request.headers
        forwarded = httpx.Request(
            request.method,
            app.socket.origin,
            headers=headers,
            content=_upload(request) if has_body else None,
            extensions={"target": target.encode("latin-1"), "timeout": _TIMEOUTS},
        )
        try:
            return await app.socket.send(forwarded)
        except httpx.PoolTimeout:
            raise AnthillError(f"{app.name} has {MAX_REQUESTS} requests open. Try again.", status=503) from None
        except httpx.TimeoutException:
            raise AnthillError(f"{app.name} did not answer within {_IDLE_SECONDS} s.", status=504) from None
        except httpx.TransportError:
            raise AnthillError(
                f"{app.name} gave no answer. `anthill diag logs {app.name}` may say why.", status=502
            ) from None


async def _upload(request: Request) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in request.stream():
        _check_size(size := size + len(chunk))
        yield chunk


def _check_size(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        raise AnthillError(f"A request to an app may have {MAX_REQUEST_BYTES // 2**20} MiB.", status=413)


async def _send_response(app: App, answer: httpx.Response, request: Request, send: Send) -> None:
    if not 200 <= answer.status_code < 600:
        raise AnthillError(f"{app.name} answered with status {answer.status_code}, which is not HTTP's.", status=502)
    response = StreamingResponse(_download(answer), answer.status_code, _SANDBOX_HEADERS)
    for raw_name, raw_value in answer.headers.raw:
        name, value = raw_name.decode().lower(), raw_value.decode("latin-1")
        chunked_too = name == "content-length" and "transfer-encoding" in answer.headers
        if name not in _DROPPED_RESPONSE_HEADERS and not chunked_too:
            response.headers.append(name, _under_prefix(app, value) if name == "location" else value)
    try:
        await response(request.scope, request.receive, send)
    except httpx.TransportError:
        return  # uvicorn closes the connection of an unfinished response, so the caller can tell.


async def _download(answer: httpx.Response) -> AsyncIterator[bytes]:
    async for chunk in answer.aiter_raw():
        if answer.num_bytes_downloaded > MAX_RESPONSE_BYTES:
            raise httpx.ReadError("The answer is too large.")
        yield chunk


def _under_prefix(app: App, location: str) -> str:
    """Rewrites a redirect: an app that redirects to /login means /svc/<name>/login."""
    path = location.removeprefix(app.socket.origin)
    if not path.startswith("/") or path.startswith("//"):
        return location
    return path if path.startswith(app.path) else app.path + path[1:]
