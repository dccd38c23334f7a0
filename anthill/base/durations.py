"""A service's latest durations and crashes, for the system's figures."""

import time
from collections import deque

WINDOW_SECONDS = 900
MAX_SAMPLES = 10_000


class Durations:
    """The samples themselves, since percentiles from a histogram's buckets would be guesses."""

    def __init__(self) -> None:
        self._samples = deque[tuple[float, float]](maxlen=MAX_SAMPLES)

    def add(self, seconds: float) -> None:
        self._samples.append((time.time(), max(seconds, 0)))

    def since(self, start: float) -> list[float]:
        return [seconds for ended, seconds in self._samples if ended >= start]


API_REQUESTS, TURNS, CHECKS = Durations(), Durations(), Durations()
CRASHES = deque[tuple[float, str, str]](maxlen=20)
"""The latest requests that raised: when, the route's pattern, and the exception's class."""
