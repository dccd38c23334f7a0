"""Makes a round wait while the colony is paused, and for the pace that the operator set."""

import asyncio
import time
from contextlib import suppress
from typing import Any, get_args

from anthill.contracts.kernel.colonies import Phase
from anthill.events import Payload
from anthill.events.steering import ColonyHeld
from anthill_kernel.state.colony import Colony

_PHASES: tuple[Phase, ...] = get_args(Phase)


class Pause:
    def __init__(self, colony: Colony[Any]) -> None:
        self._colony = colony
        self._state = colony.state
        self._steering = colony.state.steering
        place = self._steering.place
        self._first = place.phase if place else _PHASES[0]
        if place and place.round == self._state.round and self._state.audited:  # a step had got past the audit
            self._first = max(self._first, "conflict", key=_PHASES.index)

    async def enter(self, phase: Phase) -> bool:
        """Wait until the phase may run. False if it is skipped: after a restart, a round resumes where it was held."""
        if _PHASES.index(phase) < _PHASES.index(self._first):
            return False
        self._first = _PHASES[0]
        await self.wait(phase)
        return True

    async def wait(self, phase: Phase) -> None:
        """Before a phase, or a turn in it."""
        is_new_round = phase == "decompose" and not self._state.in_round
        here = ColonyHeld(phase=phase, round=self._state.round + is_new_round)
        await self._keep_pace(here)
        while self._steering.holds_at(here):
            await self._colony.until(lambda: not (self._state.turns and self._steering.holds_at(here)))
            await self._colony.decide(lambda: self._hold(here), cause=self._steering.ordered)
            await self._colony.until(lambda: self._steering.held != here)

    def _hold(self, here: ColonyHeld) -> list[Payload]:
        is_new = self._steering.holds_at(here) and self._steering.held != here
        return [here] if is_new and not self._state.turns else []

    async def _keep_pace(self, here: ColonyHeld) -> None:
        began = time.monotonic()
        while (left := began + self._steering.pace - time.monotonic()) > 0 and not self._steering.holds_at(here):
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._colony.reached(self._state.seq + 1)
