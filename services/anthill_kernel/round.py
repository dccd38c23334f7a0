"""The loop that every scenario runs in. A round is bookkeeping, not a barrier: slow turns carry over."""

import asyncio
from contextlib import suppress
from typing import Any

from anthill.cancelling import cancel
from anthill.events.colony import Ending, RoundAudited, RoundStarted
from anthill_kernel.assembly import Assembly
from anthill_kernel.colony import Colony
from anthill_kernel.crew import Crew
from anthill_kernel.state import STOPPED, Task
from anthill_kernel.steering.reins import Reins

_LAST_LOOK_SECONDS = 3
_LANDING_SECONDS = 120


class Rounds:
    def __init__(self, colony: Colony[Any], assembly: Assembly, crew: Crew) -> None:
        self._colony = colony
        self._state = colony.state
        self._assembly = assembly
        self._scenario = assembly.scenario
        self._crew = crew
        self._reins = Reins(colony)

    async def play(self) -> Ending:
        """From wherever the log stands to the colony's ending."""
        try:
            ending = await self._colony.unless(lambda: self._state.stopping, self._play())
        except Exception:
            await self._crew.recall()
            raise
        await self._crew.recall()
        if ending is None:  # stopped: replies that were paid for still get a quick look, and what has passed may land
            has_passed = any(trail.passed for trail in self._colony.folds.governance.trails.tasks.values())
            with suppress(TimeoutError):
                async with asyncio.timeout(_LANDING_SECONDS if has_passed else _LAST_LOOK_SECONDS):
                    await self._colony.unless(self._is_quiet, self._scenario.judge())
        return ending or self._scenario.success() or STOPPED

    async def _play(self) -> Ending:
        if waits := self._colony.work.waits_for_model:
            await self._crew.find_model()
        await self._scenario.prepare()
        async with asyncio.TaskGroup() as background:
            beside = [background.create_task(self._scenario.judge())]
            if not waits:
                beside.append(background.create_task(self._crew.find_model()))
            await self._crew.resume(background)
            while not (ending := await self._play_round(background)):
                pass
            for task in beside:
                cancel(task)
        return ending

    async def _play_round(self, background: asyncio.TaskGroup) -> Ending | None:
        for phase in self._reins.phases():
            if phase in ("conflict", "reform") and self._is_winding_up():
                continue
            await self._reins.wait(phase)
            match phase:
                case "decompose":
                    await self._decompose()
                case "perform":
                    await self._perform(background)
                case "audit":
                    await self._audit()
                case _:
                    await self._assembly.play(phase)
        return self._ending()

    async def _decompose(self) -> None:
        if not self._state.in_round:  # a round that a crash interrupted goes on
            await self._colony.record(RoundStarted(round=self._state.round + 1), cause=self._state.go_event)
        await self._scenario.decompose()

    async def _perform(self, background: asyncio.TaskGroup) -> None:
        """Give each task its share of attempts. The round is over when an ant is free and only later work is left."""
        steering = self._state.steering
        while True:
            await self._colony.until(lambda: steering.holding or self._is_quiet() or self._can_send())
            if not ((due := self._due()) or steering.holding):
                return
            if steering.pace or steering.holding:
                await self._reins.wait("perform")
                due = self._due()
            if due:
                await self._crew.send_ant(min(due, key=self._place_in_line), background)

    def _due(self) -> list[Task]:
        under_way = sum(not self._assembly.holds_back(task) for task in self._state.open_tasks)
        share = max(1, len(self._state.ants) // max(1, under_way))
        return [task for task in self._ready() if task.attempts_this_round < share] if self._state.idle_ants else []

    def _place_in_line(self, task: Task) -> tuple[float, int]:
        return -self._assembly.urgency(task), task.attempts

    async def _audit(self) -> None:
        await self._colony.until(lambda: self._is_quiet() or not (self._state.in_last_round or self._state.halt))
        await self._colony.record(RoundAudited(regret=self._scenario.regret()), cause=self._state.round_event)

    def _is_winding_up(self) -> bool:
        return bool(self._state.in_last_round or self._state.halt or self._scenario.success())

    def _ending(self) -> Ending | None:
        if not self._is_quiet():
            return None
        if ending := self._scenario.success() or self._state.halt:
            return ending
        last = self._state.in_last_round
        if not (self._has_work() or (last and any(map(self._scenario.wants_ant, self._state.open_tasks)))):
            return Ending(status="stalled", summary="Every open task used up its attempts without progress.")
        summary = f"Round {self._state.round} was the last one allowed. Raise --max-rounds."
        return Ending(status="budget_exhausted", summary=summary) if last else None

    def _can_send(self) -> bool:
        return bool(self._state.idle_ants) and self._has_work()

    def _ready(self) -> list[Task]:
        return [task for task in self._state.open_tasks if self._crew.wants_ant(task)]

    def _has_work(self) -> bool:
        return bool(self._ready()) or (self._scenario.has_unposted_work() and not self._state.halt)

    def _is_quiet(self) -> bool:
        return not self._state.turns and not self._scenario.is_judging()
