"""The base HTTP client between services. It retries while a service restarts, and raises error responses."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import httpx2 as httpx
from tenacity import AsyncRetrying, retry_if_exception

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.clients.problems import raise_problem

T = TypeVar("T")
W = TypeVar("W", bound=Wire)
_UNANSWERED_SECONDS, _REFUSED_SECONDS = 0.25, 1.0
_MOST_UNANSWERED = 480
"""Consecutive connection failures before giving up: two minutes."""


def open_http() -> httpx.AsyncClient:
    # No read timeout: whoever runs a check or a model call bounds it, and says which limit it hit.
    return httpx.AsyncClient(
        timeout=httpx.Timeout(None, connect=5), limits=httpx.Limits(max_connections=None), trust_env=False
    )


class ServiceClient:
    """Every route that it calls must be idempotent, since calls are retried."""

    _RETRIED_CODES: tuple[str, ...] = ()
    """Errors that are retried for as long as they last."""

    def __init__(self, http: httpx.AsyncClient, url: str, headers: dict[str, str]) -> None:
        self._http = http
        self._url = url
        self._headers = headers

    async def _send(self, method: str, path: str, headers: dict[str, str] | None = None, **body: Any) -> httpx.Response:
        async def send() -> httpx.Response:
            response = await self._http.request(
                method, self._url + path, headers=self._headers | (headers or {}), **body
            )
            raise_problem(response)
            return response

        return await self._retrying(send)

    async def _retrying(self, send: Callable[[], Awaitable[T]]) -> T:
        unanswered = 0

        def is_transient(error: BaseException) -> bool:
            nonlocal unanswered
            unanswered = unanswered + 1 if isinstance(error, httpx.TransportError) else 0
            if unanswered >= _MOST_UNANSWERED:
                raise AnthillError(f"{self._url} has been down for two minutes.", "SERVICE_DOWN", 503) from error
            return bool(unanswered) or (isinstance(error, AnthillError) and error.code in self._RETRIED_CODES)

        return await AsyncRetrying(
            retry=retry_if_exception(is_transient),
            wait=lambda _: _UNANSWERED_SECONDS if unanswered else _REFUSED_SECONDS,
        )(send)

    async def _call(self, method: str, path: str, body: Wire | None, answer: type[W]) -> W:
        response = await self._send(method, path, json=body.model_dump(mode="json") if body else None)
        return answer.model_validate_json(response.content)


class TurnClient(ServiceClient):
    """Calls with a turn's token. It retries while Redis is down, since no outcome could be reported then either."""

    _RETRIED_CODES = ("REDIS_DOWN",)

    def __init__(self, http: httpx.AsyncClient, url: str, token: str) -> None:
        super().__init__(http, url, {"Authorization": f"Bearer {token}"})
