"""Checks the other services' health and diagnostics. Nothing is retried, and no idle service is started."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

import httpx2 as httpx
import psutil
from pydantic import BaseModel, ValidationError

from anthill.base.errors import AnthillError
from anthill.base.settings import PORT_OFFSETS, Service
from anthill.contracts.findings import Finding, Findings
from anthill.contracts.kernel.system import ServiceHealth, SystemHealth
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.system.redis_check import examine_redis

M = TypeVar("M", bound=BaseModel)
QUICK_SECONDS = 2
_THOROUGH_SECONDS = 15
_OPTIONAL = ("attention", "monitor", "dashboard")
_DIAGNOSED: tuple[Service, ...] = ("guardians", "proxy", "attention")


class _Alive(BaseModel):
    service: str


async def health(services: Services) -> SystemHealth:
    idle = await asyncio.to_thread(_idle_services, services)

    async def look(name: Service) -> ServiceHealth:
        if name in idle:
            return ServiceHealth(name=name, status="idle", detail="It starts when it is first needed.")
        return await _timed(name, ask(services, name, "/health", _Alive, QUICK_SECONDS))

    found = await asyncio.gather(*map(look, PORT_OFFSETS), _timed("redis", _write_to_redis(services)))
    down = {service.name for service in found if service.status == "down"}
    return SystemHealth(status="down" if down - {*_OPTIONAL} else "degraded" if down else "ok", services=found)


async def findings(services: Services, known: SystemHealth) -> dict[str, list[Finding]]:
    async def of(name: Service) -> list[Finding]:
        try:
            return (await ask(services, name, "/diagnostics", Findings, _THOROUGH_SECONDS)).findings
        except AnthillError as error:
            return [Finding(name=name, status="fault", detail=str(error), fix="Read that service's log.")]

    up = {service.name for service in known.services if service.status == "ok"}
    asked = [name for name in _DIAGNOSED if name in up]
    answers = await asyncio.gather(examine_redis(services.redis), *map(of, asked))
    return dict(zip(["kernel", *asked], answers, strict=True))


async def ask(services: Services, name: Service, path: str, kind: type[M], seconds: float) -> M:
    url, headers = services.settings.url(name) + path, {"X-Life-Secret": services.settings.secret}
    try:
        async with asyncio.timeout(seconds):
            response = await services.http.get(url, headers=headers)
        return kind.model_validate_json(response.content)
    except TimeoutError:
        cause = f"It did not answer in {seconds} s."
    except httpx.HTTPError:
        cause = "It cannot be reached."
    except ValidationError:
        cause = f"Its answer, with status {response.status_code}, is not the expected one."
    raise AnthillError(cause, "SERVICE_DOWN", 503)


async def _write_to_redis(services: Services) -> None:
    """Test with a write, since with a full disk Redis would still answer a ping."""
    if (first := (await examine_redis(services.redis))[0]).status != "ok":
        raise AnthillError(first.detail, "SERVICE_DOWN", 503)


async def _timed(name: str, question: Awaitable[object]) -> ServiceHealth:
    started = time.monotonic()
    try:
        await question
    except AnthillError as error:
        return ServiceHealth(name=name, status="down", detail=str(error))
    return ServiceHealth(name=name, status="ok", latency_ms=round(1000 * (time.monotonic() - started), 1))


def _idle_services(services: Services) -> set[str]:
    """The services that are not started yet, found by looking for their processes.

    The embedded stack sets no URL for these two, and starts each at the first connection to it.
    """
    urls = {"attention": services.settings.attention_url, "dashboard": services.settings.web_ui_url}
    idle = {name for name, url in urls.items() if url is None}
    if idle and (supervisor := psutil.Process().parent()):
        for sibling in supervisor.children():
            with suppress(psutil.Error):
                idle -= {name for name in idle if f"anthill_{name}" in sibling.cmdline()}
    return idle
