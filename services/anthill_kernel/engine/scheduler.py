"""Decides which task gets the next free ant, and whether any work is left."""

import asyncio
from itertools import filterfalse, islice
from typing import Any

from anthill.events.colony import Ending
from anthill_kernel.engine.hooks import Hooks
from anthill_kernel.engine.pause import Pause
from anthill_kernel.engine.turns import TurnRunner
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Task


class Scheduler:
    def __init__(
        self, colony: Colony[Any], hooks: Hooks, turns: TurnRunner, pause: Pause, followers: asyncio.TaskGroup
    ) -> None:
        self._colony = colony
        self._state = colony.state
        self._hooks = hooks
        self._scenario = hooks.scenario
        self._turns = turns
        self._pause = pause
        self._followers = followers

    async def perform(self) -> None:
        """Give each task its share of attempts. The round is over when an ant is free and only later work is left."""
        steering = self._state.steering
        while True:
            await self._colony.until(lambda: steering.holding or self.is_quiet() or self._can_send())
            if not ((task := self._next()) or steering.holding):
                return
            if steering.pace or steering.holding:
                await self._pause.wait("perform")
                task = self._next()
            if task:
                await self._turns.start_turn(task, self._followers)

    def is_quiet(self) -> bool:
        return self._turns.is_quiet()

    def ending(self) -> Ending | None:
        """None if another round should run."""
        if not self.is_quiet():
            return None
        if ending := self._scenario.success() or self._state.halt:
            return ending
        last = self._state.in_last_round
        if not (self._has_work() or (last and any(map(self._scenario.wants_ant, self._state.open_tasks)))):
            summary = "Every open task used up its attempts without progress."
            return self._hooks.explain(Ending(status="stalled", summary=summary))
        summary = f"Round {self._state.round} was the last one allowed. Raise --max-rounds."
        return self._hooks.explain(Ending(status="budget_exhausted", summary=summary)) if last else None

    def _next(self) -> Task | None:
        """The most urgent task that has not had its share of this round, and wants an ant."""
        tasks, ants = self._state.open_tasks, len(self._state.ants)
        under_way = sum(1 for _ in islice(filterfalse(self._hooks.holds_back, tasks), ants // 2 + 1))  # or more
        share = max(1, ants // max(1, under_way))
        due = [task for task in tasks if task.attempts_this_round < share or self._hooks.goes_on(task)]
        due.sort(key=self._place_in_line)
        return next(filter(self._turns.wants_ant, due), None) if self._state.idle_ants else None

    def _place_in_line(self, task: Task) -> tuple[float, int]:
        return -self._hooks.urgency(task), task.attempts

    def _can_send(self) -> bool:
        if self._state.in_last_round and self._state.mode == "agent":  # no later round would bring the gate's answer
            return self._next() is not None
        return bool(self._state.idle_ants) and self._has_work()

    def _has_work(self) -> bool:
        is_ready = any(map(self._turns.wants_ant, reversed(self._state.open_tasks)))  # the first are mostly under way
        return is_ready or (self._scenario.has_unposted_work() and not self._state.halt)
