"""The colony queue: decides which colonies start now, and in what order the others follow."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from anthill.base.cancelling import raise_if_cancelled
from anthill.contracts.kernel.queue import Shortage
from anthill.events import Payload
from anthill.events.colony import ColonyQueued, ColonyStarted
from anthill.events.steering import ColonyPaused
from anthill_kernel.engine.colonies import AnyColony, Colonies, only_before_start
from anthill_kernel.state.core import ColonyState

logger = logging.getLogger(__name__)
AGEING_SECONDS = 60
"""A wait this long is worth one step of priority."""
CLAIM_SECONDS = 5
"""How long a slot is reserved for a colony that has left the queue. Otherwise one free slot would admit all."""
_POLL_SECONDS = 0.1
_REDIS_PAUSE = 2


class Queue:
    """It has no lasting state: a colony's log says that it is queued, and since when."""

    def __init__(
        self, colonies: Colonies, most: int, least_vram_mb: int, free_vram: Callable[[], Awaitable[int | None]]
    ) -> None:
        self.most = most
        self._colonies = colonies
        self._least_vram = least_vram_mb
        self._free_vram = free_vram
        self._lock = asyncio.Lock()
        self._joined = asyncio.Event()

    @property
    def line(self) -> list[AnyColony]:
        return sorted(self._colonies.queued, key=lambda colony: _due(colony.state))

    async def start(self, colony: AnyColony, *, paused: bool = False, may_repeat: bool = False) -> bool:
        """Returns whether it is queued. With `may_repeat`, one that was started before is left as it is."""
        async with self._lock:
            if may_repeat and colony.state.status != "created":
                return colony.state.status == "queued"
            if not (self._colonies.queued or await self.shortage()):
                await self._colonies.start(colony, *[ColonyPaused()] * paused)
                return False
            queued = ColonyQueued(priority=colony.state.request.priority, paused=paused)
            await colony.decide(lambda: only_before_start(colony, queued), cause=None)
            self._joined.set()
            return True

    async def shortage(self) -> Shortage | None:
        slots, active = self._colonies.slots, [colony.state for colony in self._colonies.at_work if _is_active(colony)]
        if not active and any(_is_life(colony.state) for colony in self._colonies.at_work):
            return None  # a life colony never ends, and could keep every slot taken for ever
        # Just after a restart, open turns have yet to take their slots again, and the number of slots is unknown.
        wanted = max(slots.busy + slots.waiting, sum(len(state.turns) for state in active) - slots.away)
        if wanted + sum(map(_has_claim, active)) >= max(slots.total, 1):
            return "slots"
        if len(active) >= self.most:
            return "colonies"
        # With no colony active, waiting would free no memory: the model server never releases its share.
        if active and (free := await self.free_vram()) is not None and free < self._least_vram:
            return "vram"
        return None

    async def free_vram(self) -> int | None:
        return await self._free_vram() if self._least_vram else None

    async def run(self) -> None:
        """GPU memory and reserved slots free up without an event, so this polls, but only while a colony waits."""
        while True:
            raise_if_cancelled()
            self._joined.clear()
            if not self._colonies.queued:
                await self._joined.wait()
            try:
                await self._admit()
            except Exception as error:
                logger.error("The queue tries again: %s", error)
                await asyncio.sleep(_REDIS_PAUSE)
            await asyncio.sleep(_POLL_SECONDS)

    async def _admit(self) -> None:
        async with self._lock:
            while not await self.shortage() and (line := self.line):
                await self._start_queued(line[0])

    async def _start_queued(self, colony: AnyColony) -> None:
        state, ticket = colony.state, colony.state.ticket
        assert ticket

        def decision() -> list[Payload]:
            started: list[Payload] = [ColonyStarted(), *[ColonyPaused()] * ticket.paused]
            return started if state.status == "queued" else []  # it may have been stopped meanwhile

        await self._colonies.record_and_run(colony, decision, cause=ticket.seq)


def _due(state: ColonyState) -> float:
    """The sort key. All colonies age at one rate, so the order of two never changes, and none starves."""
    assert state.ticket
    return state.ticket.since + state.request.priority * AGEING_SECONDS


def _is_active(colony: AnyColony) -> bool:
    """Whether it counts as active. Life has its own cap, and a colony that waits for a person may wait for ever."""
    state = colony.state
    return state.status == "running" and not (_is_life(state) or colony.folds.approvals.pending or state.address_change)


def _is_life(state: ColonyState) -> bool:
    return state.scenario == "life" or state.parent is not None


def _has_claim(state: ColonyState) -> bool:
    return state.ticket is not None and not state.turns_opened and time.time() < state.started + CLAIM_SECONDS
