"""Runs an ant's project: builds it in a `build` colony of its own, serves it, and updates the ant's health."""

import asyncio
from contextlib import suppress

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import FINISHED_STATUSES, SUCCESS_STATUSES, BudgetConstraints, ColonyRequest
from anthill.contracts.turn.grants import Budget
from anthill.events import Payload
from anthill.events.colony import ColonyCreated
from anthill.events.life import ProjectEnded, ProjectRetired
from anthill.events.steering import ColonyExtended
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.scenarios.life.hosting import Hosting
from anthill_kernel.scenarios.life.population import Population
from anthill_kernel.scenarios.life.state import LifeColony, Project

_RESULTS = {
    "served": (25, "You built {} and serve it."),
    "unserved": (25, "You built {}."),
    "failed": (-20, "You could not make {} work."),
}
"""For each result: the change in health, and what the ant remembers. A dropped or unproven project has neither."""
_MOST_BROKEN_BUILDS = 3
"""In a row. Broken builds cost no health, so nothing else would stop proposals from using up the budget."""


class Projects:
    def __init__(self, colony: LifeColony, colonies: Colonies, population: Population, hosting: Hosting) -> None:
        self._colony = colony
        self._colonies = colonies
        self._population = population
        self._hosting = hosting
        self._broken_builds = 0

    async def run(self, project: Project) -> None:
        """Builds and serves a project. After a crash it runs again, and picks up the steps that were done."""
        build = await self._begin(project)
        await self._colony.unless(lambda: project.status != "building", self._forward_budget(build))
        if project.status != "building":
            return await self._colonies.stop(build)
        ended = await self._outcome(project, build)
        if not await self._colony.decide(lambda: self._end(project, ended, build), cause=project.seq) and ended.url:
            await self._hosting.take_down(project.name)  # its ant was retired while it started
        return None

    async def drop_all(self) -> None:
        building = self._colony.work.building
        dropped = [
            ProjectEnded(name=project.name, status="dropped", detail="The colony ended.") for project in building
        ]
        state = self._colony.state
        await self._colony.record(*dropped, cause=state.halt_event if state.halt else state.seq)
        await self.clean_up()

    async def clean_up(self) -> None:
        """End the builds and services of dropped projects, which a crash or a stop may have left running."""
        running = []
        for project in [project for project in self._colony.work.projects.values() if project.status == "dropped"]:
            build = await self._colonies.find(project.begun.colony_id)
            if build and build.state.is_at_work:
                await self._colonies.stop(build)
                running.append(build)
            elif build and build.state.status in FINISHED_STATUSES:
                with suppress(AnthillError):  # with the guardians down, it stays up: no reason to keep the colony alive
                    await self._hosting.take_down(project.name)
        await asyncio.gather(*(build.ended() for build in running))

    async def _begin(self, project: Project) -> AnyColony:
        begun, state = project.begun, self._colony.state
        tokens = state.request.budget_constraints.max_total_tokens
        created = ColonyCreated(
            request=ColonyRequest(
                task=begun.goal,
                mode="quick",  # the colony's one budget is sized for many small projects
                max_rounds=begun.max_rounds,
                budget_constraints=BudgetConstraints(max_total_tokens=tokens),
            ),
            ants=[project.owner],
            parent=Budget(colony_id=state.id, max_total_tokens=tokens),
            patient=True,
            owner=state.owner,
        )
        build = await self._colonies.find(begun.colony_id) or await self._colonies.create_log(begun.colony_id, created)
        if build.state.status == "created":
            await self._colonies.start(build)
        return build

    async def _forward_budget(self, build: AnyColony) -> None:
        """Until the build ends, pass each increase in the colony's token budget on to it."""

        def raised() -> list[Payload]:
            state, tokens = build.state, self._colony.state.request.budget_constraints.max_total_tokens
            is_ending = state.ending or (state.halt and not state.is_out_of_budget)
            if is_ending or tokens == state.request.budget_constraints.max_total_tokens:
                return []
            return [ColonyExtended(max_rounds=state.request.max_rounds, max_total_tokens=tokens, max_usd_cents=None)]

        while not build.state.ending:
            await self._colony.unless(raised, build.ended())
            await build.decide(raised, cause=None)

    async def _outcome(self, project: Project, build: AnyColony) -> ProjectEnded:
        state = build.state
        assert state.ending
        ended = ProjectEnded(name=project.name, status="dropped", turns=state.turns_opened)
        self._broken_builds = self._broken_builds + 1 if state.status == "failed" else 0
        if self._broken_builds >= _MOST_BROKEN_BUILDS:
            raise AnthillError(f"No project can be built. {state.ending.summary}", state.ending.code or "INTERNAL")
        if state.status in FINISHED_STATUSES:
            doubt = {} if state.status in SUCCESS_STATUSES else {"detail": f"needs review: {state.ending.headline}"}
            return ended.model_copy(update=doubt | await self._serve(project, build))
        # A halt comes from outside: the budget, the model server or a user. Running out of attempts counts as failure.
        if state.halt or state.status == "failed":
            return ended.model_copy(update={"detail": state.ending.summary})
        detail = f"its tests did not pass in {state.turns_opened} attempts"
        return ended.model_copy(update={"status": "failed", "detail": detail})

    async def _serve(self, project: Project, build: AnyColony) -> dict[str, str]:
        workspace = self._colonies.workspace(build.state.id)
        try:
            listing = await workspace.listing(build.work.head)
            texts = await workspace.texts(list(listing.values()))
            files = {path: texts[blob] for path, blob in listing.items() if blob in texts}
            return {"status": "served", "url": await self._hosting.serve(project, files, self._retire)}
        except AnthillError as error:
            return {"status": "failed" if error.code == "SERVICE_FAILED" else "unserved", "detail": str(error)}

    async def _retire(self, name: str) -> None:
        if (project := self._colony.work.projects.get(name)) and project.status == "served":
            await self._colony.record(ProjectRetired(name=name), cause=project.seq)

    def _end(self, project: Project, ended: ProjectEnded, build: AnyColony) -> list[Payload]:
        if project.status != "building":
            return []
        is_unproven = build.state.status == "needs_review" and ended.status != "failed"
        if ended.status == "dropped" or is_unproven:
            return [ended]
        delta, lesson = _RESULTS[ended.status]
        ant = self._population.alive(project.owner)
        child = self._population.reward(ant) if delta > 0 and not self._colony.state.halt else []
        return [ended, *self._population.assess(ant.id, delta, lesson.format(project.name)), *child]
