"""Prometheus metrics that every service has: its requests, and its process."""

import time

from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Histogram, disable_created_metrics, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from anthill.base.durations import API_REQUESTS, CRASHES

_REQUESTS = Counter("anthill_http_requests", "Requests that were answered.", ["route", "status"])
_SECONDS = Histogram(
    "anthill_http_request_seconds", "Time to the start of the answer.", ["route"], buckets=(0.01, 0.1, 1, 10, 100)
)


class CountRequests:
    def __init__(self, app: ASGIApp) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        def count(status: int) -> None:
            route, seconds = _route(scope), time.monotonic() - started
            _REQUESTS.labels(route, status).inc()
            _SECONDS.labels(route).observe(seconds)
            if route.startswith("/api/v1/"):
                API_REQUESTS.add(seconds)

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                count(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, counting)
        except Exception as error:
            count(500)
            CRASHES.append((time.time(), _route(scope), type(error).__name__))
            raise


def _route(scope: Scope) -> str:
    """The route's pattern rather than the path, so that callers cannot create new labels."""
    return getattr(scope.get("route"), "path", "unknown")


def prometheus_text() -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
