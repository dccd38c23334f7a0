"""Applies the orders that are the same in any scenario: which ant takes a task, when, and with which model."""

from dataclasses import replace

from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.state.core import Task

_HOTTER = 0.3
_COOLEST, _HOTTEST = 0.8, 1.2


class Enforcer(Mechanism):
    def __init__(self, colony: AnyColony) -> None:
        self._state = colony.state
        self._governance = colony.folds.governance

    def urgency(self, task: Task) -> float:
        return -self._yields(task)

    def holds_back(self, task: Task) -> bool:
        if (assignee := self._assignee(task)) and assignee not in self._state.idle_ants:
            return True
        # Only within a round, and for a task that is being served, so that yielding cannot leave a colony idle.
        if not (self._yields(task) and self._state.in_round and self._others_would_gain()):
            return False
        return any(other.attempts_this_round and not self._yields(other) for other in self._state.open_tasks)

    def prefer(self, task: Task, ants: list[str]) -> list[str]:
        assignee = self._assignee(task)
        return [assignee] if assignee in self._state.idle_ants else ants

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        order = self._governance.orders.get(task.id)
        if order is None or order.council_id is None:
            return []
        return [Note(f"council:{order.council_id}", f"A council's advice: {order.reason}")]

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        order = self._governance.orders.get(task.id)
        if order is None or brief.aside:
            return brief
        if order.order == "escalate":
            return replace(brief, tier="heavy")
        if order.order == "diversify" and brief.spec.reply.kind == "edits":
            hotter = round(min(max(brief.spec.temperature + _HOTTER, _COOLEST), _HOTTEST), 2)
            return replace(brief, spec=brief.spec.model_copy(update={"temperature": hotter}))
        return brief

    def _assignee(self, task: Task) -> str | None:
        """The ant that the task was reassigned to, while it lives."""
        order = self._governance.orders.get(task.id)
        return order.ant_id if order and order.ant_id in self._state.ants else None

    def _yields(self, task: Task) -> bool:
        return self._governance.yielding.get(task.id, -1) >= self._state.round

    def _others_would_gain(self) -> bool:
        """Other tasks gain if they get the yielding task's ants, or if tokens will run out before rounds do."""
        state, request = self._state, self._state.request
        if request.max_rounds is None or len(state.ants) >= len(state.open_tasks):
            return True
        return state.spend.tokens / request.budget_constraints.max_total_tokens >= state.round / request.max_rounds
