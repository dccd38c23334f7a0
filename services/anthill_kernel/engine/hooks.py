"""Calls the scenario's and each mechanism's hooks in order."""

from collections.abc import Sequence

from anthill.contracts.kernel.colonies import Phase
from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TurnOpened
from anthill.events.colony import Ending
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Brief, Note, Scenario
from anthill_kernel.state.core import Task, Turn


class Hooks:
    def __init__(self, scenario: Scenario, mechanisms: Sequence[Mechanism]) -> None:
        self.scenario = scenario
        self.mechanisms = mechanisms
        # These hooks are called for every open task before every turn, and few mechanisms override them.
        self._wants_turn, self._holds_back, self._goes_on, self._urgency = (
            [getattr(one, hook) for one in mechanisms if getattr(type(one), hook) is not getattr(Mechanism, hook)]
            for hook in ("wants_turn", "holds_back", "goes_on", "urgency")
        )

    async def run_phase(self, phase: Phase) -> None:
        """Run a phase that belongs to the mechanisms, by calling each one's hook of that name."""
        for mechanism in self.mechanisms:
            await getattr(mechanism, phase)()

    def wants_ant(self, task: Task) -> bool:
        if any(wants_turn(task) for wants_turn in self._wants_turn):
            return True
        return self.scenario.wants_ant(task) and not self.holds_back(task)

    def holds_back(self, task: Task) -> bool:
        return any(holds_back(task) for holds_back in self._holds_back)

    def goes_on(self, task: Task) -> bool:
        return any(goes_on(task) for goes_on in self._goes_on)

    def urgency(self, task: Task) -> float:
        return float(sum(urgency(task) for urgency in self._urgency))

    def choose_ant(self, task: Task, idle: list[str]) -> str:
        for mechanism in self.mechanisms:
            idle = mechanism.prefer(task, idle)
        return task.ant_id or idle[0]

    async def brief(self, task: Task, ant_id: str) -> Brief:
        for mechanism in self.mechanisms:
            await mechanism.prefetch(task)
        if speaker := next((mechanism for mechanism in self.mechanisms if mechanism.wants_turn(task)), None):
            brief = await speaker.brief(task)
        else:
            notes = [note for mechanism in reversed(self.mechanisms) for note in await mechanism.notes(task, ant_id)]
            brief = await self.scenario.brief(task, notes)
        for mechanism in self.mechanisms:
            if not brief.continues or mechanism.adjusts_later_turns:
                brief = mechanism.adjust(task, ant_id, brief)
        return brief

    def interject(self, turn: Turn) -> list[Note]:
        return [note for mechanism in self.mechanisms for note in mechanism.interject(turn)]

    def explain(self, ending: Ending) -> Ending:
        for mechanism in self.mechanisms:
            ending = mechanism.explain(ending)
        return ending

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload]:
        for mechanism in self.mechanisms:
            if (events := mechanism.handle_outcome(turn, outcome)) is not None:
                return events
        return self.scenario.handle_outcome(turn, outcome)
