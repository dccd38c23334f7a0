"""Routes for the ledger's cost breakdown, from which the kernel builds /api/v1/costs."""

from fastapi import APIRouter

from anthill.base.wire import ColonyId
from anthill.contracts.kernel.costs import CostBreakdown, CostBreakdownRequest, Entry
from anthill_proxy.accounts.ledger import Ledger


def cost_routes(ledger: Ledger) -> APIRouter:
    """The caller must include this router with a dependency that requires the secret."""
    router = APIRouter()

    @router.post("/costs")
    async def costs(wanted: CostBreakdownRequest) -> CostBreakdown:
        """Reads costs. It is a POST because a life colony may have more projects than a URL can list."""
        return await ledger.breakdown(wanted.colonies)

    @router.delete("/spend/{colony_id}", status_code=204)
    async def forget(colony_id: ColonyId) -> None:
        await ledger.forget(colony_id)

    @router.put("/spend/{colony_id}", status_code=204)
    async def adopt(colony_id: ColonyId, entries: list[Entry]) -> None:
        await ledger.adopt(colony_id, entries)

    return router
