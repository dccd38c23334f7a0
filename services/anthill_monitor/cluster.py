"""The monitor's client for the other services. It never retries: a failure is a finding, and the next check is soon."""

import asyncio
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx2 as httpx
from pydantic import BaseModel, ValidationError

from anthill.base.errors import AnthillError
from anthill.base.settings import Service, Settings
from anthill.base.wire import Page
from anthill.clients.problems import raise_problem
from anthill.contracts.attention.routing import EmbeddingStatus
from anthill.contracts.findings import Findings
from anthill.contracts.kernel.signatures import ColonyFingerprint, Fingerprint
from anthill.contracts.scenarios.life import RuntimeCell, RuntimeCells, State
from anthill.contracts.turn.models import Calls

_SECONDS = 5
M = TypeVar("M", bound=BaseModel)


class _Health(BaseModel):
    status: str
    checks_waiting: int = 0
    embeddings: EmbeddingStatus | None = None


@dataclass(frozen=True)
class Snapshot:
    up: dict[str, bool] = field(default_factory=dict)
    colony: State | None = None
    """None if the kernel did not answer."""
    ants: dict[str, RuntimeCell] = field(default_factory=dict)
    blocked: list[str] = field(default_factory=list)
    """The ants that wait for the model, or may be waiting for room in the sandbox."""
    embeddings: EmbeddingStatus | None = None
    """None if the attention service did not answer."""


class Cluster:
    def __init__(self, http: httpx.AsyncClient, settings: Settings) -> None:
        self._http = http
        self._settings = settings

    async def poll(self) -> Snapshot:
        (colony, listing, redis), (calls, guardians, runtime, attention) = await asyncio.gather(
            asyncio.gather(
                self._read("kernel", "/state", State),
                self._read("kernel", "/runtime/cells", RuntimeCells),
                self._read("kernel", "/diagnostics", Findings),
            ),
            asyncio.gather(
                self._read("proxy", "/calls", Calls),
                self._read("guardians", "/health", _Health),
                self._read("cells", "/health", _Health),
                self._read("attention", "/health", _Health),
            ),
        )
        answered = {"kernel": colony and listing, "guardians": guardians, "proxy": calls, "cell-runtime": runtime}
        up = {name: answer is not None for name, answer in (answered | {"attention": attention}).items()}
        if redis:  # only the kernel can tell
            up["redis"] = any((finding.name, finding.status) == ("redis", "ok") for finding in redis.findings)
        ants = listing.root if listing else {}
        queued = [ant for ant in ants if ants[ant].status == "acting"] if guardians and guardians.checks_waiting else []
        blocked = (calls.ants if calls else []) + queued
        return Snapshot(up, colony if listing else None, ants, blocked, attention.embeddings if attention else None)

    async def fingerprints(self, limit: int, offset: int) -> Page[ColonyFingerprint]:
        answer = await self._send("GET", "kernel", "/api/v1/signatures", params={"limit": limit, "offset": offset})
        return Page[ColonyFingerprint].model_validate_json(answer.content)

    async def fingerprint(self, colony_id: str) -> Fingerprint:
        answer = await self._send("GET", "kernel", f"/api/v1/colonies/{colony_id}/signatures")
        return Fingerprint.model_validate_json(answer.content)

    async def latest_fingerprints(self) -> list[Fingerprint]:
        """One for each scenario; none if the kernel does not answer."""
        page = await self._read("kernel", "/api/v1/signatures?latest=true", Page[Fingerprint])
        return page.items if page else []

    async def ask_kernel(self, path: str, **request: Any) -> None:
        await self._send("POST", "kernel", path, **request)

    async def _read(self, service: Service, path: str, kind: type[M]) -> M | None:
        try:
            return kind.model_validate_json((await self._send("GET", service, path)).content)
        except (AnthillError, ValidationError):
            return None

    async def _send(self, method: str, service: Service, path: str, **request: Any) -> httpx.Response:
        url, headers = self._settings.url(service) + path, {"X-Life-Secret": self._settings.secret}
        try:
            response = await self._http.request(method, url, headers=headers, timeout=_SECONDS, **request)
        except httpx.TransportError as error:
            raise AnthillError(f"{url} does not answer.", "SERVICE_DOWN", 503) from error
        raise_problem(response)
        return response
