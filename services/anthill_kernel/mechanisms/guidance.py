"""Appends the operator's hints to every prompt, whoever built it, and gives new ones to agents between steps."""

from dataclasses import replace

from anthill.contracts.turn.models import Message
from anthill.contracts.turn.turns import TurnSpec
from anthill.events.steering import GuidanceGiven
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompt_fit import with_messages
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.state.core import ColonyState, Task, Turn

MAX_SHOWN = 5


class Guidance(Mechanism):
    def __init__(self, state: ColonyState) -> None:
        self._state = state

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        """The newest hints get room first. A hint is shown whole, or is listed as left out."""
        if not (hints := [hint for hint in self._state.steering.guidance if self._is_for(hint, task)]):
            return brief
        spec, shown = brief.spec, list[GuidanceGiven]()
        for hint in reversed(hints):
            if len(shown) < MAX_SHOWN and (guided := _guided(brief.spec, [hint, *shown])):
                spec, shown = guided, [hint, *shown]
        return replace(
            brief,
            spec=spec,
            sources=(*brief.sources, *map(_source, shown)),
            left_out=(*brief.left_out, *(_source(hint) for hint in hints if hint not in shown)),
        )

    def interject(self, turn: Turn) -> list[Note]:
        task = self._state.tasks[turn.opened.task_id]
        known = {*turn.read, *turn.opened.left_out}
        hints = [hint for hint in self._state.steering.guidance if _source(hint) not in known]
        return [
            Note(_source(hint), f"Guidance from the user: {hint.text}") for hint in hints if self._is_for(hint, task)
        ]

    def _is_for(self, hint: GuidanceGiven, task: Task) -> bool:
        """A task that is partly fixed, or split, passes its tests on to new tasks. Its hints go with them."""
        if hint.task_id is None or hint.task_id == task.id:
            return True
        return not set(self._state.tasks[hint.task_id].tests).isdisjoint(task.tests)


def _guided(spec: TurnSpec, hints: list[GuidanceGiven]) -> TurnSpec | None:
    """None if the reply would have to give up more than half of its room."""
    *earlier, last = spec.messages
    said = "".join(f"\n- {hint.text}" for hint in hints)
    messages = [*earlier, Message(role=last.role, content=f"{last.content}\n\nFollow this guidance:{said}")]
    return with_messages(spec, messages)


def _source(hint: GuidanceGiven) -> str:
    return f"guidance:{hint.guidance_id}"
