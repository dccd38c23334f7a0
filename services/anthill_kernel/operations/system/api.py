"""/api/v1/system and /api/v1/admin/diagnostics. See docs/diag.md."""

from fastapi import APIRouter

from anthill.base.settings_summary import SettingsSummary
from anthill.contracts.kernel.system import Diagnostics, SystemHealth, SystemMetrics, SystemView
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.system.health import health
from anthill_kernel.operations.system.report import SystemReporter
from anthill_kernel.operations.system.stack_settings import stack_settings
from anthill_kernel.operations.system.timings import Timings


def system_routes(reporter: SystemReporter, timings: Timings, services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/system")
    @allows("view")
    async def system(caller: Calling) -> SystemView:
        """The version, the model and its slots, the colonies by status, and the GPUs."""
        return await reporter.system(caller)

    @router.get("/system/health")
    @allows("view")
    async def system_health() -> SystemHealth:
        """Checks each service and Redis at once, with 2 s each. It calls no model.

        It is always a 200: read `status`.
        """
        return await health(services)

    @router.get("/system/metrics")
    @allows("view")
    async def system_metrics() -> SystemMetrics:
        """p50, p95 and p99 of API requests, turns and checks, over the last 15 minutes."""
        return timings.metrics()

    @router.get("/system/_settings", include_in_schema=False)
    @allows("operate")
    async def system_settings() -> SettingsSummary:
        return await stack_settings(services)

    @router.get("/admin/diagnostics")
    async def admin_diagnostics() -> Diagnostics:
        """All that a bug report needs. It holds no secret, goal, code or prompt."""
        return await reporter.diagnostics()

    return router
