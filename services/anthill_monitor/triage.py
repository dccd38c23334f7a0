"""Decides whether to repair, terminate or clean up each ant, from its state now and at earlier checks."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from anthill.base.settings import Settings
from anthill.contracts.scenarios.life import RuntimeCell

Action = Literal[
    "stall_detected",
    "repair_triggered",
    "repair_confirmed",
    "repair_failed",
    "cell_terminated",
    "reseeded",
    "cell_cleaned_up",
]


@dataclass(frozen=True)
class Verdict:
    action: Action
    cell_id: str | None
    reason: str = ""


@dataclass
class _History:
    progressed_at: float
    quiet_since: float
    """By the monitor's own clock: when it last made progress, or had a reason not to."""
    repairing: bool = False


class Triage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._histories: dict[str, _History] = {}

    def review(self, now: float, ants: Mapping[str, RuntimeCell], excused: Collection[str]) -> list[Verdict]:
        """`excused` are the ants that are blocked by something else, and so do not count as stalled."""
        living = sorted((ant for ant in ants.values() if ant.died_at is None), key=lambda ant: -ant.health)
        kept, culled = living[: self._settings.max_population], living[self._settings.max_population :]
        self._histories = {ant.cell_id: self._updated_history(now, ant, ant.cell_id in excused) for ant in kept}
        return [
            *(verdict for ant in kept for verdict in self._examine(now, ant, self._histories[ant.cell_id])),
            *(Verdict("cell_terminated", ant.cell_id, "the colony is over its cap") for ant in culled),
            *([] if living else [Verdict("reseeded", None, "the colony was extinct")]),
            *(
                Verdict("cell_cleaned_up", ant.cell_id)
                for ant in ants.values()
                if ant.died_at is not None and now - ant.died_at >= self._settings.dead_cleanup_seconds
            ),
        ]

    def repaired(self, ant_id: str) -> None:
        """Records a repair, since the ant may finish a turn before the next check, and never be seen as `repairing`."""
        self._histories[ant_id].repairing = True

    def _updated_history(self, now: float, ant: RuntimeCell, excused: bool) -> _History:
        history = self._histories.get(ant.cell_id) or _History(ant.progressed_at, now)
        if excused or ant.waiting_for or ant.progressed_at != history.progressed_at:
            history.progressed_at, history.quiet_since = ant.progressed_at, now
        history.repairing |= ant.status == "repairing"
        return history

    def _examine(self, now: float, ant: RuntimeCell, history: _History) -> Iterator[Verdict]:
        settings, ant_id = self._settings, ant.cell_id
        stalled = now - history.quiet_since > settings.monitor_stall_seconds
        problem = self._problem(ant, stalled)
        if stalled:
            yield Verdict("stall_detected", ant_id, problem or "")
        if ant.status == "repairing":
            if stalled:
                yield Verdict("repair_failed", ant_id, "it finished no turn")
                yield Verdict("cell_terminated", ant_id, "it stalled again after its repair")
            return
        if history.repairing:
            history.repairing = False
            yield Verdict("repair_failed", ant_id, problem) if problem else Verdict("repair_confirmed", ant_id)
        if ant.total_repairs and ant.health <= settings.monitor_health_threshold:
            yield Verdict("cell_terminated", ant_id, f"its health fell to {ant.health} after a repair")
        elif problem:
            yield Verdict("repair_triggered", ant_id, problem)

    def _problem(self, ant: RuntimeCell, stalled: bool) -> str | None:
        settings = self._settings
        if stalled:
            return f"no progress for {settings.monitor_stall_seconds:g} s"
        if ant.health <= max(settings.monitor_repair_threshold, settings.monitor_health_threshold):
            return f"its health is {ant.health}"
        if ant.consecutive_failures >= settings.cell_max_failures:
            return f"it failed {ant.consecutive_failures} times in a row"
        return None
