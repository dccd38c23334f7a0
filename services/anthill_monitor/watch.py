"""The monitor's loop: look, decide, ask the kernel, and keep a record of what was done."""

import asyncio
import logging
import time
from collections import Counter, deque

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.scenarios.life import LifeEvent, RepairRequest
from anthill_monitor.cluster import Cluster, Sighting
from anthill_monitor.triage import Triage, Verdict

MAX_EVENTS = 500
_HEADROOM = 20
"""A repair puts health this far above the threshold: room for one failed project."""

logger = logging.getLogger(__name__)


class Watch:
    def __init__(self, cluster: Cluster, settings: Settings) -> None:
        self.cluster = cluster
        self.checks = 0
        self.last_check: float | None = None
        self.counts = Counter[str]()
        self.events = deque[LifeEvent](maxlen=MAX_EVENTS)
        self._settings = settings
        self._triage = Triage(settings)
        self._down: set[str] = set()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(self._settings.monitor_check_interval)  # first, while the others start
            await self._check(await self.cluster.look())
            self.checks, self.last_check = self.checks + 1, time.time()

    async def _check(self, seen: Sighting) -> None:
        down = {name for name, up in seen.up.items() if not up}
        for name in sorted(down ^ self._down):
            self._note("service_down" if name in down else "service_up", service=name)
        self._down = down
        if seen.colony is None or seen.colony.status != "running":
            self._triage = Triage(self._settings)  # time that nobody watched counts against no ant
            return
        # While a service that they need is down every ant is held up, and none is to blame.
        held_up = seen.cells if down - {"attention"} else seen.held_up
        for verdict in self._triage.review(time.time(), seen.cells, held_up):
            await self._carry_out(verdict, seen.colony.experiment_id)

    async def _carry_out(self, verdict: Verdict, colony_id: str | None) -> None:
        cell, settings = f"/cells/{verdict.cell_id}", self._settings
        try:
            match verdict.action:
                case "repair_triggered":
                    threshold = max(settings.monitor_repair_threshold, settings.monitor_health_threshold)
                    repair = RepairRequest(reason=verdict.reason, health=min(100, threshold + _HEADROOM))
                    await self.cluster.ask_kernel(f"{cell}/repair", json=repair.model_dump())
                    self._triage.repaired(verdict.cell_id or "")
                case "cell_terminated":
                    await self.cluster.ask_kernel(f"{cell}/kill", params={"reason": verdict.reason})
                case "cell_cleaned_up":
                    await self.cluster.ask_kernel(f"{cell}/cleanup")
                case "reseeded":
                    await self.cluster.ask_kernel("/cells/spawn", json={"experiment_id": colony_id})
        except AnthillError as error:
            if error.code == "REPAIRS_EXHAUSTED":
                reason = f"{verdict.reason}, and it has had all its repairs"
                await self._carry_out(Verdict("cell_terminated", verdict.cell_id, reason), colony_id)
            else:  # it is tried again at the next check, if it is still needed
                logger.warning("%s of %s did not happen: %s", verdict.action, verdict.cell_id or colony_id, error)
        else:
            self._note(verdict.action, cell_id=verdict.cell_id, reason=verdict.reason)

    def _note(self, kind: str, **detail: object) -> None:
        self.counts[kind] += 1
        self.events.append(LifeEvent(ts=time.time(), type=kind, detail=detail))
        logger.info("%s %s", kind, detail)
