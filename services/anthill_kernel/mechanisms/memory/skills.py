"""The `skills` mechanism: adds the skill nearest to a task to its prompt, and records whether it helped."""

import logging
from collections.abc import Iterable

from anthill.base.errors import AnthillError
from anthill.clients.memory import IndexClient
from anthill.contracts.attention.indexes import MAX_QUERIES, Query
from anthill.contracts.attention.memory import Skill
from anthill.contracts.turn.models import estimate_tokens
from anthill.events.board import TurnOpened
from anthill.events.colony import Ending
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Note
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.memory import distilling
from anthill_kernel.mechanisms.memory.history import PastAttempt, history_of
from anthill_kernel.mechanisms.memory.index_wait import IndexWait
from anthill_kernel.mechanisms.memory.skill_bank import bank_in
from anthill_kernel.state.core import Task

NAMESPACE = "skills"
_DISTILLED_FLOOR, _WRITTEN_FLOOR = 0.75, 0.5
"""A distilled trigger shares its form with every task's, which raises its cosines."""
_SAME_TRIGGER = 0.9
_LEAD_IN = "This helped with a similar task:\n"
_NOT_JUDGED = (
    None,
    "cancelled",
    "superseded",
    "conflict",
    "over_budget",
    "overflow",
    "model_down",
    "model_refused",
    "lost",
)

logger = logging.getLogger(__name__)


class Skills(Mechanism):
    def __init__(self, colony: AnyColony, services: Services, index: IndexClient, index_wait: IndexWait) -> None:
        self._colony = colony
        self._services = services
        self._index = index
        self._index_wait = index_wait
        self._bank = bank_in(services.redis)
        self._goal = colony.state.request.task
        self._owner = colony.state.owner

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        entries = await self._bank.entries()

        async def best() -> list[Note]:
            history = await history_of(self._colony, self._services)
            fresh = [skill_id for skill_id, entry in entries.items() if not entry.compared][: MAX_QUERIES - 1]
            to_task, *to_fresh = await self._index.compare(
                NAMESPACE,
                [entry.trigger for entry in entries.values()],
                distilling.trigger(self._goal, history.problem(task.id)),
                [Query(text=entries[skill_id].trigger, floor=_SAME_TRIGGER) for skill_id in fresh],
            )
            near = {
                skill_id: [other for other, entry in entries.items() if entry.trigger in cosines]
                for skill_id, cosines in zip(fresh, to_fresh, strict=True)
            }
            kept, spent = await self._bank.drop_duplicates(near) if near else entries, history.spent(task.id)
            margins = [(to_task.get(entry.trigger, 0) - _floor(entry.skill), entry.skill) for entry in kept.values()]
            notes = (
                Note(f"skill:{skill.skill_id}", _LEAD_IN + skill.content)
                for margin, skill in sorted(margins, key=lambda pair: -pair[0])
                if margin >= 0 and skill.is_for(self._owner)
            )
            model = self._colony.state.model
            room = model.window // 10 if model else 0
            return [note for note in notes if note.source not in spent and estimate_tokens(note.text) <= room][:1]

        has_any = any(entry.skill.is_for(self._owner) for entry in entries.values())
        return await self._index_wait.look_up(task, best) if has_any and task.tests else []

    async def conclude(self, ending: Ending) -> None:
        """Updates the bank before the colony ends, with no embedding model: the stack may stop right after."""
        if (fold := self._colony.folds.memory).reviewed:
            return
        try:
            history = await history_of(self._colony, self._services)
            attempts = list(history.attempts.values())
            new = distilling.distil(self._goal, attempts, await history.result()) if ending.status == "verified" else []
            fresh = [one for one in attempts if one.turn and _number(one.turn) > fold.turns_reviewed]
            review = await self._bank.review(self._colony.state.id, _uses_in(fresh), new, fold.reviews, self._owner)
        except AnthillError:
            logger.exception("Colony %s keeps its result, and leaves no skills", self._colony.state.id)
            return
        await self._colony.record(review, cause=self._colony.work.head_event)


def _number(turn: TurnOpened) -> int:
    return int(turn.turn_id.removeprefix("turn-"))


def _floor(skill: Skill) -> float:
    return _DISTILLED_FLOOR if skill.source_colony else _WRITTEN_FLOOR


def _uses_in(attempts: Iterable[PastAttempt]) -> dict[str, list[bool]]:
    """For each skill and each task on which it was tried, whether an attempt with it merged."""
    helped: dict[str, dict[str, bool]] = {}
    for attempt in attempts:
        for source in attempt.turn.sources if attempt.turn and attempt.outcome not in _NOT_JUDGED else ():
            if source.startswith("skill:"):
                tasks = helped.setdefault(source.removeprefix("skill:"), {})
                tasks[attempt.task_id] = tasks.get(attempt.task_id, False) or attempt.outcome == "merged"
    return {skill_id: list(tasks.values()) for skill_id, tasks in helped.items()}
