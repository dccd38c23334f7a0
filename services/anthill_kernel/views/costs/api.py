"""The public API: /api/v1/costs. See docs/budgets.md."""

from fastapi import APIRouter

from anthill.base.wire import ColonyId
from anthill.clients.proxy import ProxyClient
from anthill.contracts.kernel.costs import CostReport
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.views.costs.report import report
from anthill_kernel.web.paging import Paging


def cost_routes(colonies: Colonies, proxy: ProxyClient) -> APIRouter:
    router = APIRouter()

    @router.get("/api/v1/costs")
    @allows("view")
    async def costs(caller: Calling, page: Paging, colony_id: ColonyId | None = None) -> CostReport:
        """Spending by colony, caste, model and merged change. `limit` and `offset` page its `colonies`."""
        return await report(colonies, proxy, caller, colony_id, page)

    return router
