"""Findings for `anthill diag` about the model servers, gathered without asking for a completion."""

import asyncio
from collections.abc import Iterator

from anthill.contracts.findings import Finding
from anthill_proxy.failures import ServerFault
from anthill_proxy.model_list import probe
from anthill_proxy.providers.server import ServerInfo
from anthill_proxy.routing.backend import Backend
from anthill_proxy.routing.models_file import DEFAULT
from anthill_proxy.routing.registry import Place, Registry

_SMALLEST_WINDOW = 1024
_ROOMY_WINDOW = 2048
_FIX_SMALL_WINDOW = (
    "Serve it with a window of 4,096 or more: llama-server's -c divided by its -np, or OLLAMA_CONTEXT_LENGTH."
)


async def findings(registry: Registry) -> list[Finding]:
    """Findings for each model that a tier or a caste can reach."""
    choices = (name for caste in registry.castes.values() for name in (caste.tier, caste.escalate_to) if name)
    tiers = [*registry.tiers.values(), *map(registry.tier, choices)]
    named = (name for tier in tiers for name in (tier.model, tier.refine_with) if name)
    models = dict.fromkeys(model for name in named for model in registry.chain(registry.tier(name).model))
    places = [place for model in models for place in registry.places[model] if place.backend.enabled]
    examined = await asyncio.gather(*(_examine(registry, place) for place in places))
    return [
        finding.model_copy(
            update={"name": finding.name + f" ({place.model} on {place.backend.name})" * (len(places) > 1)}
        )
        for place, found in zip(places, examined, strict=True)
        for finding in (*found, *_failures(place.backend))
    ] or [failing("model server", "Every back end is a paid one, and off.", "Give one `allow_paid: true`.")]


async def _examine(registry: Registry, place: Place) -> list[Finding]:
    try:
        server_info = await probe(registry, place)
    except ServerFault as fault:
        return [as_finding("model server", fault)]
    return [answers(place.backend), *examine_model(place, server_info)]


def answers(backend: Backend) -> Finding:
    return Finding(name="model server", status="ok", detail=f"{backend.server.label} answers.")


def examine_model(place: Place, server_info: ServerInfo) -> list[Finding]:
    backend = place.backend
    address = "OPENAI_BASE_URL" if backend.from_environment else "its url"
    try:
        model = backend.describe(place.name_in(server_info), server_info)
    except ServerFault as fault:
        return [failing("model", fault.cause, fault.fix if server_info.models else f"Correct {address}.")]
    window = _window(model.window, backend.entry.window, server_info.window, _setting(backend, "window"))
    slots = _slots(model.slots, backend.entry.slots, server_info, _setting(backend, "slots"))
    choice = "CELL_MODEL" if place.model == DEFAULT else "the model's name"
    return [_model(model.name, server_info, choice, address), window, slots]


def as_finding(name: str, fault: ServerFault) -> Finding:
    return failing(name, fault.cause, fault.fix)


def _setting(backend: Backend, key: str) -> str:
    if backend.is_changed:
        return f"the back end's {key}"
    return f"ANTHILL_MODEL_{key.upper()}" if backend.name == DEFAULT else f"`{key}` in the models file"


def _window(used: int, chosen: int | None, reported: int | None, setting: str) -> Finding:
    detail = f"{used:,} tokens, {_origin(setting, chosen, reported)}."
    if min(used, reported or used) < _SMALLEST_WINDOW:
        return failing("window", f"{detail} That is too small to work in.", _FIX_SMALL_WINDOW)
    if reported and used > reported:
        return failing(
            "window", f"{detail} Long prompts will be refused.", f"Unset {setting}, or lower it to {reported}."
        )
    if used < _ROOMY_WINDOW:
        fix = f"Raise {setting}, if the server has the room." if chosen else _FIX_SMALL_WINDOW
        return _warning("window", f"{detail} Ants will see little of the code.", fix)
    if not (chosen or reported):
        return _warning("window", detail, f"Set {setting} to the window that it serves.")
    return Finding(name="window", status="ok", detail=detail)


def _slots(used: int, chosen: int | None, server_info: ServerInfo, setting: str) -> Finding:
    detail = f"{used} at once, {_origin(setting, chosen, server_info.slots)}."
    if server_info.slots and used > server_info.slots:
        fix = f"Unset {setting}, or lower it to {server_info.slots}."
        return _warning("slots", f"{detail} The rest will queue at the server.", fix)
    if not (chosen or server_info.slots):
        return _warning("slots", detail, f"Set {setting} to the calls that it works on at once.")
    if server_info.may_share and not chosen:
        # No route of llama-server tells slots that share one pool from four that have a window each.
        detail += " If llama-server was started without -np, they share one window: give it -np."
    return Finding(name="slots", status="ok", detail=detail)


def _failures(backend: Backend) -> Iterator[Finding]:
    if (state := backend.breaker.state) != "closed":
        waiting = "Calls are held back for now." if state == "open" else "The next call tries again."
        detail = f"The last {backend.breaker.failures} model calls failed. {waiting}"
        yield _warning("circuit breaker", detail, "See the model server's log. One good call closes the breaker.")


def _model(name: str, server_info: ServerInfo, choice: str, address: str) -> Finding:
    if server_info.has(name):
        return Finding(name="model", status="ok", detail=name)
    if server_info.answers_to_any_name:
        return Finding(name="model", status="ok", detail=f"{server_info.only_model}, which answers to {name} too")
    if not server_info.models or name.startswith("/"):  # `transformers serve` lists no folders
        fix = f"If calls fail, check {choice} and {address}."
        return _warning("model", f"{name} could not be looked up.", fix)
    fix = f"Set {choice} to one of those, or give the server that model."
    return failing("model", f"{name} is not there. The server offers {server_info.offer}.", fix)


def _origin(setting: str, chosen: int | None, reported: int | None) -> str:
    if chosen:
        return f"set by {setting}; the server " + (f"reports {reported:,}" if reported else "does not say")
    return "reported by the server" if reported else "only assumed, since the server does not say"


def _warning(name: str, detail: str, fix: str) -> Finding:
    return Finding(name=name, status="warning", detail=detail, fix=fix)


def failing(name: str, detail: str, fix: str) -> Finding:
    return Finding(name=name, status="fault", detail=detail, fix=fix)
