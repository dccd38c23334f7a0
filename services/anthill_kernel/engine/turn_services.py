"""What all colonies share to run turns: the queue, the proxy, the token signer and the slots."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from anthill.clients.proxy import ProxyClient
from anthill.contracts.turn.grants import GrantSigner
from anthill.store.turn_queue import TurnQueue
from anthill_kernel.engine.approval_wait import ApprovalWait
from anthill_kernel.engine.slots import Slots
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Turn


@dataclass(frozen=True)
class TurnServices:
    queue: TurnQueue
    proxy: ProxyClient
    signer: GrantSigner
    slots: Slots
    pause: float
    """Seconds between a patient colony's tries at a model server that is down."""
    outage: float = 0
    """Seconds for which any other colony waits for a model server that is down."""
    routing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held from an admin's change of models until colonies are allowed the new servers, so that none starts to wait."""

    async def forget(self, colony_id: str, colony: Colony[Any] | None) -> None:
        """Remove a colony's turns, replies and spend, so that a later colony with the same id finds none."""
        open_keys = [queue_key(colony, turn) for turn in colony.state.turns.values()] if colony else []
        await self.queue.forget(f"{colony_id}:", open_keys)
        await self.proxy.forget(colony_id)


def queue_key(colony: Colony[Any], turn: Turn) -> str:
    return f"{colony.state.id}:{turn.opened.turn_id}{ApprovalWait(colony, turn).key_suffix}"
