"""The settings, connections and clients with which the kernel reaches Redis and the other services."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import httpx2 as httpx
from redis.asyncio import Redis

from anthill.base.settings import Settings
from anthill.clients.guardians import WorkspaceClient
from anthill.clients.memory import IndexClient
from anthill.clients.proxy import ProxyClient
from anthill.clients.tools import ToolsClient
from anthill.contracts.kernel.castes import CastesFile, load_castes
from anthill.store.event_log import EventLog
from anthill_kernel.engine.caste_prompts import Prompts


@dataclass(frozen=True)
class Services:
    settings: Settings
    http: httpx.AsyncClient
    redis: Redis
    log: EventLog
    workspace: Callable[[str], WorkspaceClient]

    @cached_property
    def proxy(self) -> ProxyClient:
        return ProxyClient(self.http, self.settings.url("proxy"), self.settings.secret)

    @cached_property
    def index(self) -> IndexClient:
        return IndexClient(self.http, self.settings.url("attention"), self.settings.secret)

    @cached_property
    def tools(self) -> ToolsClient:
        return ToolsClient(self.http, self.settings.url("guardians"), self.settings.secret)

    @cached_property
    def castes(self) -> CastesFile:
        return load_castes(self.settings.anthill_castes)

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.redis, self.castes)
