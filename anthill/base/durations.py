"""Keeps a service's latest durations and crashes in memory, for the system's metrics and diagnostics."""

import time
from collections import deque

WINDOW_SECONDS = 900
MAX_SAMPLES = 10_000


class Durations:
    """Keeps raw samples, since percentiles from a histogram's buckets would be estimates."""

    def __init__(self) -> None:
        self._samples = deque[tuple[float, float]](maxlen=MAX_SAMPLES)

    def add(self, seconds: float) -> None:
        self._samples.append((time.time(), max(seconds, 0)))

    def since(self, start: float) -> list[float]:
        return [seconds for ended, seconds in self._samples if ended >= start]


API_REQUESTS, TURNS, CHECKS = Durations(), Durations(), Durations()
CRASHES = deque[tuple[float, str, str]](maxlen=20)
"""The latest requests that raised: when, the route's pattern, and the exception's class."""
