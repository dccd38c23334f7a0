"""The `quiz` scenario's entry points. A task is one ant's question, and a turn is one model call."""

import asyncio
import time

from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TaskClosed, TaskPosted, TurnOpened
from anthill.events.colony import Ending
from anthill.events.quiz import QuizVoided
from anthill_kernel.engine.clock import keep_time
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.scenarios.quiz import harness, replies, turns, views
from anthill_kernel.scenarios.quiz.state import Contestant, QuizColony
from anthill_kernel.state.core import Task


class Quiz:
    profiler = None

    def __init__(self, colony: QuizColony) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._resumed = time.time()

    async def prepare(self) -> None:
        """Nothing to do: the deal was recorded when the colony was created."""

    async def judge(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(keep_time(self._colony, self._wake_times))
            while True:
                await self._colony.until(self._void_if_late)
                await self._colony.decide(self._void_if_late, cause=self._state.seq)

    def is_judging(self) -> bool:
        return self._is_running() and not all(ant.arrived for ant in self._work.ants.values())

    def has_unposted_work(self) -> bool:
        return bool(self._waiting())

    async def decompose(self) -> None:
        await self._colony.decide(self._questions_due, cause=self._state.round_event)

    def wants_ant(self, task: Task) -> bool:
        return not self._state.turns_on(task.id)

    async def brief(self, task: Task, notes: list[Note]) -> Brief:
        ant, model = self._work.ants[task.ant_id or ""], self._state.model
        assert model, "the model is found before the first round"
        await self._colony.decide(lambda: harness.fetched(self._work, ant, model.window), cause=task.latest)
        return Brief("answer", turns.spec_for(self._work, ant, model, self._state.request.seed), "contestant")

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload]:
        if outcome.kind in ("model_down", "model_refused"):
            return self._void_events(QuizVoided(cause="provider_failure", detail=outcome.detail))
        if outcome.kind in ("answered", "unusable", "cut_off"):
            return turns.consequences(self._work, turn, replies.parse(outcome))
        return []  # the budget, the window or a crash: no reply came from the model

    def regret(self) -> float:
        """The share of questions that have no right answer."""
        progress = views.progress(self._work)
        return 1 - progress.correct / max(1, progress.questions)

    def success(self) -> Ending | None:
        void, label = self._work.void, "Assisted: " if self._work.settings.mode == "assisted" else ""
        if void and not (void.cause == "incomplete" and self._state.halt):  # a halt has a better reason
            return Ending(status="failed", summary=f"{label}The run is void. {void.detail}", code="VOID")
        if not self._work.is_done:
            return None
        progress = views.progress(self._work)
        return Ending(
            status="completed", summary=f"{label}{progress.correct} of {progress.questions} answers were right."
        )

    async def close(self, ending: Ending) -> None:
        if ending.status != "completed" and not self._work.voided:
            has_no_model = ending.status == "failed" and self._state.model is None
            void = QuizVoided(cause="provider_failure" if has_no_model else "incomplete", detail=ending.summary)
            await self._colony.record(self._work.void or void, cause=self._state.seq)

    def _is_running(self) -> bool:
        return not (self._state.halt or self._work.voided)

    def _waiting(self) -> list[Contestant]:
        """The ants that are ready for their next question."""
        now = time.time()
        free = (
            [ant for ant in self._work.ants.values() if not (ant.question or ant.is_done)] if self._is_running() else []
        )
        return [ant for ant in free if ant.arrived or self._work.began + ant.hand.delay <= now]

    def _questions_due(self) -> list[Payload]:
        ants = self._waiting()
        posted = [
            TaskPosted(task_id=f"task-{number}", title=f"Answer for {ant.host}", ant_id=ant.id)
            for number, ant in enumerate(ants, len(self._state.tasks) + 1)
        ]
        return [*posted, *harness.pooled(self._work, ants)]

    def _deadlines(self) -> dict[str, float]:
        """Time for which the kernel was down does not count towards a call's deadline."""
        seconds = self._work.settings.straggler_seconds
        return {turn_id: max(opened, self._resumed) + seconds for turn_id, opened in self._work.calls.items()}

    def _wake_times(self) -> list[float]:
        return [*(self._work.began + ant.hand.delay for ant in self._work.ants.values()), *self._deadlines().values()]

    def _void_if_late(self) -> list[Payload]:
        late = [self._state.turns[turn_id] for turn_id, due in self._deadlines().items() if due <= time.time()]
        if not late or self._work.voided:
            return []
        detail = f"{late[0].opened.ant_id} had no reply in {self._work.settings.straggler_seconds:g} s."
        return self._void_events(QuizVoided(cause="straggler", detail=detail))

    def _void_events(self, voided: QuizVoided) -> list[Payload]:
        """Closing a task cancels its call."""
        return [voided, *(TaskClosed(task_id=task.id, reason="dropped") for task in self._state.open_tasks)]
