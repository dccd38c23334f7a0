"""When a city's next tick comes."""

import time

from anthill_kernel.scenarios.city.state import CityColony

_BEFORE_TURNS = ("decompose", "attend")


class Clock:
    """It counts from the last tick that it saw, so neither a restart nor a pause is made up for."""

    def __init__(self, colony: CityColony) -> None:
        self._city = colony.work
        self._steering = colony.state.steering
        self._last = time.time()

    @property
    def next_tick(self) -> float:
        return self._last + self._city.tick_seconds

    @property
    def owes_step(self) -> bool:
        """A step is one tick, if the phase in which turns are taken is part of it."""
        step, place = self._steering.step, self._steering.place
        if not (step and place) or self._city.tick_event > self._steering.ordered:
            return False
        return place.phase == "perform" or (step == "round" and place.phase in _BEFORE_TURNS)

    def is_due(self, *, awaits_replies: bool) -> bool:
        lockstep = self._city.founding.lockstep
        if self._city.is_over or (lockstep and awaits_replies):
            return False
        if self._steering.paused:
            return self.owes_step
        return lockstep or time.time() >= self.next_tick

    def strike(self) -> None:
        self._last = time.time()
