"""The guardians' health: findings for `anthill diag`, and gauges for Prometheus."""

import asyncio
import shutil
from pathlib import Path

from prometheus_client import Gauge

from anthill.contracts.findings import Finding, Findings
from anthill_guardians.callers import OPERATOR
from anthill_guardians.sandbox.remedy import NO_CHMOD, NO_CHMOD_FIX
from anthill_guardians.sandbox.sandbox import Sandbox
from anthill_guardians.services.wiseoldant import Wiseoldant

_LOW_DISK, _NO_DISK = 2 * 2**30, 200 * 2**20


async def diagnose(sandbox: Sandbox, home: Path) -> Findings:
    return Findings(findings=[await _isolation(sandbox), _serving(sandbox), await asyncio.to_thread(_disk, home)])


def export_gauges(wiseoldant: Wiseoldant, home: Path) -> None:
    services = Gauge("anthill_services", "Services that are listed.", ["state"])
    services.labels("running").set_function(lambda: sum(app.running for app in wiseoldant.visible_to(OPERATOR)))
    services.labels("crashed").set_function(lambda: sum(not app.running for app in wiseoldant.visible_to(OPERATOR)))
    Gauge("anthill_disk_free_bytes", "Free space under ANTHILL_HOME.").set_function(lambda: _free(home))


async def _isolation(sandbox: Sandbox) -> Finding:
    if sandbox.executor.is_full:
        detail = "Every runner has a job, so isolation was not tested."
        return Finding(
            name="sandbox", status="warning", detail=detail, fix="If jobs often wait, raise ANTHILL_RUNNERS."
        )
    if fault := await sandbox.isolation_fault():
        fix = "Restart the guardians, and in Compose the runner. They refuse to start without isolation, and say why."
        return Finding(
            name="sandbox", status="fault", detail=f"The sandbox failed its isolation test: {fault}.", fix=fix
        )
    if not sandbox.can_chmod:
        return Finding(name="sandbox", status="warning", detail=NO_CHMOD, fix=NO_CHMOD_FIX)
    return Finding(name="sandbox", status="ok", detail=sandbox.describe().partition(". ")[0])


def _serving(sandbox: Sandbox) -> Finding:
    if sandbox.can_serve:
        return Finding(name="serving", status="ok", detail="Ants can run services.")
    detail = "Tests cannot open a port, and ants cannot run services: the sandbox has no private network."
    return Finding(name="serving", status="warning", detail=detail, fix=sandbox.executor.remedy)


def _disk(home: Path) -> Finding:
    free = _free(home)
    detail = f"{free / 2**30:.1f} GiB free in {home}"
    if free >= _LOW_DISK:
        return Finding(name="disk", status="ok", detail=detail)
    fix = "Free some space on that disk, or move ANTHILL_HOME (in Compose, Docker's volumes) to a larger one."
    return Finding(name="disk", status="fault" if free < _NO_DISK else "warning", detail=detail, fix=fix)


def _free(home: Path) -> int:
    return shutil.disk_usage(home).free
