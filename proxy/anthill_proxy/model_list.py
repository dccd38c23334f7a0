"""Lists and describes the models that the back ends serve now, without asking for a completion."""

import asyncio

from tenacity import AsyncRetrying, retry_if_exception, wait_exponential

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.backends import Roster, ServedModel
from anthill.contracts.turn.models import ModelInfo
from anthill_proxy.failures import ServerFault
from anthill_proxy.providers.server import ServerInfo
from anthill_proxy.routing.models_file import DEFAULT
from anthill_proxy.routing.registry import Place, Registry

_PROBE_SECONDS = 5
_BUSY_SECONDS = 60  # a colony can wait for a server that is slow to answer; a person at a terminal cannot


async def colony_model(
    registry: Registry, max_wait: float, name: str | None = None, failover: bool = False
) -> ModelInfo:
    """The limits that a colony's prompts must fit, for every caste. Waits up to `max_wait` for a model to load."""
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, ServerFault) and error.code == "MODEL_LOADING"),
        wait=wait_exponential(0.25, max=4),
        stop=lambda state: state.idle_for >= max_wait,
        reraise=True,
    )
    if name:
        model = (await registry.choose(name, exactly=True)).model
        info: ModelInfo = await retrying(_describe, registry, model, pinned=not failover)
        return info.model_copy(update={"pin": model})
    models = dict.fromkeys(registry.tier(caste.tier).model for caste in registry.castes.values())  # the coder's first
    found: list[ModelInfo] = [await retrying(_describe, registry, model) for model in models]
    return _combined(found)


async def probe(registry: Registry, place: Place, seconds: float = _PROBE_SECONDS) -> ServerInfo:
    try:
        server_info = await asyncio.wait_for(place.backend.discover(place.served_as, refresh=True), seconds)
    except TimeoutError:
        cause = f"{place.backend.server.label} did not list its models in {seconds:g} s."
        raise ServerFault(cause, "Restart it, or correct its address.", "MODEL_UNREACHABLE") from None
    if place.model == DEFAULT:
        registry.learn(server_info)
    return server_info


async def list_served_models(registry: Registry) -> Roster:
    rows = await asyncio.gather(*(_row(registry, place) for places in registry.places.values() for place in places))
    return Roster(
        models=rows,
        tiers={name: tier.model for name, tier in registry.tiers.items()},
        castes={name: caste.tier for name, caste in registry.castes.items()},
    )


async def _describe(registry: Registry, model: str, *, pinned: bool = False) -> ModelInfo:
    faults: list[AnthillError] = []
    for name in registry.chain(model, pinned=pinned):
        found = []
        for place in (place for place in registry.places[name] if place.backend.enabled):
            try:
                server_info = await probe(registry, place, _BUSY_SECONDS)
                served = place.name_in(server_info)
                if pinned and server_info.answers_to_any_name:  # a measurement names the model that will answer
                    served = server_info.only_model or served
                info = place.backend.describe(served, server_info)
                found.append(info.model_copy(update={"mode": place.entry.mode}))
                place.backend.breaker.end_cooldown()  # the server answers again, so do not wait out the cooldown
            except ServerFault as fault:
                faults.append(fault)
        if found:
            said = [info.tools for info in found if info.tools is not None]  # a call may go to any of them
            tools, size = all(said) if said else None, next(filter(None, (info.parameters for info in found)), None)
            return _combined(found, slots=sum(info.slots for info in found), tools=tools, parameters=size)
    raise faults[0] if faults else registry.only_paid_error(model)


def _combined(found: list[ModelInfo], **facts: int | None) -> ModelInfo:
    """The first, with the limits that all of them meet."""
    window, prefill = min(info.window for info in found), all(info.prefill for info in found)
    return found[0].model_copy(update={"window": window, "prefill": prefill, **facts})


async def _row(registry: Registry, place: Place) -> ServedModel:
    backend = place.backend
    row = ServedModel(
        model=place.model,
        backend=backend.name,
        url=backend.server.url,
        status="disabled",
        detail="It is a paid service. Enable it in Settings, or give it `allow_paid: true`.",
        key_set=bool(backend.key()),
        breaker=backend.breaker.state,
    )
    if not backend.enabled:
        return row
    try:
        server_info = await probe(registry, place)
        info, price = backend.describe(place.name_in(server_info), server_info), place.price(server_info)
    except ServerFault as fault:
        return row.model_copy(update={"status": "down", "detail": str(fault)})
    is_there = server_info.has(info.name) or not server_info.models or server_info.answers_to_any_name
    return row.model_copy(
        update={
            "status": "ok" if is_there else "missing",
            "detail": f"Served as {info.name}." if is_there else f"{info.name} is not among {server_info.offer}.",
            "provider": server_info.provider,
            "window": info.window,
            "slots": info.slots,
            "usd_per_million": (price.input, price.output) if price else None,
        }
    )
