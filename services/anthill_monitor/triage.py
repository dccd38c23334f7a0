"""Decides what each ant needs, from how it stands now and how it stood at earlier checks."""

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
class _Chart:
    progressed_at: float
    quiet_since: float
    """By the monitor's own clock: when it last made progress, or had a reason not to."""
    repairing: bool = False


class Triage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._charts: dict[str, _Chart] = {}

    def review(self, now: float, cells: Mapping[str, RuntimeCell], excused: Collection[str]) -> list[Verdict]:
        """`excused` are the ants that are held up through no fault of their own."""
        living = sorted((cell for cell in cells.values() if cell.died_at is None), key=lambda cell: -cell.health)
        kept, culled = living[: self._settings.max_population], living[self._settings.max_population :]
        self._charts = {cell.cell_id: self._chart(now, cell, cell.cell_id in excused) for cell in kept}
        return [
            *(verdict for cell in kept for verdict in self._examine(now, cell, self._charts[cell.cell_id])),
            *(Verdict("cell_terminated", cell.cell_id, "the colony is over its cap") for cell in culled),
            *([] if living else [Verdict("reseeded", None, "the colony was extinct")]),
            *(
                Verdict("cell_cleaned_up", cell.cell_id)
                for cell in cells.values()
                if cell.died_at is not None and now - cell.died_at >= self._settings.dead_cleanup_seconds
            ),
        ]

    def repaired(self, cell_id: str) -> None:
        """It may be through its first turn by the next check, and never be seen as `repairing`."""
        self._charts[cell_id].repairing = True

    def _chart(self, now: float, cell: RuntimeCell, excused: bool) -> _Chart:
        chart = self._charts.get(cell.cell_id) or _Chart(cell.progressed_at, now)
        if excused or cell.waiting_for or cell.progressed_at != chart.progressed_at:
            chart.progressed_at, chart.quiet_since = cell.progressed_at, now
        chart.repairing |= cell.status == "repairing"
        return chart

    def _examine(self, now: float, cell: RuntimeCell, chart: _Chart) -> Iterator[Verdict]:
        settings, ant = self._settings, cell.cell_id
        stalled = now - chart.quiet_since > settings.monitor_stall_seconds
        ailment = self._ailment(cell, stalled)
        if stalled:
            yield Verdict("stall_detected", ant, ailment or "")
        if cell.status == "repairing":
            if stalled:
                yield Verdict("repair_failed", ant, "it finished no turn")
                yield Verdict("cell_terminated", ant, "it stalled again after its repair")
            return
        if chart.repairing:
            chart.repairing = False
            yield Verdict("repair_failed", ant, ailment) if ailment else Verdict("repair_confirmed", ant)
        if cell.total_repairs and cell.health <= settings.monitor_health_threshold:
            yield Verdict("cell_terminated", ant, f"its health fell to {cell.health} after a repair")
        elif ailment:
            yield Verdict("repair_triggered", ant, ailment)

    def _ailment(self, cell: RuntimeCell, stalled: bool) -> str | None:
        settings = self._settings
        if stalled:
            return f"no progress for {settings.monitor_stall_seconds:g} s"
        if cell.health <= max(settings.monitor_repair_threshold, settings.monitor_health_threshold):
            return f"its health is {cell.health}"
        if cell.consecutive_failures >= settings.cell_max_failures:
            return f"it failed {cell.consecutive_failures} times in a row"
        return None
