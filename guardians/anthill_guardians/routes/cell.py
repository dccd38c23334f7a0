"""The /cell lifecycle routes (replicate an ant, change its health). They return the kernel's response unchanged."""

import httpx2 as httpx
from fastapi import APIRouter, Response

from anthill.contracts.scenarios.life import ReplicateRequest
from anthill_guardians.lifecycle import CellHealthRequest, LifecycleRelay
from anthill_guardians.routes.audited import AuditedRoute, CallerDep


def cell_routes(relay: LifecycleRelay) -> APIRouter:
    router = APIRouter(prefix="/cell", route_class=AuditedRoute)

    @router.post("/replicate")
    async def replicate(body: ReplicateRequest, caller: CallerDep) -> Response:
        return _relayed(await relay.replicate(caller, body))

    @router.post("/health")
    async def health(body: CellHealthRequest, caller: CallerDep) -> Response:
        return _relayed(await relay.change_health(caller, body))

    return router


def _relayed(answer: httpx.Response) -> Response:
    return Response(answer.content, answer.status_code, media_type=answer.headers.get("content-type"))
