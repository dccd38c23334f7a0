"""Marks in each turn which actions need approval, and tells later attempts why a change was denied."""

from dataclasses import replace

from anthill.base.settings import GatedAction, Settings
from anthill.contracts.turn.approvals import Clearance
from anthill.events.colony import Ending
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.mechanisms.approvals.resolver import withdraw_all
from anthill_kernel.state.core import Task


class Gating(Mechanism):
    adjusts_later_turns = True

    def __init__(self, colony: AnyColony, gated: list[GatedAction]) -> None:
        self._colony = colony
        self._clearance = Clearance(gated=gated)

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        if (refusal := self._colony.folds.approvals.refusals.get(task.id)) is None:
            return []
        return [Note(f"approval:{refusal.request_id}", f"An earlier change passed the tests, but {refusal.objection}")]

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        return replace(brief, spec=brief.spec.model_copy(update={"clearance": self._clearance}))

    async def conclude(self, ending: Ending) -> None:
        await withdraw_all(self._colony)


def gated_actions(colony: AnyColony, settings: Settings) -> list[GatedAction]:
    """A colony's request can add to the stack's list of gated actions, but not remove from it."""
    return sorted({*settings.anthill_approvals, *colony.state.request.approvals})


def gating(colony: AnyColony, settings: Settings) -> list[Mechanism]:
    """Empty for a colony that has never had a gated action."""
    gated = gated_actions(colony, settings)
    return [Gating(colony, gated)] if gated or colony.folds.approvals.count else []
