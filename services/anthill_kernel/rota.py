"""Which task gets the next free ant, and whether any work is left."""

import asyncio
from itertools import filterfalse, islice
from typing import Any

from anthill.events.colony import Ending
from anthill_kernel.assembly import Assembly
from anthill_kernel.colony import Colony
from anthill_kernel.crew import Crew
from anthill_kernel.state import Task
from anthill_kernel.steering.reins import Reins


class Rota:
    def __init__(
        self, colony: Colony[Any], assembly: Assembly, crew: Crew, reins: Reins, followers: asyncio.TaskGroup
    ) -> None:
        self._colony = colony
        self._state = colony.state
        self._assembly = assembly
        self._scenario = assembly.scenario
        self._crew = crew
        self._reins = reins
        self._followers = followers

    async def perform(self) -> None:
        """Give each task its share of attempts. The round is over when an ant is free and only later work is left."""
        steering = self._state.steering
        while True:
            await self._colony.until(lambda: steering.holding or self.is_quiet() or self._can_send())
            if not ((task := self._next()) or steering.holding):
                return
            if steering.pace or steering.holding:
                await self._reins.wait("perform")
                task = self._next()
            if task:
                await self._crew.send_ant(task, self._followers)

    def is_quiet(self) -> bool:
        return self._crew.is_quiet()

    def ending(self) -> Ending | None:
        """None if another round is to be played."""
        if not self.is_quiet():
            return None
        if ending := self._scenario.success() or self._state.halt:
            return ending
        last = self._state.in_last_round
        if not (self._has_work() or (last and any(map(self._scenario.wants_ant, self._state.open_tasks)))):
            return Ending(status="stalled", summary="Every open task used up its attempts without progress.")
        summary = f"Round {self._state.round} was the last one allowed. Raise --max-rounds."
        return Ending(status="budget_exhausted", summary=summary) if last else None

    def _next(self) -> Task | None:
        """The first in line that has not had its share of this round, and wants an ant."""
        tasks, ants = self._state.open_tasks, len(self._state.ants)
        under_way = sum(1 for _ in islice(filterfalse(self._assembly.holds_back, tasks), ants // 2 + 1))  # or more
        share = max(1, ants // max(1, under_way))
        due = sorted((task for task in tasks if task.attempts_this_round < share), key=self._place_in_line)
        return next(filter(self._crew.wants_ant, due), None) if self._state.idle_ants else None

    def _place_in_line(self, task: Task) -> tuple[float, int]:
        return -self._assembly.urgency(task), task.attempts

    def _can_send(self) -> bool:
        return bool(self._state.idle_ants) and self._has_work()

    def _has_work(self) -> bool:
        is_ready = any(map(self._crew.wants_ant, reversed(self._state.open_tasks)))  # the first are mostly under way
        return is_ready or (self._scenario.has_unposted_work() and not self._state.halt)
