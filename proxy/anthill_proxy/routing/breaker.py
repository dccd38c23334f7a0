"""The circuit breaker: holds calls back from a back end for a while, after several in a row failed all retries."""

import time
from collections.abc import Callable
from typing import Literal


class Breaker:
    def __init__(self, threshold: int, cooldown: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._threshold = threshold
        self._cooldown = cooldown
        self._clock = clock
        self._open_until = 0.0
        self.failures = 0

    @property
    def state(self) -> Literal["closed", "open", "half_open"]:
        """Half open, it lets every call through: a reply can take minutes, too long to leave the other slots idle."""
        if self.failures < self._threshold:
            return "closed"
        return "open" if self.seconds_left else "half_open"

    @property
    def seconds_left(self) -> float:
        return max(0, self._open_until - self._clock()) if self.failures >= self._threshold else 0

    def failed(self) -> None:
        self.failures += 1
        self._open_until = self._clock() + self._cooldown

    def succeeded(self) -> None:
        self.failures = 0

    def end_cooldown(self) -> None:
        self._open_until = 0.0
