"""Decides when a city's next tick is due."""

import time

from anthill_kernel.scenarios.city.state import CityColony

_BEFORE_TURNS = ("decompose", "attend")


class Clock:
    """Counts from the last tick that it saw, so ticks missed in a restart or a pause are not made up."""

    def __init__(self, colony: CityColony) -> None:
        self._city = colony.work
        self._steering = colony.state.steering
        self._last = time.time()

    @property
    def next_tick(self) -> float:
        return self._last + self._city.tick_seconds

    @property
    def step_needs_tick(self) -> bool:
        """Whether a step still needs its tick. A step gets one tick if it includes the `perform` phase."""
        step, place = self._steering.step, self._steering.place
        if not (step and place) or self._city.tick_event > self._steering.ordered:
            return False
        return place.phase == "perform" or (step == "round" and place.phase in _BEFORE_TURNS)

    def is_due(self, *, awaits_replies: bool) -> bool:
        lockstep = self._city.settings.lockstep
        if self._city.is_over or (lockstep and awaits_replies):
            return False
        if self._steering.paused:
            return self.step_needs_tick
        return lockstep or time.time() >= self.next_tick

    def mark_tick(self) -> None:
        self._last = time.time()
