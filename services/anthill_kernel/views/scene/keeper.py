"""The mechanism that stores scenes during a run, so that the first viewer of a long one need not wait for them."""

import logging
from typing import Any

from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.services import Services
from anthill_kernel.views.scene.fold import SceneFold
from anthill_kernel.views.scene.scenes import STORED_EVERY, Scenes

logger = logging.getLogger(__name__)


class SceneKeeper(Mechanism):
    def __init__(self, colony: AnyColony, services: Services, fold: SceneFold[Any]) -> None:
        self._state = colony.state
        self._scenes = Scenes(services.redis, services.log, {colony.state.scenario: fold})
        self._stored = 0

    async def confess(self) -> None:
        if (due := self._state.seq - self._state.seq % STORED_EVERY) > self._stored:
            self._stored = due
            try:
                await self._scenes.at(self._state.id, due)
            except Exception:  # scenes are only a cache, so a fault in them must not fail the colony
                logger.exception("The scenes of colony %s were not stored", self._state.id)
