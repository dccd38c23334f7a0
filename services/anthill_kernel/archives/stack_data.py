"""What a backup holds beside the colonies. Restoring it only ever adds."""

from collections.abc import Awaitable

from anthill.backends import BackendInfo, BackendName, BackendRequest, CasteName, Tier, TierRequest
from anthill.castes import Prose
from anthill.clients.proxy import ProxyClient
from anthill.errors import AnthillError
from anthill.wire import Wire
from anthill_kernel.keys.ring import KeyRing, Stored
from anthill_kernel.memory.bank import Entry, bank_in
from anthill_kernel.services import Services
from anthill_kernel.webhooks.signing import Reader, add_readers, readers


class StackData(Wire):
    skills: list[Entry] = []
    prompts: dict[str, Prose] = {}
    """Those that were edited, by caste."""
    keys: list[Stored] = []
    webhook_readers: list[Reader] = []
    """Without them, a new stack would go back to a signing secret that a revoked key has seen."""
    backends: dict[BackendName, BackendRequest] = {}
    """Those that were added or changed at run time, with no key, password or query."""
    tiers: dict[Tier, TierRequest] = {}
    castes: dict[CasteName, TierRequest] = {}
    """Those that have a model of their own."""


async def gather(services: Services, proxy: ProxyClient) -> StackData:
    routing = await proxy.routing()
    return StackData(
        skills=list((await bank_in(services.redis).entries()).values()),
        prompts=await services.prompts.edits(),
        keys=await KeyRing(services.redis).dump(),
        webhook_readers=await readers(services.redis),
        backends={backend.name: _request(backend) for backend in routing.backends if backend.source != "configured"},
        tiers={
            tier.name: TierRequest(backend=tier.backends[0], model=tier.model, usd_per_million=tier.usd_per_million)
            for tier in routing.tiers
            if tier.source == "changed" and tier.model
        },
        castes=routing.castes,
    )


async def restore(data: StackData, services: Services, proxy: ProxyClient) -> tuple[dict[str, int], list[str]]:
    """How many of each kind were added, and what could not be."""
    added = dict.fromkeys(("skills", "prompts", "keys", "backends", "tiers", "castes"), 0)
    problems = []

    async def add(kind: str, name: str, adding: Awaitable[object]) -> None:
        try:
            await adding
            added[kind] += 1
        except AnthillError as error:
            problems.append(f"{kind}, {name[:80]}: {error}")

    added["skills"] = await bank_in(services.redis).adopt(data.skills)
    added["keys"] = await KeyRing(services.redis).adopt(data.keys)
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
    for tier in routing.tiers:
        if tier.source != "changed" and (choice := data.tiers.get(tier.name)) and choice.backend not in elsewhere:
            await add("tiers", tier.name, proxy.put_tier(tier.name, choice))
    for caste, choice in data.castes.items():
        if caste not in routing.castes and choice.backend not in elsewhere:
            await add("castes", caste, proxy.put_caste_model(caste, choice))
    return added, problems


def _request(backend: BackendInfo) -> BackendRequest:
    return BackendRequest(**backend.model_dump(include={"provider", "url", "allow_paid", "window", "slots"}))
