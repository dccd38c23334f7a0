"""Creates and serves a service's FastAPI app, with /health, /metrics, error responses and logging."""

import asyncio
import gc
import logging
import socket
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import uvicorn
from fastapi import FastAPI, Request, params
from fastapi_offline import FastAPIOffline

from anthill.base.errors import AnthillError
from anthill.base.formats import require_readable
from anthill.base.passwords import hide_url_passwords
from anthill.base.settings import PORT_OFFSETS, Service, Settings, load_settings
from anthill.serving.metrics import CountRequests, prometheus_text
from anthill.serving.problems import answer_with_problems

T = TypeVar("T")


def create_app(
    service: Service,
    metrics_access: params.Depends,
    facts: Callable[[], Awaitable[dict[str, Any]]] | None = None,
    metrics: Callable[..., Any] = prometheus_text,
) -> FastAPI:
    """`facts` are added to /health, which anyone may read."""
    app = FastAPIOffline(
        title=f"Anthill {service}", redoc_url=None
    )  # people type keys into /docs, so it loads no script from a CDN
    answer_with_problems(app)
    app.add_middleware(CountRequests)
    app.add_api_route(
        "/metrics", metrics, dependencies=[metrics_access], responses={200: {"content": {"text/plain": {}}}}
    )

    @app.get("/health")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "service": service, **(await facts() if facts else {})}

    return app


async def while_connected(request: Request, work: Coroutine[Any, Any, T], once: asyncio.Event | None = None) -> T:
    """Run `work`, but cancel it if the caller disconnects. The body must have been read, now or when `once` is set."""

    async def wait_for_disconnect() -> None:
        if once:
            await once.wait()
        await request.receive()

    task = asyncio.create_task(work)
    disconnect = asyncio.create_task(wait_for_disconnect())
    try:
        await asyncio.wait([task, disconnect], return_when=asyncio.FIRST_COMPLETED)
    finally:
        disconnect.cancel()
        task.cancel()
        await asyncio.wait([task])
    if task.cancelled():
        raise AnthillError("The caller hung up.", "CANCELLED", 408)
    return task.result()


class AbruptServer(uvicorn.Server):
    """TERM ends its process at once, as a crash would, where another server's requests get a second to finish."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


async def serve(
    app: FastAPI, host: str, port: int, sockets: list[socket.socket] | None = None, *, abrupt: bool = False
) -> None:
    config = uvicorn.Config(
        app,
        host,
        port,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws_max_size=2**16,  # clients send only short requests
        ws_per_message_deflate=False,
        timeout_keep_alive=120,
        timeout_graceful_shutdown=1,
    )
    await (AbruptServer if abrupt else uvicorn.Server)(config).serve(sockets)


async def serve_to_cells(app: FastAPI, settings: Settings, service: Service, *, abrupt: bool = False) -> None:
    """Serve the app, also at ANTHILL_CELLS_BIND, for cell runtimes on other hosts."""
    sockets, port = None, settings.port(service)
    if settings.anthill_cells_bind:
        sockets = [socket.create_server((host, port)) for host in ("127.0.0.1", str(settings.anthill_cells_bind))]
        for listener in sockets:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    await serve(app, settings.anthill_listen, port, sockets, abrupt=abrupt)


class _LogFormat(logging.Formatter):
    """Hides passwords in URLs, which libraries' exceptions quote in full."""

    def format(self, record: logging.LogRecord) -> str:
        return hide_url_passwords(super().format(record))


def run_service(
    main: Callable[[Settings], Awaitable[None]],
    loop: Callable[[], asyncio.AbstractEventLoop] | None = None,
    gc_threshold: int = 2_000,
) -> None:
    async def start() -> None:
        settings = load_settings()
        require_readable(settings.anthill_home, "set ANTHILL_HOME to another folder")
        for name in ("anthill", *(f"anthill_{service}" for service in PORT_OFFSETS)):  # libraries stay at WARNING
            logging.getLogger(name).setLevel(settings.kernel_log_level)
        await main(settings)

    gc.freeze()  # imported objects are never freed, and each full collection would walk them
    gc.set_threshold(gc_threshold)
    (handler := logging.StreamHandler()).setFormatter(_LogFormat("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    try:
        with asyncio.Runner(loop_factory=loop) as runner:
            runner.run(start())
    except AnthillError as error:
        sys.exit(str(error))
