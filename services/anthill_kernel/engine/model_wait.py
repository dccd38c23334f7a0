"""Finds a colony's model, and waits while its server is down or is not one that the colony may use."""

import asyncio
from contextlib import suppress
from typing import Any

from anthill.base.errors import AnthillError
from anthill.contracts.turn.models import ModelInfo
from anthill.events.colony import ModelAwaited, ModelFound
from anthill_kernel.engine.allowed_servers import review
from anthill_kernel.engine.turn_services import TurnServices
from anthill_kernel.state.colony import Colony

_POLL_SECONDS = 2
_MOST_OUTAGES = 3
"""In one turn. After this many, the turn's own prompt may be what crashes the server."""


class ModelWait:
    def __init__(self, colony: Colony[Any], turn_services: TurnServices) -> None:
        self._colony = colony
        self._state = colony.state
        self._turn_services = turn_services

    async def find_model(self) -> None:
        """A resumed colony does not ask again, since its model's server may be slower to restart than the kernel."""
        model = self._state.model
        if model is None:
            model = await self._ask_until_answered()
            await self._colony.record(ModelFound(model=model), cause=self._state.go_event)
        self._turn_services.slots.join(self._state.id, model.slots)

    async def await_own_servers(self) -> None:
        """Wait until the stack uses the colony's own servers.

        The proxy enforces that, so its errors are ignored here.
        """
        with suppress(AnthillError):
            await review(self._colony, self._turn_services)
        await self._colony.until(lambda: not self._state.address_change)
        if self._state.model and self._state.model_moved:
            with suppress(AnthillError):  # its turns wait for a server that is down
                found = ModelFound(model=await self._ask(wait=True))
                await self._colony.decide(lambda: [found] * self._state.model_moved, cause=self._state.go_event)
                self._turn_services.slots.update(self._state.id, found.model.slots)

    async def wait_for_retry(self, detail: str, cause: int, earlier: int) -> bool:
        """Wait through an outage, and return whether to retry the turn.

        Only a patient colony retries when the server is up but fails calls.
        """
        if self._state.patient:
            await self._note(detail, cause)
            await self._turn_services.slots.lend(asyncio.sleep(self._turn_services.pause))
            return True
        if earlier >= _MOST_OUTAGES or await self._answers():
            return False
        await self._note(detail, cause)
        return await self._turn_services.slots.lend(self._comes_back())

    async def _comes_back(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._turn_services.outage):
                while not await self._answers():  # noqa: ASYNC110 (there is no event to wait for)
                    await asyncio.sleep(_POLL_SECONDS)
                return True
        return False

    async def _answers(self) -> bool:
        with suppress(AnthillError):
            return bool(await self._ask(wait=False))
        return False

    async def _ask_until_answered(self) -> ModelInfo:
        wait = False
        while True:
            try:
                return await self._ask(wait=wait)
            except AnthillError as error:
                if error.code == "MODEL_LOADING" and not wait:
                    await self._note("The model server is loading.", self._state.go_event)
                    wait = True
                elif self._state.patient and error.code not in ("MODEL_REFUSED", "MODEL_BILLING"):
                    await self._note(str(error), self._state.go_event)
                    await asyncio.sleep(self._turn_services.pause)
                else:
                    raise

    async def _ask(self, *, wait: bool) -> ModelInfo:
        """A model that the request chose may fail over. One that a scenario measures may not."""
        failover = self._state.request.model is not None
        return await self._turn_services.proxy.model(wait=wait, name=self._state.pinned_model, failover=failover)

    async def _note(self, detail: str, cause: int) -> None:
        awaited = ModelAwaited(detail=detail)
        await self._colony.decide(lambda: [] if self._state.awaiting_model else [awaited], cause=cause)
