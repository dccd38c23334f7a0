"""The public API: /api/v1/costs. See docs/budgets.md."""

from fastapi import APIRouter

from anthill.access import Calling, allows
from anthill.clients.proxy import ProxyClient
from anthill.costs import CostReport
from anthill.wire import ColonyId
from anthill_kernel.colonies import Colonies
from anthill_kernel.costs import report
from anthill_kernel.paging import Paging


def cost_routes(colonies: Colonies, proxy: ProxyClient) -> APIRouter:
    router = APIRouter()

    @router.get("/api/v1/costs")
    @allows("view")
    async def costs(caller: Calling, page: Paging, colony_id: ColonyId | None = None) -> CostReport:
        """Spending by colony, caste, model and merged change. `limit` and `offset` page its `colonies`."""
        return await report(colonies, proxy, caller, colony_id, page)

    return router
