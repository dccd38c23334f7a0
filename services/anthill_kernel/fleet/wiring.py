"""What fleet adds to a colony and to the API."""

import asyncio
from functools import cache

from fastapi import APIRouter

from anthill.clients.tree import NestClient
from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.fleet.api import fleet_routes
from anthill_kernel.fleet.gpu import Gpu
from anthill_kernel.fleet.queue import Queue
from anthill_kernel.fleet.receipts import Receipts
from anthill_kernel.fleet.retention import retain
from anthill_kernel.fleet.reuse import History
from anthill_kernel.fleet.source_api import source_routes
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.pending_uploads import PendingUploads
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    return [History(colony.state.reused)] if colony.state.reused else []


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    settings = services.settings
    nests = NestClient(services.http, settings.url("guardians"), settings.secret)

    async def take_down_apps(colony_id: str) -> None:
        for service in await nests.services():
            if service.colony_id == colony_id:
                await nests.stop(service.name)

    colonies.on_destroy.append(take_down_apps)
    receipts, pending = Receipts(colonies, services.redis), PendingUploads(services.redis)
    return [fleet_routes(colonies, queue_of(colonies, services), receipts, pending), source_routes(colonies, pending)]


async def work(colonies: Colonies, services: Services) -> None:
    """Runs for as long as the kernel does."""
    settings = services.settings
    async with asyncio.TaskGroup() as group:
        group.create_task(queue_of(colonies, services).run())
        if settings.anthill_retention_days:
            group.create_task(retain(colonies, settings.anthill_retention_days))


def queue_of(colonies: Colonies, services: Services) -> Queue:
    """The work and every route that starts a colony share one."""
    return _queue(colonies, services.settings.anthill_max_colonies, services.settings.anthill_min_free_vram_mb)


@cache
def _queue(colonies: Colonies, most: int, least_vram_mb: int) -> Queue:
    return Queue(colonies, most, least_vram_mb, Gpu().free_mb)
