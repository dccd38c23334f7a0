"""The `city` scenario's entry points. Its clock runs alongside the rounds, and a round is a day."""

import asyncio

from anthill.contracts.scenarios.city import TICKS_PER_DAY
from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TaskClosed, TurnOpened
from anthill.events.city import CityHushed
from anthill.events.colony import Ending
from anthill_kernel.engine.clock import keep_time
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.scenarios.city import budget, debates, policies, turns
from anthill_kernel.scenarios.city.clock import Clock
from anthill_kernel.scenarios.city.state import CityColony
from anthill_kernel.scenarios.city.tick import tick
from anthill_kernel.state.core import Task


class City:
    profiler = None

    def __init__(self, colony: CityColony) -> None:
        self._colony = colony
        self._state = colony.state
        self._city = colony.work
        self._minutes = colony.folds.governance.minutes
        self._clock = Clock(colony)
        self._replays = policies.Replays()

    async def prepare(self) -> None:
        """Nothing to do: the world was recorded when the colony was created."""

    async def judge(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(keep_time(self._colony, lambda: [self._clock.next_tick]))
            while True:
                await self._colony.until(lambda: not self._state.halt and (self._has_debate_events() or self._is_due()))
                await self._colony.decide(self._next, cause=self._cause)

    def is_judging(self) -> bool:
        return not self._state.halt and bool(self._state.open_tasks)

    def has_unposted_work(self) -> bool:
        """True only to end the round, since a city has no such work: after a day, or a step's tick and replies."""
        if self._state.steering.step:
            return not (self._clock.step_needs_tick or self._awaits_replies() or self._has_debate_events())
        return self._city.town.tick >= self._city.round_tick + TICKS_PER_DAY

    async def decompose(self) -> None:
        """Nothing to do: `judge` posts the work as the clock ticks."""

    def wants_ant(self, task: Task) -> bool:
        """In lockstep one turn is open at a time, so replies cannot overtake each other."""
        if self._city.settings.lockstep and (self._state.turns or self._minutes.sittings or self._has_debate_events()):
            return False
        return task.id == turns.TALK and bool(turns.waiting(self._colony))

    async def brief(self, task: Task, notes: list[Note]) -> Brief:
        assert self._state.model, "nobody is prompted before the model is found"
        return turns.brief(self._city, turns.waiting(self._colony)[0], self._state.model.window)

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload]:
        return [turns.parse_reply(self._city, self._city.errands[turn.ant_id].prompted, outcome)]

    def regret(self) -> float:
        return self._city.town.mean_fear

    def success(self) -> Ending | None:
        city = self._city
        if not city.is_over:
            return None
        verdicts = sum(debate.policy is not None for debate in city.debates.values())
        summary = f"Fear is at {city.town.mean_fear:.0%} after tick {city.town.tick}."
        if city.debates:
            summary += f" {verdicts} of {len(city.debates)} debates reached a verdict."
        if self._state.model is None or self._state.awaiting_model:
            summary += " The model could not be reached."
        if city.hushed is not None:
            summary += f" From tick {city.hushed}, citizens were silent to save the budget."
        return Ending(status="completed", summary=summary)

    async def close(self, ending: Ending) -> None:
        await self._colony.decide(lambda: policies.last_scores(self._city, self._replays), cause=self._city.tick_event)

    def _awaits_replies(self) -> bool:
        return bool(self._city.errands or self._minutes.sittings)

    def _has_debate_events(self) -> bool:
        return bool(debates.closing_events(self._colony) or self._debate_due())

    def _debate_due(self) -> tuple[str, str] | None:
        return None if self._state.steering.holding else debates.due(self._colony)

    def _is_due(self) -> bool:
        return self._clock.is_due(awaits_replies=self._awaits_replies())

    def _next(self) -> list[Payload]:
        """The next events to record. Closing and opening debates comes before the next tick."""
        if self._state.halt:
            return []
        if closing_events := debates.closing_events(self._colony):
            return closing_events
        if due := self._debate_due():
            return debates.call(self._colony, *due)
        return self._tick() if self._is_due() else []

    def _cause(self, first: Payload) -> int:
        if first.type == "task.posted" and (due := self._debate_due()):
            return self._city.crises[due[0]].seq
        return self._city.tick_event if first.type == "city.ticked" else self._state.seq

    def _tick(self) -> list[Payload]:
        self._clock.mark_tick()
        events = tick(self._city, self._replays)
        if self._city.town.tick + 1 == self._city.settings.ticks:
            return [*events, TaskClosed(task_id=turns.TALK, reason="solved")]
        return [*events, *self._prompt_citizens(events)]

    def _prompt_citizens(self, ticked: list[Payload]) -> list[Payload]:
        """Prompts for citizens. They are recorded with their tick, so that a crash can neither lose nor repeat them."""
        if self._city.hushed is not None:
            return []
        if budget.is_in_reserve(self._state):
            left = budget.tokens_left(self._state)
            return [CityHushed(reason=f"The rest of the budget, {left:,} tokens, is kept for councils.")]
        if not (room := budget.free_citizen_slots(self._colony)):
            return []
        town = self._city.town.model_copy(deep=True)
        town.apply(self._city.world, ticked[0])
        return [*turns.prompts(self._city.model_copy(update={"town": town}))[:room]]
