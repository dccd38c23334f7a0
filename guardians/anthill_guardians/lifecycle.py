"""Forwards replicate and health requests to the kernel, if the caller is allowed to make them."""

from functools import cached_property

import httpx2 as httpx

from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import Settings
from anthill.base.wire import ColonyId, Wire
from anthill.clients.http import open_http
from anthill.contracts.scenarios.life import HealthRequest, ReplicateRequest
from anthill_guardians.callers import Caller


class CellHealthRequest(HealthRequest):
    cell_id: ColonyId


class LifecycleRelay:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def replicate(self, caller: Caller, request: ReplicateRequest) -> httpx.Response:
        if caller.grant:
            if request.parent_id != caller.grant.ant_id:
                raise Refusal("an ant may replicate only itself")
            request = ReplicateRequest(parent_id=request.parent_id)  # chosen traits would bypass mutation limits
        return await self._post("/cells/replicate", request)

    async def change_health(self, caller: Caller, request: CellHealthRequest) -> httpx.Response:
        if caller.grant:
            raise Refusal("an ant may not change health; health follows its results")
        return await self._post(f"/cells/{request.cell_id}/health", HealthRequest(delta=request.delta))

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        return open_http()

    async def _post(self, path: str, body: Wire) -> httpx.Response:
        """Not retried: neither request is safe to repeat."""
        url, headers = self._settings.url("kernel") + path, {"X-Life-Secret": self._settings.secret}
        try:
            return await self._http.post(url, json=body.model_dump(mode="json"), headers=headers, timeout=30)
        except httpx.TransportError:
            raise AnthillError("The kernel does not answer. `anthill diag` says why.", "SERVICE_DOWN", 503) from None
