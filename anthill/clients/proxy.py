"""HTTP clients for the proxy: the kernel's, and a turn's for model calls."""

import asyncio
from collections.abc import Iterable
from urllib.parse import urlencode

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.clients.http import ServiceClient
from anthill.contracts.kernel.backends import (
    BackendRequest,
    ConnectionReport,
    ConnectionRequest,
    Providers,
    Roster,
    Routing,
    Tier,
    TierRequest,
)
from anthill.contracts.kernel.costs import CostBreakdown, CostBreakdownRequest, Entry
from anthill.contracts.turn.models import LiveReply, ModelInfo, Spend, TurnSpend
from anthill.contracts.turn.terms import Terms

_POLL_SECONDS = 5


class ProxyClient(ServiceClient):
    def __init__(self, http: httpx.AsyncClient, url: str, secret: str) -> None:
        super().__init__(http, url, {"X-Life-Secret": secret})

    async def model(self, *, wait: bool, name: str | None = None, failover: bool = False) -> ModelInfo:
        query = urlencode({"wait": wait} | ({"name": name, "failover": failover} if name else {}))
        return await self._call("GET", f"/model?{query}", None, ModelInfo)

    async def terms(self, models: Iterable[str]) -> Terms:
        """For a colony that may ask for `models`, besides its castes' own."""
        return await self._call("GET", f"/_terms?{urlencode([('model', name) for name in models])}", None, Terms)

    async def roster(self) -> Roster:
        return await self._call("GET", "/backends", None, Roster)

    async def set_key(self, backend: str, key: str) -> None:
        await self._send("PUT", f"/backends/{backend}/key", json={"key": key})

    async def providers(self) -> Providers:
        return await self._call("GET", "/providers", None, Providers)

    async def routing(self) -> Routing:
        return await self._call("GET", "/routing", None, Routing)

    async def reset_routing(self) -> Routing:
        return await self._call("DELETE", "/routing", None, Routing)

    async def put_backend(self, name: str, backend: BackendRequest) -> Routing:
        key = None if backend.key is None else backend.key.get_secret_value()
        response = await self._send("PUT", f"/backends/{name}", json=backend.model_dump(mode="json") | {"key": key})
        return Routing.model_validate_json(response.content)

    async def drop_backend(self, name: str) -> Routing:
        return await self._call("DELETE", f"/backends/{name}", None, Routing)

    async def test_backend(self, name: str, request: ConnectionRequest) -> ConnectionReport:
        return await self._call("POST", f"/backends/{name}/test", request, ConnectionReport)

    async def put_tier(self, name: Tier, choice: TierRequest | None) -> Routing:
        return await self._call("PUT" if choice else "DELETE", f"/tiers/{name}", choice, Routing)

    async def put_caste_model(self, caste: str, choice: TierRequest | None) -> Routing:
        return await self._call("PUT" if choice else "DELETE", f"/castes/{caste}/model", choice, Routing)

    async def spend(self, colony_id: str, *, settled: bool = False) -> Spend:
        return await self._call("GET", f"/spend/{colony_id}?settled={settled}", None, Spend)

    async def forget(self, colony_id: str) -> None:
        await self._send("DELETE", f"/spend/{colony_id}")

    async def adopt_spend(self, colony_id: str, entries: list[Entry]) -> None:
        await self._send("PUT", f"/spend/{colony_id}", json=[entry.model_dump() for entry in entries])

    async def turn_spend(self, colony_id: str, turn_id: str) -> TurnSpend:
        return await self._call("GET", f"/spend/{colony_id}/{turn_id}", None, TurnSpend)

    async def reply(self, colony_id: str, turn_id: str) -> LiveReply:
        """This is polled, so it does not wait for the proxy to restart: the polls would pile up."""
        try:
            async with asyncio.timeout(_POLL_SECONDS):
                return await self._call("GET", f"/calls/{colony_id}/{turn_id}", None, LiveReply)
        except TimeoutError:
            raise AnthillError("The proxy does not answer. Run `anthill diag`.", "SERVICE_DOWN", 503) from None

    async def breakdown(self, colony_ids: list[str]) -> CostBreakdown:
        return await self._call("POST", "/costs", CostBreakdownRequest(colonies=colony_ids), CostBreakdown)
