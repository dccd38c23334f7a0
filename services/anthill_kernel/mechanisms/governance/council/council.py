"""Calls a council on a stuck task, one at a time, and measures how regret changed after its verdict."""

from collections.abc import Iterable

from anthill.events.colony import Ending
from anthill.events.governance import CouncilCalled, CouncilMeasured
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.scenario import Note, Scenario
from anthill_kernel.mechanisms.governance.council import speeches
from anthill_kernel.mechanisms.governance.council.charter import Case, StuckTaskCharter
from anthill_kernel.mechanisms.governance.council.turns import CouncilTurns
from anthill_kernel.state.core import Task, Turn
from anthill_kernel.state.councils import Conflict, Session

_HIGH_REGRET = 0.55
_WAIT_ROUNDS = 3
"""Rounds without progress before a council is called, and rounds before its verdict is measured."""
_COOLDOWN = 5
_MAX_AUTOMATIC = 3
_TOKENS_NEEDED = 5000
"""For the five turns, and for acting on their verdict."""


class Council(CouncilTurns):
    """When switched off, it is still called for an injected conflict."""

    def __init__(self, colony: AnyColony, scenario: Scenario, charter: StuckTaskCharter) -> None:
        super().__init__(colony, charter)
        self._governance = colony.folds.governance
        self._scenario = scenario
        self._task_charter = charter

    def interject(self, turn: Turn) -> list[Note]:
        """An agent may finish before a council can sit, so it is told of the conflict itself."""
        unheard = [one for one in self._minutes.unheard if one.task_id in (None, turn.opened.task_id)]
        notes = [Note(f"conflict:{one.conflict_id}", f"A doubt from the user: {one.text}") for one in unheard]
        return [note for note in notes if note.source not in turn.read]

    async def conflict(self) -> None:
        await self.confess()
        if self._minutes.sittings:
            return
        if pending := self._minutes.unheard:
            named = [task for task in self._state.open_tasks if task.id == pending[0].task_id]
            await self._call(named or self._state.open_tasks, pending[0])
        elif self._state.has("council") and self._is_due():
            await self._call([task for task in self._state.open_tasks if self._task_charter.is_stuck(task)], None)

    async def confess(self) -> None:
        for session in self._minutes.sittings:
            if not self._state.tasks[session.task_id].open:
                await self._adjourn("Its task closed.", session.seq)
        await self._measure(filter(self._is_ready_to_measure, self._unmeasured()))

    async def conclude(self, ending: Ending) -> None:
        await super().conclude(ending)
        await self._measure(self._unmeasured())

    def _is_due(self) -> bool:
        state, sessions = self._state, self._minutes.sessions.values()
        return (
            self._minutes.regret >= _HIGH_REGRET
            and state.round - self._minutes.progressed >= _WAIT_ROUNDS
            and all(state.round - session.round >= _COOLDOWN for session in sessions)
            and sum(session.conflict_id is None for session in sessions) < _MAX_AUTOMATIC
            and state.request.budget_constraints.max_total_tokens - state.spend.tokens >= _TOKENS_NEEDED
            and (state.request.max_rounds is None or state.request.max_rounds - state.round >= _WAIT_ROUNDS)
        )

    async def _call(self, tasks: list[Task], conflict: Conflict | None) -> None:
        """Calls a council on the most attempted task that has more than one possible action."""
        unmeasured = {session.task_id for session in self._unmeasured()}
        for task in sorted((task for task in tasks if task.id not in unmeasured), key=lambda task: -task.attempts):
            if len((case := await self._task_charter.case(task, injected=conflict is not None)).actions) > 1:
                return await self._convene(task, case, conflict)
        return None

    async def _convene(self, task: Task, case: Case, conflict: Conflict | None) -> None:
        regret, rounds = self._minutes.regret, self._state.round - self._minutes.progressed
        stuck = f"{regret:.0%} of the work is left, after {rounds} rounds without progress."
        called = CouncilCalled(
            council_id=f"council-{len(self._minutes.sessions) + 1}",
            task_id=task.id,
            reason="A conflict was injected." if conflict else stuck,
            regret=regret,
            facts=[speeches.one_line(fact) for fact in case.facts],
            actions=case.actions,
            conflict_id=conflict.conflict_id if conflict else None,
        )
        cause = conflict.seq if conflict else self._minutes.audited
        await self._colony.decide(lambda: [called] if task.open else [], cause=cause)

    def _unmeasured(self) -> list[Session]:
        return [
            session for session in self._minutes.sessions.values() if session.action and session.regret_after is None
        ]

    def _is_ready_to_measure(self, session: Session) -> bool:
        order = self._governance.orders.get(session.task_id)
        return self._state.round - session.round >= _WAIT_ROUNDS and not (order and order.council_id)

    async def _measure(self, sessions: Iterable[Session]) -> None:
        for session in sessions:
            measured = CouncilMeasured(
                council_id=session.council_id, regret_before=session.regret_before, regret_after=self._scenario.regret()
            )
            await self._colony.record(measured, cause=session.seq)
