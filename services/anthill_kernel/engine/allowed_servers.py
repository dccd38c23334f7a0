"""Keeps a colony to the model servers that it is allowed. It waits while the stack would send its calls to others."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from anthill.base.errors import AnthillError
from anthill.contracts.turn.terms import ADDRESS_CHANGED, STARTER, AddressChange, ModelServer, is_private, not_allowed
from anthill.events import Payload
from anthill.events.colony import ServersAllowed, ServersAwaited
from anthill_kernel.engine.turn_services import TurnServices
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import ColonyState


def models_of(state: ColonyState) -> tuple[str, ...]:
    """The models that the colony's turns may ask for by name."""
    return tuple(filter(None, (state.pinned_model, state.model.pin if state.model else None)))


async def servers_for(state: ColonyState, turn_services: TurnServices) -> list[ModelServer]:
    """The servers to which this stack would send the colony's calls."""
    return (await turn_services.proxy.terms(models_of(state))).servers


async def change_for(
    state: ColonyState, servers: Sequence[ModelServer], turn_services: TurnServices
) -> AddressChange | None:
    """The change that the user must allow. None if the colony may use all of `servers`."""
    if not (new := not_allowed(servers, state.servers)):
        return None
    if (
        not state.servers
        and all(is_private(one.address) for one in new)
        and await _has_same_model(state, turn_services)
    ):
        return None
    addresses = list(dict.fromkeys(one.address for one in new))
    command = shlex.join(
        ["anthill", "colony", "allow", state.parent.colony_id if state.parent else state.id, *addresses]
    )
    if old := [one for one in state.servers if one not in servers] or state.servers:
        was, back = f"was created for {_listed(old)}", " It goes on by itself on a stack with its own servers."
    else:
        was, back = "has no record of its model server", ""
        was += f", which served {name}" if (name := _model_name(state)) else ""
    cause = f"Colony {state.id} {was}. This stack would send its code to {_listed(new)}, so it waits.{back}"
    return AddressChange(detail=f"{cause} Only its user may let it use the new address: {command}", addresses=addresses)


async def review(colony: Colony[Any], turn_services: TurnServices) -> None:
    """Record that the colony begins to wait for its servers, or need wait no longer."""
    async with turn_services.routing:
        known, servers = colony.state.servers, await servers_for(colony.state, turn_services)
    state, change = colony.state, await change_for(colony.state, servers, turn_services)

    def changes() -> list[Payload]:
        if state.ending or state.servers != known:  # it was allowed others meanwhile, and the next review sees that
            return []
        if change:
            return [] if change == state.address_change else [ServersAwaited(change=change)]
        if not_allowed(servers, known):
            return [allowance(state, servers, "It had no record of its model server, and this one is private")]
        back = ServersAllowed(servers=known, detail="Its own model servers are back.")
        return [back] if state.address_change else []

    if changes():
        await colony.decide(changes, cause=state.go_event)


async def allow(
    colonies: Sequence[Colony[Any]], addresses: Sequence[str], turn_services: TurnServices, by: str
) -> None:
    """Only the addresses that the user names are allowed, so a stack that has changed again needs a new approval."""
    for colony in colonies:
        state, servers = colony.state, await servers_for(colony.state, turn_services)
        if (change := await change_for(state, servers, turn_services)) is None:
            continue
        if not set(change.addresses) <= set(addresses):
            raise AnthillError(f"Those are not the new addresses. {change.detail}", ADDRESS_CHANGED, 409)
        allowed = allowance(state, servers, f"Allowed by {by}")
        # The log records the wait even if the approval came first.
        await colony.record(*[ServersAwaited(change=change)] * (change != state.address_change), allowed, cause=None)


def allowance(state: ColonyState, servers: Sequence[ModelServer], reason: str) -> ServersAllowed:
    new = not_allowed(servers, state.servers)
    return ServersAllowed(servers=[*state.servers, *new], detail=f"{reason}: it may now use {_listed(new)}.")


async def _has_same_model(state: ColonyState, turn_services: TurnServices) -> bool:
    """The model's name is all that a log from release 0.1.0 says of its server."""
    if (name := _model_name(state)) is None:
        return True
    with suppress(AnthillError):
        return name == (await turn_services.proxy.model(wait=True, name=state.pinned_model, failover=True)).name
    return False


def _model_name(state: ColonyState) -> str | None:
    return state.model.name if state.model else state.earlier_model


def _listed(servers: Sequence[ModelServer]) -> str:
    return ", ".join(
        "the starter model" if one.address == STARTER else f"{one.address} (back end {one.backend})" for one in servers
    )
