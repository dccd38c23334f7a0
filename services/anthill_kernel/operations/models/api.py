"""The public API: relays the proxy's back ends, tiers and live replies, for callers that know only the kernel."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, BackgroundTasks, Depends

from anthill.base.wire import ColonyId
from anthill.clients.proxy import ProxyClient
from anthill.contracts.kernel.backends import (
    BackendKeyRequest,
    BackendName,
    BackendRequest,
    CasteName,
    ConnectionReport,
    ConnectionRequest,
    Providers,
    Roster,
    Routing,
    Tier,
    TierRequest,
)
from anthill.contracts.turn.models import LiveReply, SlotUse, TurnId
from anthill.serving.access import allows
from anthill_kernel.operations.models.changes import ModelChangeNotifier
from anthill_kernel.operations.steering.terms import allowing_new_servers
from anthill_kernel.web.deps import ColoniesDep


def model_routes(proxy: ProxyClient) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/models")
    @allows("view")
    async def models() -> Roster:
        """The models that each back end serves. Every back end is contacted, but none is asked for a completion."""
        return await proxy.roster()

    @router.get("/providers")
    async def providers() -> Providers:
        """The kinds of model server that a back end may be."""
        return await proxy.providers()

    @router.get("/routing")
    async def routing() -> Routing:
        """The back ends, and each tier's model. No back end is contacted."""
        return await proxy.routing()

    @router.post("/backends/{name}/test")
    async def test_backend(name: BackendName, body: ConnectionRequest | None = None) -> ConnectionReport:
        """Test whether the back end answers and what it serves, with a fix for each problem."""
        return await proxy.test_backend(name, body or ConnectionRequest())

    @router.get("/slots")
    @allows("view")
    async def slots(colonies: ColoniesDep) -> SlotUse:
        """The model slots in use, and their total. No back end is contacted."""
        return SlotUse(busy=colonies.slots.busy, total=colonies.slots.total)

    @router.get("/colonies/{colony_id}/turns/{turn_id}/reply")
    async def reply(colony_id: ColonyId, turn_id: TurnId) -> LiveReply:
        """What the model has written so far in the turn's current call. A turn with no open call is `idle`."""
        return await proxy.reply(colony_id, turn_id)

    router.include_router(_changes(proxy))
    return router


def _changes(proxy: ProxyClient) -> APIRouter:
    notifier = ModelChangeNotifier(proxy)

    async def tell_colonies(colonies: ColoniesDep, afterwards: BackgroundTasks) -> AsyncIterator[None]:
        afterwards.add_task(notifier.notify, colonies)
        async with allowing_new_servers(colonies):
            yield

    router = APIRouter(dependencies=[Depends(tell_colonies, scope="function")])

    @router.put("/backends/{name}")
    async def put_backend(name: BackendName, body: BackendRequest) -> Routing:
        """Add a back end, or change one."""
        return await proxy.put_backend(name, body)

    @router.delete("/backends/{name}")
    async def drop_backend(name: BackendName) -> Routing:
        """Remove a back end that was added, or reset a changed one to its configuration."""
        return await proxy.drop_backend(name)

    @router.put("/backends/{name}/key", status_code=204)
    async def set_key(name: BackendName, body: BackendKeyRequest) -> None:
        """Set the back end's API key. Only the proxy stores it, and no route returns it."""
        await proxy.set_key(name, body.key.get_secret_value())

    @router.put("/tiers/{name}")
    async def put_tier(name: Tier, body: TierRequest) -> Routing:
        """Set the tier's model. It applies to the next calls, in running colonies too."""
        return await proxy.put_tier(name, body)

    @router.delete("/tiers/{name}")
    async def reset_tier(name: Tier) -> Routing:
        """Reset the tier to its configured model."""
        return await proxy.put_tier(name, None)

    @router.put("/castes/{caste}/model")
    async def put_caste_model(caste: CasteName, body: TierRequest) -> Routing:
        """Give the caste a model in place of its tier's. It applies to the next turns, in running colonies too."""
        return await proxy.put_caste_model(caste, body)

    @router.delete("/castes/{caste}/model")
    async def reset_caste_model(caste: CasteName) -> Routing:
        """Reset the caste to its tier's model."""
        return await proxy.put_caste_model(caste, None)

    @router.delete("/routing")
    async def reset_routing() -> Routing:
        """Undo every change to back ends, tiers and castes' models. The keys of configured back ends stay."""
        return await proxy.reset_routing()

    return router
