"""Wiseoldant's HTTP routes: start, stop and list services, and read their logs."""

from typing import Annotated

from fastapi import APIRouter, Query

from anthill.contracts.guardians import apps
from anthill_guardians.routes.audited import AUDIT_START, AuditedRoute, CallerDep
from anthill_guardians.services.wiseoldant import Wiseoldant


def wiseoldant_routes(wiseoldant: Wiseoldant) -> APIRouter:
    router = APIRouter(prefix="/wiseoldant", route_class=AuditedRoute)

    @router.post("/start", dependencies=AUDIT_START)
    async def start(body: apps.ServiceRequest, caller: CallerDep) -> apps.ServiceStarted:
        return await wiseoldant.start(caller.allowed_to("serve"), body)

    @router.post("/stop")
    async def stop(body: apps.NamedService, caller: CallerDep) -> apps.ServiceStopped:
        return await wiseoldant.stop(caller.allowed_to("serve"), body.name)

    @router.post("/logs")
    async def logs(
        body: apps.NamedService, caller: CallerDep, lines: Annotated[int, Query(ge=1)] = 50
    ) -> apps.ServiceLog:
        return await wiseoldant.log(caller.allowed_to("serve"), body.name, lines)

    @router.get("/services")
    async def services(caller: CallerDep) -> list[apps.ServiceView]:
        return [wiseoldant.view(app) for app in wiseoldant.visible_to(caller.owner)]

    return router
