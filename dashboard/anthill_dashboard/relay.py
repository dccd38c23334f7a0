"""Relays a browser's calls to the kernel with its session's permissions. Nothing is buffered, stored or logged."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

import httpx2 as httpx
from fastapi import Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect, HTTPConnection
from websockets import ClientConnection, ConnectionClosed, InvalidStatus, WebSocketException, connect

from anthill.base.errors import AnthillError
from anthill.clients.problems import raise_problem
from anthill.contracts.kernel.keys import ACTING_HEADER, Caller
from anthill.serving.app import while_connected
from anthill.serving.logins import SESSION_HEADER, Login, SessionRequest

_REQUEST_HEADERS = (b"content-type", b"content-length", b"last-event-id", b"idempotency-key")
_RESPONSE_HEADERS = ("content-type", "content-length", "content-disposition", "x-accel-buffering")


class Relay:
    def __init__(self, http: httpx.AsyncClient, kernel_url: str, secret: str) -> None:
        self._http = http
        self._kernel = kernel_url
        self._secret = secret

    async def identify(self, key: str | None = None, key_id: str | None = None) -> str | None:
        """The id of a key, given whole or by its id. The kernel refuses one that is not valid."""
        headers = httpx.Headers({b"X-Life-Secret": key.encode()}) if key else httpx.Headers(self._auth_headers(key_id))
        answer = await self._ask("GET", "/api/v1/keys/self", headers)
        if answer.status_code == 403:
            raise AnthillError("That key was revoked, or is not one of this stack's.", "FORBIDDEN", 403)
        raise_problem(answer)
        return Caller.model_validate_json(answer.content).key_id

    async def open_session(self, session: Login, ticket: Login | None) -> None:
        body = SessionRequest(ticket_id=ticket.id if ticket else None)
        raise_problem(await self._ask("PUT", f"/_sessions/{session.id}", self._auth_headers(None), body.model_dump()))

    async def end_session(self, session: Login) -> None:
        raise_problem(await self._ask("DELETE", f"/_sessions/{session.id}", self._auth_headers(None)))

    async def call(self, request: Request, session: Login) -> Response:
        headers = httpx.Headers(
            [header for header in request.headers.raw if header[0] in _REQUEST_HEADERS]
        )  # not all are ASCII
        headers.update(self._session_headers(session))
        sent = asyncio.Event()

        async def body() -> AsyncIterator[bytes]:
            async for part in request.stream():
                yield part
            sent.set()

        content = None if request.method == "GET" else body()
        asked = self._http.build_request(request.method, self._address(request), headers=headers, content=content)
        try:
            sending = self._http.send(asked, stream=True)
            answer = await (while_connected(request, sending, once=sent) if content else sending)
        except (httpx.TransportError, ClientDisconnect):
            raise _kernel_is_down() from None

        async def parts() -> AsyncIterator[bytes]:
            try:
                async for part in answer.aiter_raw():
                    yield part
            except httpx.TransportError:
                if "event-stream" not in answer.headers.get("content-type", ""):
                    raise  # a feed resumes by id, but a file that was cut must not look whole
            finally:
                await asyncio.shield(answer.aclose())

        kept = {name: answer.headers[name] for name in _RESPONSE_HEADERS if name in answer.headers}
        return StreamingResponse(parts(), answer.status_code, kept)

    async def socket(self, browser: WebSocket, subprotocol: str, session: Login) -> None:
        address = self._address(browser).replace("http", "ws", 1)
        try:
            kernel = await connect(
                address, additional_headers=self._session_headers(session), proxy=None, max_size=None, compression=None
            )
        except InvalidStatus as refusal:
            raise AnthillError("The kernel refused this socket.", "FORBIDDEN", refusal.response.status_code) from None
        except (OSError, WebSocketException):
            raise _kernel_is_down() from None
        async with kernel, asyncio.TaskGroup() as both_ways:
            await browser.accept(subprotocol)
            down = both_ways.create_task(_forward_to_browser(kernel, browser))
            with suppress(ConnectionClosed, WebSocketDisconnect):
                while (message := await browser.receive())["type"] == "websocket.receive":
                    await kernel.send(message.get("text") or "")
            down.cancel()

    async def _ask(self, method: str, path: str, headers: Mapping[str, str], body: object = None) -> httpx.Response:
        try:
            return await self._http.request(method, self._kernel + path, headers=headers, json=body)
        except httpx.TransportError:
            raise _kernel_is_down() from None

    def _session_headers(self, session: Login) -> dict[str, str]:
        return self._auth_headers(session.key_id) | {SESSION_HEADER: session.id}

    def _auth_headers(self, key_id: str | None) -> dict[str, str]:
        return {"X-Life-Secret": self._secret} | ({ACTING_HEADER: key_id} if key_id else {})

    def _address(self, connection: HTTPConnection) -> str:
        path, query = (connection.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
        if ".." in path.split("/"):
            raise AnthillError("A path may not hold `..`.")
        return f"{self._kernel}{path}?{query}"


async def _forward_to_browser(kernel: ClientConnection, browser: WebSocket) -> None:
    with suppress(WebSocketDisconnect):
        with suppress(ConnectionClosed):
            while True:
                await browser.send_text(await kernel.recv(decode=True))
        await browser.close()


def _kernel_is_down() -> AnthillError:
    return AnthillError(
        "The kernel is not answering. It may be restarting; `anthill diag` can tell.", "SERVICE_DOWN", 503
    )
