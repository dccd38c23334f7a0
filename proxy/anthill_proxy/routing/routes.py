"""Routes with which the operator reads and changes back ends, tiers and keys. The kernel forwards to them."""

from typing import get_args

from fastapi import APIRouter

from anthill.contracts.kernel.backends import (
    BackendInfo,
    BackendKeyRequest,
    BackendName,
    BackendRequest,
    CasteName,
    ConnectionReport,
    ConnectionRequest,
    ProviderInfo,
    Providers,
    Routing,
    Tier,
    TierInfo,
    TierRequest,
)
from anthill_proxy.attempts import Attempts
from anthill_proxy.connection import try_connection
from anthill_proxy.providers.schema import providers
from anthill_proxy.routing.backend import Backend
from anthill_proxy.routing.live_registry import LiveRegistry


def routing_routes(live_registry: LiveRegistry, attempts: Attempts) -> APIRouter:
    """The caller must include this router with a dependency that requires the secret."""
    router = APIRouter()

    @router.get("/providers")
    async def known_providers() -> Providers:
        known = providers().items()
        return Providers(providers=[ProviderInfo(name=name, url=one.url, paid=one.paid) for name, one in known])

    @router.get("/routing")
    async def routing() -> Routing:
        return Routing(
            backends=[_backend(live_registry, backend) for backend in live_registry.registry.backends.values()],
            tiers=[_tier(live_registry, name) for name in get_args(Tier)],
            castes=live_registry.changes.castes,
        )

    @router.delete("/routing")
    async def reset() -> Routing:
        await live_registry.reset()
        return await routing()

    @router.put("/backends/{name}")
    async def put_backend(name: BackendName, body: BackendRequest) -> Routing:
        await live_registry.put_backend(name, body)
        return await routing()

    @router.delete("/backends/{name}")
    async def drop_backend(name: BackendName) -> Routing:
        await live_registry.drop_backend(name)
        return await routing()

    @router.put("/backends/{name}/key", status_code=204)
    async def set_key(name: BackendName, body: BackendKeyRequest) -> None:
        """Sets a back end's API key. It takes effect at once, and is kept across restarts. No route returns it."""
        await live_registry.set_key(name, body.key.get_secret_value())

    @router.post("/backends/{name}/test")
    async def test_backend(name: BackendName, body: ConnectionRequest) -> ConnectionReport:
        return await try_connection(live_registry.registry, attempts, live_registry.backend(name), body)

    @router.put("/tiers/{name}")
    async def put_tier(name: Tier, body: TierRequest) -> Routing:
        await live_registry.put_tier(name, body)
        return await routing()

    @router.delete("/tiers/{name}")
    async def reset_tier(name: Tier) -> Routing:
        await live_registry.put_tier(name, None)
        return await routing()

    @router.put("/castes/{caste}/model")
    async def put_caste_model(caste: CasteName, body: TierRequest) -> Routing:
        await live_registry.put_caste_model(caste, body)
        return await routing()

    @router.delete("/castes/{caste}/model")
    async def reset_caste_model(caste: CasteName) -> Routing:
        await live_registry.put_caste_model(caste, None)
        return await routing()

    return router


def _backend(live_registry: LiveRegistry, backend: Backend) -> BackendInfo:
    entry, url, is_configured = backend.entry, backend.server.url, backend.name in live_registry.configured
    return BackendInfo(
        name=backend.name,
        source="added" if not is_configured else "changed" if backend.is_changed else "configured",
        provider=entry.provider,
        url=url,
        paid=backend.server.paid,
        allow_paid=entry.allow_paid,
        window=entry.window,
        slots=entry.slots,
        key_source="stored" if live_registry.keys.get(url) else "environment" if backend.key() else None,
    )


def _tier(live_registry: LiveRegistry, name: Tier) -> TierInfo:
    registry = live_registry.registry
    places = registry.places[registry.tiers[name].model]
    price, is_set = places[0].entry.price, name in ("balanced", *live_registry.models_file.tiers)
    return TierInfo(
        name=name,
        source="changed" if name in live_registry.changes.tiers else "configured" if is_set else "balanced",
        backends=[place.backend.name for place in places],
        model=registry.name_of(places[0]),
        usd_per_million=(price.input, price.output) if price else None,
        castes=[caste for caste, entry in registry.castes.items() if entry.tier == name],
    )
