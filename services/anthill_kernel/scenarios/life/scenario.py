"""The `life` scenario's entry points. A task is one ant's next proposal, which is due once the ant has rested."""

import asyncio
import time
from random import Random

import httpx2 as httpx

from anthill.base.settings import Settings
from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TaskClosed, TaskPosted, TurnOpened
from anthill.events.colony import Ending
from anthill.events.life import SkillChosen
from anthill_kernel.engine.clock import keep_time
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.scenarios.life import proposals, traits
from anthill_kernel.scenarios.life.dna import Dna
from anthill_kernel.scenarios.life.hosting import Hosting
from anthill_kernel.scenarios.life.population import Population
from anthill_kernel.scenarios.life.projects import Projects
from anthill_kernel.scenarios.life.state import Ant, LifeColony
from anthill_kernel.state.core import Task


class Life:
    profiler = None
    _dna: Dna

    def __init__(self, http: httpx.AsyncClient, settings: Settings, colony: LifeColony, colonies: Colonies) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._rest = settings.cell_loop_interval
        self._population = Population(colony.work, settings)
        self._projects = Projects(colony, colonies, self._population, Hosting(http, settings, colony.state.id))

    async def prepare(self) -> None:
        self._dna = await self._colony.fetch(self._work.dna, Dna)
        await self._projects.clean_up()

    async def judge(self) -> None:
        followed: set[str] = set()
        async with asyncio.TaskGroup() as group:
            group.create_task(keep_time(self._colony, self._ends_of_rest))
            while True:
                for project in self._work.building:
                    if project.name not in followed:
                        followed.add(project.name)
                        group.create_task(self._projects.run(project))
                await self._colony.reached(self._state.seq + 1)

    def is_judging(self) -> bool:
        """More work is always coming, even to an extinct colony, which the monitor reseeds.

        A step does not wait for that work, as that could take for ever.
        """
        if self._state.halt:
            return bool(self._work.building) and not self._state.stopping
        return not self._state.steering.paused

    def has_unposted_work(self) -> bool:
        return bool(self._rested()) or self._state.steering.paused  # or a step that finds all ants busy would stall it

    async def decompose(self) -> None:
        await self._colony.decide(self._proposals_due, cause=self._state.round_event)

    def wants_ant(self, task: Task) -> bool:
        return not self._state.turns_on(task.id)

    async def brief(self, task: Task, notes: list[Note]) -> Brief:
        ant = self._work.ants[task.ant_id or ""]
        return Brief("propose", proposals.brief(self._colony, self._dna, ant, task), "founder")

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload]:
        ant = self._work.ants[turn.ant_id]
        closed = TaskClosed(task_id=turn.task_id, reason="solved" if outcome.kind == "answered" else "dropped")
        return [closed, *proposals.handle_outcome(self._colony, self._dna, self._population, ant, outcome)]

    def regret(self) -> float:
        """The share of finished projects that failed."""
        ends = [project.status for project in self._work.projects.values()]
        finished = len(ends) - ends.count("building") - ends.count("dropped")
        return ends.count("failed") / finished if finished else 1

    def success(self) -> None:
        """It has no goal to reach."""

    async def close(self, ending: Ending) -> None:
        await self._projects.drop_all()

    def _resting(self) -> list[Ant]:
        return [ant for ant in self._work.living if not (ant.task_id or ant.project or ant.stopped)]

    def _ends_of_rest(self) -> list[float]:
        return [ant.resting_since + self._rest for ant in self._resting()]

    def _rested(self) -> list[Ant]:
        return [ant for ant in self._resting() if ant.resting_since + self._rest <= time.time()]

    def _proposals_due(self) -> list[Payload]:
        events: list[Payload] = []
        skills = [skill.name for skill in self._dna.skills]
        for number, ant in enumerate([] if self._state.halt else self._rested(), len(self._state.tasks) + 1):
            events.append(TaskPosted(task_id=f"task-{number}", title="Propose a project", ant_id=ant.id))
            if skills:
                events.append(SkillChosen(ant_id=ant.id, skill=traits.next_skill(ant, skills, Random())))
        return events
