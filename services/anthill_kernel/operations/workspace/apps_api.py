"""Lists the apps that ants serve under /svc/, and stops those of a destroyed colony."""

from fastapi import APIRouter

from anthill.base.wire import Page
from anthill.clients.guardians import AppsClient
from anthill.clients.tree import NestClient
from anthill.contracts.guardians.apps import RunningApp
from anthill_kernel.web.paging import Paging


def app_routes(guardians: AppsClient) -> APIRouter:
    router = APIRouter()

    @router.get("/api/v1/apps")
    async def apps(page: Paging) -> Page[RunningApp]:
        """The running apps of every colony, sorted by name."""
        return page.of((await guardians.running()).items)

    return router


async def stop_apps(nests: NestClient, colony_id: str) -> None:
    for service in await nests.services():
        if service.colony_id == colony_id:
            await nests.stop(service.name)
