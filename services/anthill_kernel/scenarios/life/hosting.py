"""Serves a project that has passed its tests as a web app, through the guardians and under its ant's grant."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.clients.tree import NestClient
from anthill.contracts.guardians.apps import ServiceRequest, ServiceStarted, ServiceView
from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill.contracts.turn.turns import Action
from anthill_kernel.scenarios.life.state import Project

_HOST = Path(__file__).with_name("host.py")


class Hosting:
    def __init__(self, http: httpx.AsyncClient, settings: Settings, colony_id: str) -> None:
        self._http = http
        self._settings = settings
        self._colony_id = colony_id
        self._operator = NestClient(http, settings.url("guardians"), settings.secret)
        self._starting = asyncio.Lock()  # or two projects could each make room, and one take both places

    async def serve(self, project: Project, files: dict[str, str], retired: Callable[[str], Awaitable[None]]) -> str:
        """Returns the URL once the front page answers. `retired` is called with each service evicted to make room."""
        nest, idea = self._nest_of(self._colony_id, project.owner), project.begun.idea
        request = self._request(idea.name, idea.description)
        about = json.dumps({"name": idea.name, "description": idea.description, "owner": project.owner})
        for path, text in (files | {"_serve.py": _HOST.read_text(), "_project.json": about}).items():
            await nest.write(f"{request.cwd}/{path}", text)
        async with self._starting:
            evicted: list[ServiceView] = []
            try:
                started = await self._start(nest, request, evicted)
                await self._probe(nest, started)
            except AnthillError:
                for old in evicted:  # restart it: a broken app must not replace a working one
                    owner = self._nest_of(old.colony_id or "", old.cell_id or "")
                    with suppress(AnthillError):
                        await owner.start(self._request(old.name, old.description))
                raise
        for old in evicted:
            await retired(old.name)
        return started.url

    async def take_down(self, name: str) -> None:
        await self._operator.stop(name)

    async def _start(self, nest: NestClient, request: ServiceRequest, evicted: list[ServiceView]) -> ServiceStarted:
        while True:
            try:
                return await nest.start(request)
            except AnthillError as error:
                if error.code != "TOO_MANY_SERVICES":
                    raise
                of_ants = [service for service in await self._operator.services() if service.cell_id]
                if not of_ants:  # what the operator started is not ours to stop
                    raise
            evicted.append(min(of_ants, key=lambda service: service.started_at))
            await self.take_down(evicted[-1].name)

    async def _probe(self, nest: NestClient, started: ServiceStarted) -> None:
        try:
            if (status := (await nest.fetch(f"http://localhost:{started.port}/")).status_code) < 400:
                return
            fault = f"Its front page answered {status}."
        except AnthillError as error:
            if error.code == "SERVICE_DOWN":
                raise
            fault = str(error)
        await self.take_down(started.name)
        raise AnthillError(fault, "SERVICE_FAILED")

    def _request(self, name: str, description: str) -> ServiceRequest:
        folder = f"{self._settings.workspace_dir}/{name}"
        return ServiceRequest(name=name, cmd="python3 _serve.py", cwd=folder, description=description)

    def _nest_of(self, colony_id: str, ant_id: str) -> NestClient:
        actions: list[Action] = ["write", "serve", "fetch"]
        grant = Grant(
            colony_id=colony_id, ant_id=ant_id, turn_id="hosting", commit="", actions=actions, max_total_tokens=0
        )
        return NestClient(self._http, self._settings.url("guardians"), GrantSigner(self._settings.secret).sign(grant))
