"""Governance's fold over a colony's events: failures, the orders in force, and councils."""

from pydantic import BaseModel

from anthill.events import Event, board, build
from anthill.events.governance import TaskOrdered
from anthill_kernel.state.core import ColonyState
from anthill_kernel.state.councils import CouncilsState
from anthill_kernel.state.failures import FailuresState


class GovernanceState(BaseModel):
    trails: FailuresState = FailuresState()
    minutes: CouncilsState = CouncilsState()
    orders: dict[str, TaskOrdered] = {}
    """By task: the one in force, with the attempts that it has left."""
    yielding: dict[str, int] = {}
    """By task: the last round in which it yields."""

    def apply(self, event: Event, state: ColonyState) -> None:
        """`state` has already applied the event."""
        self.trails.apply(event)
        self.minutes.apply(event, state)
        match event.payload:
            case build.CandidatePassed():  # what a task does from here, such as a vote, needs no correcting
                self.orders = {task: order for task, order in self.orders.items() if not self.trails.of(task).passed}
            case TaskOrdered(order="yield") as order:
                self.yielding[order.task_id] = state.round + order.rounds
            case TaskOrdered() as order if not self.trails.of(order.task_id).passed:
                self.orders[order.task_id] = order
                if order.council_id:  # a verdict is tried at once
                    self.yielding.pop(order.task_id, None)
            case board.TurnOpened(aside=False, task_id=task_id) if task_id in self.orders:
                if (order := self.orders.pop(task_id)).attempts > 1:
                    self.orders[task_id] = order.model_copy(update={"attempts": order.attempts - 1})
            case board.TaskClosed(task_id=task_id):
                self.orders.pop(task_id, None)
                self.yielding.pop(task_id, None)
