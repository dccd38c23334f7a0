"""Builds the system view and the diagnostics report."""

import asyncio
import platform
import time
from collections import Counter
from contextlib import suppress
from importlib.metadata import version

from anthill.base.durations import CRASHES
from anthill.base.errors import AnthillError
from anthill.contracts.kernel.backends import Routing
from anthill.contracts.kernel.keys import Caller
from anthill.contracts.kernel.system import Diagnostics, RecentFailure, SystemView
from anthill.contracts.turn.models import SlotUse
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.colonies.gpu import Gpu
from anthill_kernel.operations.system import health, redaction
from anthill_kernel.operations.system.colony_counts import ColonyCounts, Entry
from anthill_kernel.operations.system.timings import Timings
from anthill_kernel.operations.webhooks.outbox import Outbox

_LIBRARIES = ("fastapi", "httpx2", "pydantic", "pydocket", "redis", "uvicorn")
_MOST_FAILURES = 50


class SystemReporter:
    def __init__(
        self, colonies: Colonies, services: Services, timings: Timings, counts: ColonyCounts, outbox: Outbox
    ) -> None:
        self._colonies = colonies
        self._services = services
        self._timings = timings
        self._outbox = outbox
        self._counts = counts
        self._gpu = Gpu()
        self._version = version("anthill")

    async def system(self, caller: Caller) -> SystemView:
        return await self._system([entry for entry in await self._counts.entries() if caller.may_see(entry.owner)])

    async def diagnostics(self) -> Diagnostics:
        """Diagnostics are most needed when something is down, so this then returns what it can."""
        settings = self._services.settings
        known = await health.health(self._services)
        has_redis = any((service.name, service.status) == ("redis", "ok") for service in known.services)
        entries = await self._counts.entries() if has_redis else []
        system, findings = await asyncio.gather(self._system(entries), health.findings(self._services, known))
        failures = [*_of_colonies(entries), *(await self._of_webhooks() if has_redis else []), *_of_requests()]
        return Diagnostics(
            created_at=time.time(),
            system=system,
            health=known,
            metrics=self._timings.metrics(),
            versions=await asyncio.to_thread(_versions),
            settings=redaction.shown_settings(settings),
            findings={
                name: [redaction.shown_finding(finding, settings) for finding in found]
                for name, found in findings.items()
            },
            failures=sorted(failures, key=lambda failure: -failure.failed_at)[:_MOST_FAILURES],
        )

    async def _system(self, entries: list[Entry]) -> SystemView:
        model, gpus = await asyncio.gather(self._model(), self._gpu.cards())
        return SystemView(
            version=self._version,
            stack="compose" if self._services.settings.anthill_runner else "embedded",
            started_at=self._timings.started,
            model=model,
            slots=SlotUse(busy=self._colonies.slots.busy, total=self._colonies.slots.total),
            colonies=Counter(entry.status for entry in entries),
            gpus=gpus,
        )

    async def _model(self) -> str | None:
        """As the proxy remembers it: the model server is not asked."""
        with suppress(AnthillError):
            routing = await health.ask(self._services, "proxy", "/routing", Routing, health.QUICK_SECONDS)
            return next((tier.model for tier in routing.tiers if tier.name == "balanced"), None)
        return None

    async def _of_webhooks(self) -> list[RecentFailure]:
        return [
            RecentFailure(
                kind="webhook",
                failed_at=delivery.history[-1].started_at,
                subject=delivery.delivery_id,
                code=str(delivery.history[-1].status_code or "NO_ANSWER"),
            )
            for delivery in await self._outbox.deliveries()
            if delivery.status == "failed"
        ]


def _of_colonies(entries: list[Entry]) -> list[RecentFailure]:
    return [
        RecentFailure(kind="colony", failed_at=entry.updated, subject=entry.colony_id, code=entry.code)
        for entry in entries
        if entry.code
    ]


def _of_requests() -> list[RecentFailure]:
    return [RecentFailure(kind="request", failed_at=when, subject=route, code=kind) for when, route, kind in CRASHES]


def _versions() -> dict[str, str]:
    machine = f"{platform.system()} {platform.release()} {platform.machine()}"
    return {"python": platform.python_version(), "os": machine} | {name: version(name) for name in _LIBRARIES}
