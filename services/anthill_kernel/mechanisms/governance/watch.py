"""Runs the detectors on each task's failures after the audit, and answers a finding with an order that expires."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from anthill.events import Payload
from anthill.events.governance import Finding, TaskDiagnosed, TaskOrdered
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.mechanisms.governance import detectors
from anthill_kernel.mechanisms.governance.detectors import Detection, Footprint
from anthill_kernel.state.core import Task
from anthill_kernel.state.failures import FailedAttempt

_FEWEST_FAILURES = 3
_YIELD_ROUNDS = 4
# Detectors that need the most evidence come first, or the others would always fire before them.
_DETECTORS: dict[Finding, Callable[[Sequence[Footprint]], Detection | None]] = {
    "stall": detectors.stall,
    "tunnel_vision": detectors.tunnel_vision,
    "loop": detectors.loop,
    "convergence": detectors.convergence,
}
_REPETITION: tuple[Finding, ...] = ("loop", "convergence")


class Tracker(Protocol):
    """The scenario-specific facts that the detectors need about attempts."""

    async def footprint(self, miss: FailedAttempt) -> Footprint: ...

    async def elsewhere(self, task: Task, place: str) -> tuple[int, str] | None:
        """The likeliest other place for the task's fault, with its rank."""


class Watch(Mechanism):
    def __init__(self, colony: AnyColony, tracker: Tracker) -> None:
        self._colony = colony
        self._state = colony.state
        self._governance = colony.folds.governance
        self._tracker = tracker
        self._seen: dict[str, dict[int, Footprint]] = {}

    async def conflict(self) -> None:
        if self._state.mode == "agent":  # its orders vary quick samples. An agent that stalls is restarted instead.
            return
        self._seen = {task.id: self._seen.get(task.id, {}) for task in self._state.open_tasks}
        for task in self._state.open_tasks:
            recent = self._governance.trails.of(task.id).recent
            if len(recent) >= _FEWEST_FAILURES and recent[-1].seq not in self._seen[task.id] and self._may_order(task):
                await self._examine(task, await self._footprints(task, recent))

    async def _footprints(self, task: Task, misses: list[FailedAttempt]) -> list[Footprint]:
        seen = self._seen[task.id]
        new = await asyncio.gather(*(self._tracker.footprint(each) for each in misses if each.seq not in seen))
        seen |= {footprint.seq: footprint for footprint in new}
        return [seen[miss.seq] for miss in misses]

    async def _examine(self, task: Task, trail: list[Footprint]) -> None:
        answered = self._governance.trails.of(task.id).answered
        for finding, detect in _DETECTORS.items():
            # A loop is also a convergence, so an order for either one covers the same answers for both.
            since = max(answered.get(related, 0) for related in (_REPETITION if finding in _REPETITION else [finding]))
            detection = detect([footprint for footprint in trail if footprint.seq > since])
            if detection and (order := await self._remedy(task, finding, detection)):
                evidence = [footprint.seq for footprint in detection.evidence]
                found = TaskDiagnosed(task_id=task.id, finding=finding, reason=detection.reason, evidence=evidence)
                await self._colony.decide(partial(self._if_still_allowed, task, found, order), cause=evidence[-1])
                return

    async def _remedy(self, task: Task, finding: Finding, detection: Detection) -> TaskOrdered | None:
        order = partial(TaskOrdered, task_id=task.id)
        if finding == "stall" and len(self._state.open_tasks) > 1:
            reason = f"For {_YIELD_ROUNDS} rounds the other tasks come first."
            return order(order="yield", rounds=_YIELD_ROUNDS, reason=reason)
        if finding == "loop":
            reason = "The next 2 attempts build on nothing, and do not see the body that they replace."
            return order(order="start_afresh", attempts=2, reason=reason)
        if finding != "tunnel_vision":
            return order(order="diversify", attempts=3, reason="The next 3 attempts are sampled more freely.")
        if other := await self._tracker.elsewhere(task, min(detection.evidence[0].places)):
            reason = f"The next 2 attempts are shown {other[1]} instead."
            return order(order="look_elsewhere", attempts=2, suspect=other[0], reason=reason)
        return None  # editing the only suspect is not tunnel vision

    def _may_order(self, task: Task) -> bool:
        """Whether a new order may be given: not if a candidate has passed, an order is active or a council is open."""
        if self._governance.trails.of(task.id).passed:
            return False
        return task.open and task.id not in self._governance.orders and not self._governance.minutes.sitting_on(task.id)

    def _if_still_allowed(self, task: Task, *events: Payload) -> Sequence[Payload]:
        return events if self._may_order(task) else ()
