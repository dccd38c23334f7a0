"""Records the steps that a turn's cell reports, and answers each with any guidance, or with a pause."""

import asyncio
from typing import Any

from anthill.base.text import clipped
from anthill.contracts.turn.models import Message
from anthill.contracts.turn.turns import Directions, Report, Step, TurnSpec
from anthill.events import Payload
from anthill.events.board import DependenciesInstalled, TurnStepped
from anthill_kernel.engine.hooks import Hooks
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Turn

_DETAIL_CHARACTERS = 500


class StepRecorder:
    def __init__(self, colony: Colony[Any], hooks: Hooks, turn: Turn, spec: TurnSpec) -> None:
        self._colony = colony
        self._hooks = hooks
        self._turn = turn
        self._earlier = spec.earlier_steps

    @property
    def bodies(self) -> list[str]:
        """Those of the whole conversation."""
        return [*self._earlier, *self._turn.steps]

    async def on_report(self, report: Report) -> Directions:
        """If the log has a step in the reported one's place already, the cell is given that one."""
        index, known = report.index, list[Step]()
        if report.step and index == len(self.bodies):
            await self._record(report.step, report.step.number, [])
            index, known = index + 1, [report.step]
        steps = await asyncio.gather(*(self._colony.fetch(body, Step) for body in self.bodies[index:]))
        known += steps
        # A quick turn is over in moments, and after a submit only the gate's answer may follow.
        if not (self._turn.opened.conversation and known and known[-1].submitted is None):
            return Directions(index=index, steps=steps)
        if notes := self._hooks.interject(self._turn):
            said = Step(
                messages=[Message(role="user", content=note.text) for note in notes],
                commit=known[-1].commit,
                lines=[clipped(note.text, Step.LINE_CHARACTERS) for note in notes],
            )
            await self._record(said, max(step.number for step in known), [note.source for note in notes])
            steps.append(said)
        return Directions(index=index, steps=steps, pause=self._colony.state.steering.holding)

    async def _record(self, step: Step, number: int, sources: list[str]) -> None:
        opened = self._turn.opened
        stepped = TurnStepped(
            turn_id=opened.turn_id,
            task_id=opened.task_id,
            ant_id=opened.ant_id,
            step=number,
            lines=step.lines,
            commit=step.commit,
            body=await self._colony.keep(step),
            sources=sources,
        )
        events: list[Payload] = [stepped]
        events += [
            DependenciesInstalled(
                **stepped.model_dump(include={"turn_id", "task_id", "ant_id"}),
                **one.model_dump(include={"installed", "failed", "written"}),
                detail=clipped(" ".join(one.problems), _DETAIL_CHARACTERS),
            )
            for one in step.installations
        ]
        turns = self._colony.state.turns
        await self._colony.decide(lambda: events if opened.turn_id in turns else [], cause=self._turn.seq)
