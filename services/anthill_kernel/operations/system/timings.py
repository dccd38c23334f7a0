"""Computes percentiles of the recent durations of API requests, turns and checks."""

import math
import time
from collections.abc import Sequence

from anthill.base.durations import API_REQUESTS, CHECKS, TURNS, WINDOW_SECONDS
from anthill.contracts.kernel.system import Percentiles, SystemMetrics
from anthill.events import Event
from anthill.events.board import TurnEnded, TurnOpened
from anthill_kernel.engine.colonies import AnyColony


class Timings:
    def __init__(self) -> None:
        self.started = time.time()
        self._opened: dict[tuple[str, str], float] = {}

    def notice(self, colony: AnyColony, event: Event) -> None:
        match event.payload:
            case TurnOpened(turn_id=turn_id):
                self._opened[event.colony_id, turn_id] = event.ts
            case TurnEnded(turn_id=turn_id, kind=kind):
                if (opened := self._opened.pop((event.colony_id, turn_id), None)) and kind != "cancelled":
                    TURNS.add(event.ts - opened)

    def metrics(self) -> SystemMetrics:
        now = time.time()
        start = max(now - WINDOW_SECONDS, self.started)
        return SystemMetrics(
            window_seconds=round(now - start, 1),
            api_requests=percentiles(API_REQUESTS.since(start)),
            turns=percentiles(TURNS.since(start)),
            checks=percentiles(CHECKS.since(start)),
        )


def percentiles(seconds: Sequence[float]) -> Percentiles:
    ranked = sorted(seconds)

    def at(percent: int) -> float | None:
        return round(1000 * ranked[math.ceil(percent * len(ranked) / 100) - 1], 1) if ranked else None

    return Percentiles(count=len(ranked), p50_ms=at(50), p95_ms=at(95), p99_ms=at(99))
