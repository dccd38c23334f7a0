"""Middleware that limits and validates JSON bodies. FastAPI would read any amount before authentication."""

import codecs

import orjson
from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_JSON_MIB = 16


class StrictJson:
    """A route that takes a file reads it by itself, as a stream, and has its own limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = bytearray()

        # FastAPI lets only an HTTPException out of its reading of a body.
        async def checked() -> Message:
            if not getattr(scope.get("route"), "body_field", None):
                return await receive()
            headers = Headers(scope=scope)
            _check_size(int(headers.get("content-length", 0)))
            message = await receive()
            body.extend(message.get("body", b""))
            _check_size(len(body))
            whole = message["type"] == "http.request" and not message.get("more_body")
            if whole and body and "json" in headers.get("content-type", "").lower():
                _check_syntax(body)
            return message

        await self._app(scope, checked, send)


def _check_size(size: int) -> None:
    if size > MAX_JSON_MIB * 2**20:
        raise HTTPException(413, f"A JSON body may have {MAX_JSON_MIB} MiB.")


def _check_syntax(body: bytearray) -> None:
    """Python's own parser takes NaN, Infinity and half of a surrogate pair, none of which can be written out again."""
    try:
        orjson.loads(body.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise HTTPException(422, f"body: it is not JSON: {error}") from None
