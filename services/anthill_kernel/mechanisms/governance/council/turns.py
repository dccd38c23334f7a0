"""Runs the five turns of each open council, and enacts its verdict. Calling a council is left to others."""

from anthill.base.errors import AnthillError
from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TurnOpened
from anthill.events.colony import Ending
from anthill.events.governance import CouncilAdjourned, CouncilDecided
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.mechanisms.governance.council import speeches
from anthill_kernel.mechanisms.governance.council.charter import Charter
from anthill_kernel.state.core import Task
from anthill_kernel.state.councils import ENDED


class CouncilTurns(Mechanism):
    def __init__(self, colony: AnyColony, charter: Charter) -> None:
        self._colony = colony
        self._state = colony.state
        self._minutes = colony.folds.governance.minutes
        self._charter = charter

    def holds_back(self, task: Task) -> bool:
        return self._minutes.sitting_on(task.id) is not None

    def urgency(self, task: Task) -> float:
        return self.holds_back(task)

    def wants_turn(self, task: Task) -> bool:
        opened = (turn.opened for turn in self._state.turns.values())
        speaking = (turn.purpose == speeches.PURPOSE and turn.task_id == task.id for turn in opened)
        return self.holds_back(task) and not any(speaking)

    async def brief(self, task: Task) -> Brief:
        session = self._minutes.sitting_on(task.id)
        assert session, "only a council that sits wants a turn"
        return speeches.brief_for(session, self._minutes, self._state, self._charter)

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload] | None:
        if turn.purpose != speeches.PURPOSE:
            return None
        if (session := self._minutes.sitting_on(turn.task_id)) is None:
            return []
        spoke = speeches.parse_speech(session, outcome)
        if spoke.role != "synthesizer":
            return [spoke]
        if not spoke.usable:
            reason = f"The synthesizer's reply was unusable: {spoke.text}"
            return [spoke, CouncilAdjourned(council_id=session.council_id, reason=reason)]
        verdict = CouncilDecided(council_id=session.council_id, action=outcome.data["action"], reason=spoke.text)
        try:
            return [spoke, verdict, *self._charter.enact(self._state.tasks[session.task_id], verdict)]
        except AnthillError as refusal:
            return [spoke, CouncilAdjourned(council_id=session.council_id, reason=str(refusal))]

    async def conclude(self, ending: Ending) -> None:
        state = self._state
        await self._adjourn(ENDED, state.halt_event if state.halt else self._minutes.audited or state.seq)

    async def _adjourn(self, reason: str, cause: int) -> None:
        def adjourned() -> list[Payload]:  # read only now: a stop may have come while the call was being logged
            return [CouncilAdjourned(council_id=one.council_id, reason=reason) for one in self._minutes.sittings]

        await self._colony.decide(adjourned, cause=cause)
