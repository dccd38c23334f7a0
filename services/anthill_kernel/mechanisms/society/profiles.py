"""Caches each task's profile (what it needs and offers), which the scenario's profiler computes."""

from dataclasses import dataclass
from typing import Any

from anthill_kernel.engine.scenario import Profile, Profiler
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Task

MAX_OPEN_TASKS = 512
"""The rest wait for a later round's routing, and meanwhile run with no edges."""


@dataclass(frozen=True)
class Board:
    open: dict[str, Profile]
    delivered: dict[str, Profile]


class Profiles:
    def __init__(self, colony: Colony[Any], profiler: Profiler) -> None:
        self._state = colony.state
        self._ties = colony.folds.ties
        self._profiler = profiler
        self._open: dict[str, Profile] = {}
        self._delivered: dict[str, Profile] = {}

    async def board(self) -> Board | None:
        """None with no open task or under two in all, so that a one-task fix skips routing and negotiation."""
        tasks, works = self._state.open_tasks[:MAX_OPEN_TASKS], list(self._ties.delivered)
        if not tasks or len(tasks) + len(works) < 2:
            return None
        self._open = {task.id: await self.of(task) for task in tasks}
        profiles = {task_id: await self.delivered(task_id) for task_id in works}
        self._delivered = {task_id: profile for task_id, profile in profiles.items() if profile}
        return Board(self._open, dict(self._delivered))

    async def of(self, task: Task) -> Profile:
        return self._open.get(task.id) or await self._profiler.describe(task)

    async def delivered(self, task_id: str) -> Profile | None:
        if task_id not in self._delivered and (work := self._ties.delivered.get(task_id)):
            self._delivered[task_id] = await self._profiler.describe_change(work.base, work.commit)
        return self._delivered.get(task_id)
