"""The cell runtime's /cells routes, about ants. It holds no ants or secret, so it relays them to the kernel."""

import httpx2 as httpx
from fastapi import FastAPI, Request, Response, params

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.base.wire import ColonyId
from anthill.clients.problems import raise_problem
from anthill.contracts.scenarios.life import RuntimeCell, RuntimeCells, StartRequest
from anthill.serving.access import is_open_to
from anthill.serving.app import create_app


def create_api(http: httpx.AsyncClient, settings: Settings, turns: set[object]) -> FastAPI:
    """`turns` are the turns that this runtime is running now."""
    ants_url = f"{settings.url('kernel')}/runtime/cells"

    async def may_read(request: Request) -> None:
        if not is_open_to(request, settings):
            raise_problem(await _ask(http, request, "GET", ants_url))

    async def facts() -> dict[str, int]:
        return {"active_cells": len(turns)}

    app = create_app("cells", params.Depends(may_read), facts)

    @app.get("/cells", response_model=RuntimeCells)
    async def everyone(request: Request) -> Response:
        return await _relay(http, request, ants_url)

    @app.get("/cells/{cell_id}", response_model=RuntimeCell)
    async def one(cell_id: ColonyId, request: Request) -> Response:
        return await _relay(http, request, f"{ants_url}/{cell_id}")

    @app.post("/cells/start")
    async def start(request: Request, body: StartRequest | None = None) -> Response:
        """Let an ant that was stopped take turns again."""
        return await _relay(http, request, f"{ants_url}/start", body and body.model_dump())

    @app.post("/cells/{cell_id}/stop")
    async def stop(cell_id: ColonyId, request: Request) -> Response:
        """Stop an ant. It abandons its turn, and takes no other until it is started."""
        return await _relay(http, request, f"{ants_url}/{cell_id}/stop")

    return app


async def _relay(http: httpx.AsyncClient, request: Request, url: str, body: object = None) -> Response:
    answer = await _ask(http, request, request.method, url, body)
    return Response(answer.content, answer.status_code, media_type=answer.headers.get("content-type"))


async def _ask(http: httpx.AsyncClient, caller: Request, method: str, url: str, body: object = None) -> httpx.Response:
    """Calls the kernel with the caller's credentials, so the caller gains nothing over calling it directly."""
    headers = [header for header in caller.headers.raw if header[0] in (b"x-life-secret", b"authorization", b"host")]
    try:
        return await http.request(method, url, headers=headers, json=body)
    except httpx.TransportError as error:
        raise AnthillError("The kernel is down. Run `anthill diag`.", "SERVICE_DOWN", 503) from error
