"""Operator routes, which need the secret: the audit log, running apps and diagnostics."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query

from anthill.contracts.findings import Findings
from anthill.contracts.guardians.apps import RunningApps
from anthill_guardians.audit import Row
from anthill_guardians.diagnostics import diagnose
from anthill_guardians.guardians import Guardians


def operator_routes(guardians: Guardians, home: Path) -> APIRouter:
    router = APIRouter()

    @router.get("/audit")
    async def rows(
        limit: Annotated[int, Query(ge=1, le=1000)] = 50, cell_id: str | None = None, unknown: bool = False
    ) -> list[Row]:
        return await guardians.audit.latest(limit, cell_id, unknown=unknown)

    @router.get("/apps")
    async def apps() -> RunningApps:
        """Lists the running apps. Not audited, since the dashboard polls it and would flood the audit log."""
        return guardians.wiseoldant.running()

    @router.get("/diagnostics")
    async def diagnostics() -> Findings:
        own = await diagnose(guardians.context.sandbox, home)
        return Findings(findings=[*own.findings, *guardians.toolbox.findings()])

    return router
