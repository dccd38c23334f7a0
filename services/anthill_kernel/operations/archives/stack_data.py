"""Backs up and restores the stack's own data: skills, prompts, keys and models. A restore only adds."""

from collections.abc import Awaitable
from functools import partial

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.clients.proxy import ProxyClient
from anthill.contracts.kernel.backends import (
    BackendInfo,
    BackendName,
    BackendRequest,
    CasteName,
    Routing,
    Tier,
    TierRequest,
)
from anthill.contracts.kernel.castes import Prose
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.memory.skill_bank import Entry, bank_in
from anthill_kernel.operations.webhooks.signing import Reader, add_readers, readers
from anthill_kernel.web.keys.store import KeyStore, Stored


class StackData(Wire):
    skills: list[Entry] = []
    prompts: dict[str, Prose] = {}
    """The prompts that were edited, by caste."""
    keys: list[Stored] = []
    webhook_readers: list[Reader] = []
    """Without them, a new stack would go back to a signing secret that a revoked key has seen."""
    backends: dict[BackendName, BackendRequest] = {}
    """The back ends that were added or changed at run time, with no key, password or query."""
    keyed_backends: list[BackendName] = []
    """The back ends that had a key, so that a restore can ask for it."""
    tiers: dict[Tier, TierRequest] = {}
    castes: dict[CasteName, TierRequest] = {}
    """The castes that have a model of their own."""


async def gather(services: Services, proxy: ProxyClient) -> StackData:
    routing = await proxy.routing()
    return StackData(
        skills=list((await bank_in(services.redis).entries()).values()),
        prompts=await services.prompts.edits(),
        keys=await KeyStore(services.redis).dump(),
        webhook_readers=await readers(services.redis),
        backends={backend.name: _request(backend) for backend in routing.backends if backend.source != "configured"},
        keyed_backends=[backend.name for backend in routing.backends if backend.key_source],
        tiers={
            tier.name: TierRequest(backend=tier.backends[0], model=tier.model, usd_per_million=tier.usd_per_million)
            for tier in routing.tiers
            if tier.source == "changed" and tier.model
        },
        castes=routing.castes,
    )


async def restore(data: StackData, services: Services, proxy: ProxyClient) -> tuple[dict[str, int], list[str]]:
    """Returns how many of each kind were added, and what could not be."""
    added = dict.fromkeys(("skills", "prompts", "keys", "backends", "tiers", "castes"), 0)
    problems = []

    async def add(kind: str, name: str, adding: Awaitable[object]) -> None:
        try:
            await adding
            added[kind] += 1
        except AnthillError as error:
            problems.append(f"{kind}, {name[:80]}: {error}")

    added["skills"] = await bank_in(services.redis).adopt(data.skills)
    added["keys"] = await KeyStore(services.redis).adopt(data.keys)
    await add_readers(services.redis, data.webhook_readers)
    for caste in data.prompts.keys() - (await services.prompts.edits()).keys():
        await add("prompts", caste, services.prompts.edit(caste, data.prompts[caste]))
    routing = await proxy.routing()
    here = {backend.name: backend for backend in routing.backends}
    elsewhere = {
        name for name, saved in data.backends.items() if name in here and _request(here[name]).url != saved.url
    }
    problems += [f"backends, {name}: It has another address here, and stays as it is." for name in sorted(elsewhere)]
    for name, saved in data.backends.items():
        if name not in elsewhere and (name not in here or here[name].source == "configured"):
            await add("backends", name, proxy.put_backend(name, saved.model_copy(update={"key": None})))
    at_our_price = partial(_at_our_price, routing)
    for tier in routing.tiers:
        if tier.source != "changed" and (choice := data.tiers.get(tier.name)) and choice.backend not in elsewhere:
            await add("tiers", tier.name, proxy.put_tier(tier.name, at_our_price(choice)))
    for caste, choice in data.castes.items():
        if caste not in routing.castes and choice.backend not in elsewhere:
            await add("castes", caste, proxy.put_caste_model(caste, at_our_price(choice)))
    return added, problems + _lacking_keys(data, await proxy.routing(), elsewhere)


def _at_our_price(routing: Routing, choice: TierRequest) -> TierRequest:
    """Drop the backup's price if this stack has one: all users of a model share it, and a restore replaces nothing."""
    priced = {(tier.backends[0], tier.model) for tier in routing.tiers if tier.usd_per_million}
    priced |= {(own.backend, own.model) for own in routing.castes.values() if own.usd_per_million}
    return choice.model_copy(update={"usd_per_million": None}) if (choice.backend, choice.model) in priced else choice


def _lacking_keys(data: StackData, routing: Routing, elsewhere: set[str]) -> list[str]:
    named = {*data.backends, *(choice.backend for choice in (*data.tiers.values(), *data.castes.values()))} - elsewhere
    return [
        f"backends, {backend.name}: It needs its key, which no backup holds. "
        f"Set it in the ant farm's Settings, or with `anthill models --set-key {backend.name}`."
        for backend in routing.backends
        if backend.name in named and not backend.key_source and (backend.paid or backend.name in data.keyed_backends)
    ]


def _request(backend: BackendInfo) -> BackendRequest:
    return BackendRequest(**backend.model_dump(include={"provider", "url", "allow_paid", "window", "slots"}))
