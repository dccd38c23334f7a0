"""The /v1/chat/completions route. Every model call comes here, so for speed it uses orjson instead of pydantic."""

import asyncio
import hashlib
import math
from typing import Any

import orjson
from fastapi import Request, Response
from redis.exceptions import RedisError
from starlette.types import Receive, Scope, Send

from anthill.base.errors import AnthillError, TransientError
from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill.serving.access import identify
from anthill.serving.app import while_connected
from anthill.serving.problems import problem_document
from anthill_proxy.attempts import Answer
from anthill_proxy.chat import Chat
from anthill_proxy.failures import Outage, RetryLater
from anthill_proxy.gateway import Gateway

MAX_REQUEST_BYTES = 4 * 2**20
_MAX_STEP = 100
_PING_SECONDS = 15
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


class Completions:
    def __init__(self, gateway: Gateway, secret: str) -> None:
        self._gateway = gateway
        self._secret = secret
        self._grant_signer = GrantSigner(secret)

    async def complete(self, request: Request) -> Response:
        """OpenAI's chat completions API. `model` may name a tier, and may be left out."""
        grant = identify(request, self._secret, self._grant_signer)
        chat, step = Chat.parse(await _body(request)), request.headers.get("idempotency-key", "")
        if len(step) > _MAX_STEP:
            step = hashlib.sha256(step.encode()).hexdigest()
        if chat.stream:
            return _Stream(self._gateway, chat, grant, step, request)
        answer = await while_connected(request, self._gateway.complete(chat, grant, step, None))
        return Response(orjson.dumps(answer), media_type="application/json")


class _Stream(Response):
    """Delays the HTTP status until the first chunk or ping, so that an early failure gets an ordinary error."""

    def __init__(self, gateway: Gateway, chat: Chat, grant: Grant | None, step: str, request: Request) -> None:
        super().__init__()
        self._gateway, self._chat, self._grant, self._step, self._request = gateway, chat, grant, step, request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def write(line: bytes, more: bool = True) -> None:
            nonlocal started
            if not started:
                started = True
                await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
            await send({"type": "http.response.body", "body": line + b"\n\n", "more_body": more})

        async def emit(chunk: Answer) -> None:
            # We ask for usage whether or not the caller did.
            if chunk.get("choices") or not chunk.get("usage") or self._chat.wants_usage:
                await write(b"data: " + orjson.dumps(chunk))

        async def keep_alive() -> None:
            while True:
                await asyncio.sleep(_PING_SECONDS)
                await write(b": ping")

        pinging = asyncio.create_task(keep_alive())
        try:
            await while_connected(self._request, self._gateway.complete(self._chat, self._grant, self._step, emit))
        except (AnthillError, RedisError) as failure:
            if not started:
                raise
            error = failure if isinstance(failure, AnthillError) else without_redis(failure)
            await write(b"data: " + orjson.dumps({"error": _as_openai(error) | {"status": error.status}}), more=False)
        else:
            await write(b"data: [DONE]", more=False)
        finally:
            pinging.cancel()


async def error_response(request: Request, error: AnthillError) -> Response:
    """A problem document that OpenAI's clients can read too, and that tells them whether to try again."""
    seconds = (
        error.seconds if isinstance(error, RetryLater) else error.retry_after if isinstance(error, Outage) else None
    )
    seconds = 1 if isinstance(error, TransientError) else seconds
    headers = {"Retry-After": str(math.ceil(seconds))} if seconds else {"X-Should-Retry": "false"}
    document = orjson.dumps(problem_document(request, error) | {"error": _as_openai(error)})
    return Response(document, error.status, headers, "application/problem+json")


def without_redis(error: RedisError) -> AnthillError:
    cause = f"The ledger cannot be kept, since Redis fails with {type(error).__name__}. `anthill diag` says more."
    return TransientError(cause, "REDIS_DOWN", 503)


def _as_openai(error: AnthillError) -> dict[str, Any]:
    return {"message": str(error), "type": error.code.lower(), "param": None, "code": error.code}


async def _body(request: Request) -> bytes:
    content = bytearray()
    async for part in request.stream():
        content += part
        if len(content) > MAX_REQUEST_BYTES:
            raise AnthillError(f"A request may have {MAX_REQUEST_BYTES // 2**20} MiB.", "TOO_LARGE", 413)
    return bytes(content)
