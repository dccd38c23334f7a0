"""What the kernel's parts use to reach the rest of the stack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import httpx2 as httpx
from redis.asyncio import Redis

from anthill.castes import load_castes
from anthill.clients.guardians import WorkspaceClient
from anthill.clients.proxy import ProxyClient
from anthill.event_log import EventLog
from anthill.settings import Settings
from anthill_kernel.castes.prompts import Prompts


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
    def prompts(self) -> Prompts:
        return Prompts(self.redis, load_castes(self.settings.anthill_castes))
