"""The `memory` mechanism: adds the one or two episodes most relevant to a task to its prompt."""

from anthill.clients.memory import IndexClient
from anthill.events.colony import Ending
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Note
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.memory import ranking
from anthill_kernel.mechanisms.memory.history import history_of
from anthill_kernel.mechanisms.memory.index_wait import IndexWait
from anthill_kernel.state.core import Task

FLOOR = 0.5
"""The minimum cosine similarity with the task, for an episode with no causal boost."""


class Memory(Mechanism):
    def __init__(self, colony: AnyColony, services: Services, index: IndexClient, index_wait: IndexWait) -> None:
        self._colony = colony
        self._services = services
        self._index = index
        self._index_wait = index_wait
        self._has_index = False

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        history = await history_of(self._colony, self._services)
        episodes, spent = history.episodes, history.spent(task.id)
        lessons = {one.episode_id for one in episodes if one.lesson and f"episode:{one.episode_id}" not in spent}

        async def best() -> list[Note]:
            ranked = await ranking.recall(
                self._index, self._colony.state.id, episodes, history.problem(task.id), task.id
            )
            self._has_index = True
            fit = [
                one for one in ranked if one.episode.episode_id in lessons and (one.boost or one.similarity >= FLOOR)
            ]
            # The boost favours what led to a task over similar failures whose fix can be copied, so take one of each.
            alike = sorted((one for one in fit if one.similarity >= FLOOR), key=lambda one: -one.similarity)
            chosen = {one.episode.episode_id: one.episode.lesson for one in alike[:1] + fit[:1]}
            return [Note(f"episode:{episode_id}", f"Earlier: {lesson}") for episode_id, lesson in chosen.items()]

        return await self._index_wait.look_up(task, best) if lessons and task.tests else []

    async def conclude(self, ending: Ending) -> None:
        """An ended colony's index would only take up room. A search builds it again."""
        if self._has_index:
            await self._index.discard(ranking.namespace_of(self._colony.state.id))
