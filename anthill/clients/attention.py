"""The kernel's HTTP client for the attention service."""

import asyncio
from typing import Any

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.clients.http import W
from anthill.clients.problems import raise_problem
from anthill.contracts.attention.routing import Embeddings, Routing, RoutingRequest

_SECONDS = 10
"""Allows for the service's start-up, which in `anthill run` happens on the first call."""


class AttentionCalls:
    """Nothing is retried: a run goes on without attention rather than wait for it."""

    def __init__(self, http: httpx.AsyncClient, url: str, secret: str) -> None:
        self._http = http
        self._url = url
        self._headers = {"X-Life-Secret": secret, "Content-Type": "application/json"}

    async def _send(self, method: str, path: str, seconds: float = _SECONDS, **request: Any) -> httpx.Response:
        try:
            async with asyncio.timeout(seconds):
                response = await self._http.request(method, self._url + path, headers=self._headers, **request)
        except (TimeoutError, httpx.TransportError) as error:
            cause = f"The attention service at {self._url} does not answer. Run `anthill diag`."
            raise AnthillError(cause, "SERVICE_DOWN", 503) from error
        raise_problem(response)
        return response

    async def _call(self, method: str, path: str, body: Wire | None, answer: type[W], seconds: float = _SECONDS) -> W:
        response = await self._send(method, path, seconds, content=body.model_dump_json() if body else None)
        return answer.model_validate_json(response.content)


class AttentionClient(AttentionCalls):
    async def route(self, request: RoutingRequest) -> Routing:
        return await self._call("POST", "/route", request, Routing)

    async def embeddings(self, wait: float = 0) -> Embeddings:
        """The embedding model's status. With `wait`, first wait up to that many seconds for it to load."""
        return await self._call("GET", f"/embeddings?wait={wait}", None, Embeddings, wait + _SECONDS)
