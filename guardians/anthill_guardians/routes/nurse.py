"""Nurse's HTTP routes: make a GET or POST request for an ant."""

from fastapi import APIRouter, Request

from anthill.contracts.guardians.apps import Fetched, FetchRequest
from anthill.contracts.turn.approvals import Ask
from anthill_guardians.callers import Caller
from anthill_guardians.nurse import Nurse
from anthill_guardians.permits import require_approval
from anthill_guardians.routes.audited import AUDIT_START, AuditedRoute, CallerDep, ReceiptKey


def nurse_routes(nurse: Nurse) -> APIRouter:
    router = APIRouter(prefix="/nurse", route_class=AuditedRoute, dependencies=AUDIT_START)

    async def fetch(method: str, body: FetchRequest, caller: Caller, request: Request, key: str | None) -> Fetched:
        owner, arguments = caller.allowed_to("fetch"), {"method": method, **body.model_dump(exclude_none=True)}
        ask = Ask(action="outside_http", tool="fetch", arguments=arguments, key=key)
        if caller.grant and key:
            return await nurse.fetch_once(caller.grant, key, method, body, lambda: require_approval(request, ask))
        return await nurse.fetch(owner, method, body, lambda: require_approval(request, ask))

    @router.post("/get")
    async def get(body: FetchRequest, caller: CallerDep, request: Request, key: ReceiptKey = None) -> Fetched:
        return await fetch("GET", body, caller, request, key)

    @router.post("/post")
    async def post(body: FetchRequest, caller: CallerDep, request: Request, key: ReceiptKey = None) -> Fetched:
        return await fetch("POST", body, caller, request, key)

    return router
