"""Queries the services with a timeout, and turns each failure into a finding."""

import asyncio
from collections.abc import Awaitable
from typing import Any, Literal, TypeVar

import httpx2 as httpx
from pydantic import BaseModel, ValidationError

from anthill.base.errors import AnthillError
from anthill.base.settings import PORT_OFFSETS, Service
from anthill.clients.problems import raise_problem
from anthill.contracts.findings import Finding
from anthill_cli.diag import fixes
from anthill_cli.diag.report import Report
from anthill_cli.diag.target import Kind, Target

M = TypeVar("M", bound=BaseModel)

_HEALTH_SECONDS = 5
_ANSWER_SECONDS = 10


class Health(BaseModel):
    service: str
    stack: Kind | None = None


class Unanswered(Exception):
    def __init__(self, name: str, detail: str, fix: str, status: Literal["warning", "fault"] = "fault") -> None:
        self.finding = Finding(name=name, status=status, detail=detail, fix=fix)


class Probe:
    def __init__(self, http: httpx.AsyncClient, target: Target, *, needs_secret: bool) -> None:
        self._http = http
        self._target = target
        self._needs_secret = needs_secret
        self._health = {service: asyncio.create_task(self._ask_health(service)) for service in PORT_OFFSETS}

    async def kind(self) -> Kind | None:
        kernel = await self._health["kernel"]
        return kernel.stack if isinstance(kernel, Health) and kernel.stack else self._target.kind

    async def guarded(self, part: Awaitable[Report]) -> Report:
        try:
            return await part
        except Unanswered as problem:
            return Report(findings=[problem.finding])

    async def reach(self, service: Service) -> str:
        """Its address, once it has answered /health under its own name."""
        url, health = self._target.urls[service], await self._health[service]
        if isinstance(health, Health):
            return url
        anyone = any(isinstance(other, Health) for other in await asyncio.gather(*self._health.values()))
        if not (anyone or self._target.kind):
            detail = f"No stack is running: {self._target.urls['kernel']} {await self._health['kernel']}."
            raise Unanswered("stack", detail, fixes.no_stack())
        raise Unanswered(service, f"{url} {health}.", await self._fix_for(service))

    async def ask(self, service: Service, path: str, answer: type[M], body: dict[str, Any] | None = None) -> M:
        url = await self.reach(service)  # so that the secret never goes to another program on that port
        headers = {"X-Life-Secret": self._target.secret} if self._target.secret else {}
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                response = await self._http.request("POST" if body else "GET", url + path, json=body, headers=headers)
            raise_problem(response)
            return answer.model_validate_json(response.content)
        except (TimeoutError, httpx.HTTPError) as error:
            detail = f"{path} {_why_no_answer(error, _ANSWER_SECONDS)}."
            raise Unanswered(service, detail, await self._fix_for(service)) from None
        except ValidationError:
            fix = "Run the `anthill` of the same release as the stack."
            raise Unanswered(service, f"{path} gave an answer that this release cannot read.", fix) from None
        except AnthillError as error:
            if error.code == "FORBIDDEN":
                raise await self._secret_problem() from None
            raise Unanswered(service, f"{path} failed: {error}", await self._fix_for(service)) from None

    async def _secret_problem(self) -> Unanswered:
        fix = fixes.secret(await self.kind())
        if self._target.secret:
            return Unanswered("secret", "The stack refuses this LIFE_API_SECRET.", fix)
        detail = "LIFE_API_SECRET is not set, so only what needs no secret was checked."
        return Unanswered("secret", detail, fix, "fault" if self._needs_secret else "warning")

    async def _fix_for(self, service: Service) -> str:
        return fixes.service_down(await self.kind(), service, self._target.home)

    async def _ask_health(self, service: Service) -> Health | str:
        """The service's health, or else what is wrong, as the end of a sentence."""
        try:
            async with asyncio.timeout(_HEALTH_SECONDS):
                response = await self._http.get(f"{self._target.urls[service]}/health")
            if not response.is_success:
                return f"answers {response.status_code}"
            if (health := Health.model_validate_json(response.content)).service == service:
                return health
        except (TimeoutError, httpx.HTTPError, httpx.InvalidURL) as error:
            return _why_no_answer(error, _HEALTH_SECONDS)
        except ValidationError:
            pass
        return f"answers, but not as Anthill's {service}"


def _why_no_answer(error: Exception, seconds: int) -> str:
    return f"did not answer in {seconds} s" if isinstance(error, TimeoutError) else f"is unreachable ({error})"
