"""Antking's HTTP route: run a command."""

from fastapi import APIRouter, Request

from anthill.contracts.guardians.workspaces import ExecRequest, ExecResult
from anthill.serving.app import while_connected
from anthill_guardians.nests.antking import Antking
from anthill_guardians.routes.audited import AUDIT_START, AuditedRoute, CallerDep


def antking_routes(antking: Antking) -> APIRouter:
    router = APIRouter(prefix="/antking", route_class=AuditedRoute)

    @router.post("/exec", dependencies=AUDIT_START)
    async def execute(body: ExecRequest, caller: CallerDep, request: Request) -> ExecResult:
        return await while_connected(request, antking.execute(caller, body))

    return router
