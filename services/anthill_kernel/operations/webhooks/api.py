"""The public API: /api/v1/webhooks. docs/api.md describes it."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from anthill.base.errors import AnthillError
from anthill.base.wire import ColonyId, Page
from anthill.contracts.kernel.webhooks import Delivery, DeliveryStatus, SigningSecret
from anthill.serving.access import Calling, allows
from anthill_kernel.operations.webhooks.dispatcher import Dispatcher
from anthill_kernel.web.paging import Paging


def webhook_routes(dispatcher: Dispatcher) -> APIRouter:
    router = APIRouter(prefix="/api/v1/webhooks")

    async def visible(caller: Calling) -> list[Delivery]:
        everyones = await dispatcher.outbox.deliveries()
        return [delivery for delivery in reversed(everyones) if caller.may_see(delivery.body.client_id)]

    @router.get("/logs")
    @allows("view")
    async def logs(
        caller: Calling, page: Paging, colony_id: ColonyId | None = None, status: DeliveryStatus | None = None
    ) -> Page[Delivery]:
        """Deliveries, newest first. Each owner's last 1,000 are kept."""
        found = await visible(caller)
        return page.of(
            [each for each in found if colony_id in (None, each.colony_id) and status in (None, each.status)]
        )

    @router.post("/logs/{delivery_id}/resend")
    @allows("operate")
    async def resend(caller: Calling, delivery_id: Annotated[str, Path(max_length=64)]) -> Delivery:
        """Send it again now, with the same id and body. It is retried for another 24 hours."""
        known = any(delivery.delivery_id == delivery_id for delivery in await visible(caller))
        if known and (delivery := await dispatcher.resend(delivery_id)):
            return delivery
        raise AnthillError(f"There is no delivery {delivery_id!r}.", "DELIVERY_NOT_FOUND", 404)

    @router.get("/secret")
    @allows("operate")
    async def secret(
        caller: Calling,
        owner: Annotated[str | None, Query(max_length=200, description="Another owner, for an admin.")] = None,
    ) -> SigningSecret:
        """The key that signs the webhooks of the caller's own colonies. Revoking a key that has read it changes it."""
        if owner not in (None, caller.owner):
            caller.require("admin", "Another owner's signing secret")
        return await dispatcher.signer.secret(owner or caller.owner, caller.key_id)

    return router
