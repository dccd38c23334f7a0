"""Calls from one service to another: retried while it restarts, with its problem documents raised as errors."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import httpx2 as httpx
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from anthill.clients.problems import raise_problem
from anthill.errors import AnthillError, Setback
from anthill.wire import Wire

W = TypeVar("W", bound=Wire)
_SETBACK_SECONDS = 1


def open_http() -> httpx.AsyncClient:
    # No read timeout: whoever runs a check or a model call bounds it, and says which limit it hit.
    return httpx.AsyncClient(
        timeout=httpx.Timeout(None, connect=5), limits=httpx.Limits(max_connections=None), trust_env=False
    )


class ServiceClient:
    """Every route behind it is safe to call twice."""

    def __init__(self, http: httpx.AsyncClient, url: str, headers: dict[str, str]) -> None:
        self._http = http
        self._url = url
        self._headers = headers

    async def _send(self, method: str, path: str, headers: dict[str, str] | None = None, **body: Any) -> httpx.Response:
        request = partial(self._http.request, method, self._url + path, headers=self._headers | (headers or {}), **body)
        try:
            response = await request()  # outside tenacity, which is slow to set up
        except httpx.TransportError:
            response = await self._insist(request)
        raise_problem(response)
        return response

    async def _insist(self, request: Callable[[], Awaitable[httpx.Response]]) -> httpx.Response:
        patience = AsyncRetrying(
            retry=retry_if_exception_type(httpx.TransportError),
            stop=stop_after_attempt(480),
            wait=wait_fixed(0.25),
            reraise=True,
        )
        try:
            response: httpx.Response = await patience(request)
        except httpx.TransportError as error:
            raise AnthillError(f"{self._url} has been down for two minutes.", "SERVICE_DOWN", 503) from error
        return response

    async def _call(self, method: str, path: str, body: Wire | None, answer: type[W]) -> W:
        response = await self._send(method, path, json=body.model_dump(mode="json") if body else None)
        return answer.model_validate_json(response.content)


class TurnClient(ServiceClient):
    """A turn's calls, by its token. They wait while Redis is away, since no outcome could be handed in either."""

    def __init__(self, http: httpx.AsyncClient, url: str, token: str) -> None:
        super().__init__(http, url, {"Authorization": f"Bearer {token}"})

    async def _send(self, method: str, path: str, headers: dict[str, str] | None = None, **body: Any) -> httpx.Response:
        while True:
            try:
                return await super()._send(method, path, headers, **body)
            except Setback as setback:
                if setback.code != "REDIS_DOWN":
                    raise
                await asyncio.sleep(_SETBACK_SECONDS)
