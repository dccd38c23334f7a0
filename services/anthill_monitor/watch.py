"""The monitor's loop: poll the services, triage the ants, ask the kernel to act, and record what was done."""

import asyncio
import logging
import time
from collections import Counter, deque

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.scenarios.life import LifeEvent, RepairRequest
from anthill_monitor.cluster import Cluster, Snapshot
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
            await asyncio.sleep(self._settings.monitor_check_interval)  # sleep first, while the other services start
            await self._check(await self.cluster.poll())
            self.checks, self.last_check = self.checks + 1, time.time()

    async def _check(self, snapshot: Snapshot) -> None:
        down = {name for name, up in snapshot.up.items() if not up}
        for name in sorted(down ^ self._down):
            self._record("service_down" if name in down else "service_up", service=name)
        self._down = down
        if snapshot.colony is None or snapshot.colony.status != "running":
            self._triage = Triage(self._settings)  # unobserved time must not count as a stall
            return
        # While a service that ants need is down, all are blocked, and none counts as stalled.
        blocked = snapshot.ants if down - {"attention"} else snapshot.blocked
        for verdict in self._triage.review(time.time(), snapshot.ants, blocked):
            await self._carry_out(verdict, snapshot.colony.experiment_id)

    async def _carry_out(self, verdict: Verdict, colony_id: str | None) -> None:
        ant_path, settings = f"/cells/{verdict.cell_id}", self._settings
        try:
            match verdict.action:
                case "repair_triggered":
                    threshold = max(settings.monitor_repair_threshold, settings.monitor_health_threshold)
                    repair = RepairRequest(reason=verdict.reason, health=min(100, threshold + _HEADROOM))
                    await self.cluster.ask_kernel(f"{ant_path}/repair", json=repair.model_dump())
                    self._triage.repaired(verdict.cell_id or "")
                case "cell_terminated":
                    await self.cluster.ask_kernel(f"{ant_path}/kill", params={"reason": verdict.reason})
                case "cell_cleaned_up":
                    await self.cluster.ask_kernel(f"{ant_path}/cleanup")
                case "reseeded":
                    await self.cluster.ask_kernel("/cells/spawn", json={"experiment_id": colony_id})
        except AnthillError as error:
            if error.code == "REPAIRS_EXHAUSTED":
                reason = f"{verdict.reason}, and it has had all its repairs"
                await self._carry_out(Verdict("cell_terminated", verdict.cell_id, reason), colony_id)
            else:  # it is tried again at the next check, if it is still needed
                logger.warning("%s of %s did not happen: %s", verdict.action, verdict.cell_id or colony_id, error)
        else:
            self._record(verdict.action, cell_id=verdict.cell_id, reason=verdict.reason)

    def _record(self, kind: str, **detail: object) -> None:
        self.counts[kind] += 1
        self.events.append(LifeEvent(ts=time.time(), type=kind, detail=detail))
        logger.info("%s %s", kind, detail)
