"""Tells running colonies that the operator changed their model, so that their next turns suit its window and slots."""

import asyncio
import logging

from anthill.base.errors import AnthillError
from anthill.clients.proxy import ProxyClient
from anthill.contracts.turn.models import ModelInfo
from anthill.contracts.turn.terms import not_allowed
from anthill.events.colony import ModelFound
from anthill_kernel.engine.colonies import AnyColony, Colonies

logger = logging.getLogger(__name__)


class ModelChangeNotifier:
    def __init__(self, proxy: ProxyClient) -> None:
        self._proxy = proxy
        self._task: asyncio.Task[None] | None = None

    async def notify(self, colonies: Colonies) -> None:
        """Runs in the background, since the new server may be slow to answer, or loading."""
        if self._task:
            self._task.cancel()  # the older task's answer could arrive after this one's
        self._task = asyncio.create_task(self._notify_all(colonies)) if colonies.unfinished else None

    async def _notify_all(self, colonies: Colonies) -> None:
        try:
            model, terms = await self._proxy.model(wait=True), await self._proxy.terms(())
        except AnthillError as error:
            logger.warning("Running colonies keep the window and slots that they had: %s", error)
            return
        for colony in colonies.unfinished:
            if not (colony.state.pinned_model or not_allowed(terms.servers, colony.state.servers)):
                await _record_model(colony, model)
                colonies.slots.update(colony.state.id, model.slots)


async def _record_model(colony: AnyColony, model: ModelInfo) -> None:
    state = colony.state
    await colony.decide(lambda: [] if state.ending or state.model == model else [ModelFound(model=model)], cause=None)
