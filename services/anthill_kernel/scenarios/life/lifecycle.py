"""Starts the one life colony that the lifecycle routes act on, and changes its population."""

import asyncio
import secrets
from collections.abc import Callable, Sequence

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.colonies import BudgetConstraints, ColonyRequest
from anthill.contracts.scenarios.life import Initialized, InitRequest, SpawnRequest
from anthill.events import Payload
from anthill.events.ants import AntBorn
from anthill.events.colony import ColonyCreated
from anthill.events.life import DnaRead
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.scenarios.life.dna import load_dna
from anthill_kernel.scenarios.life.population import Population, new_ant
from anthill_kernel.scenarios.life.proposals import known_ideas
from anthill_kernel.scenarios.life.state import Ant, LifeColony, LifeState

MAX_EARLIER_PROJECTS = 1000


class Lifecycle:
    def __init__(self, colonies: Colonies, settings: Settings) -> None:
        self._colonies = colonies
        self._settings = settings
        self._creating = asyncio.Lock()

    @property
    def colony(self) -> LifeColony | None:
        """The latest life colony, even if it has ended."""
        return self._colonies.latest.get("life")

    @property
    def work(self) -> LifeState:
        return self.colony.work if self.colony else LifeState()

    def ant(self, ant_id: str) -> Ant:
        return Population(self.work, self._settings).find(ant_id)

    async def init(self, request: InitRequest) -> Initialized:
        first_ants = self._first_ants(request.ants)
        async with self._creating:
            if self._running() is None:
                await self._create(request.max_total_tokens, first_ants)
                fresh = True
            else:  # an extinct colony is reseeded, which does not count as new if the caller gave a budget
                reseeded = await self.change(lambda _: [] if self.work.living else first_ants)
                fresh = bool(reseeded) and request.max_total_tokens is None
            assert self.colony
            return Initialized(
                status="initialized" if fresh else "already_initialized",
                experiment=self.colony.state.id,
                cell_id=(self.work.living or list(self.work.ants.values()))[0].id,
                alive_cells=len(self.work.living),
            )

    async def start(self, request: InitRequest) -> LifeColony:
        """Unlike `init`, it never returns a colony that has other ants or another budget than were asked for."""
        first_ants = self._first_ants(request.ants)
        async with self._creating:
            if running := self._running():
                cause = f"One life colony runs at a time. Stop {running.state.id} first."
                raise AnthillError(cause, "INVALID_TRANSITION", 409)
            await self._create(request.max_total_tokens, first_ants)
            assert self.colony
            return self.colony

    async def spawn(self, request: SpawnRequest) -> Ant:
        """With no colony running, this starts one, as /init does."""
        async with self._creating:
            running = self._running()
            if request.experiment_id and (running is None or running.state.id != request.experiment_id):
                raise AnthillError(f"Colony {request.experiment_id} is not running.", "INVALID_TRANSITION", 409)
            if running:
                return await self.give_birth(lambda population: population.spawn(request.traits, request.parent_id))
            if request.parent_id:
                self.ant(request.parent_id)
            born = new_ant(request.traits)
            await self._create(None, [born])
            return self.ant(born.ant_id)

    async def give_birth(self, rule: Callable[[Population], Sequence[Payload]]) -> Ant:
        return next(self.ant(born.ant_id) for born in await self.change(rule) if isinstance(born, AntBorn))

    async def change(self, rule: Callable[[Population], Sequence[Payload]]) -> Sequence[Payload]:
        """Record what `rule` gives, and return it."""
        colony, events = self.colony, list[Payload]()
        population = Population(self.work, self._settings)

        def decision() -> list[Payload]:
            events.extend(rule(population))
            if events and (colony is None or colony.state.ending):
                raise AnthillError("No life colony is running. Start one with POST /init.", "INVALID_TRANSITION", 409)
            return events

        if colony:
            await colony.decide(decision, cause=None)
        else:
            decision()
        return events

    def _first_ants(self, ants: int) -> list[AntBorn]:
        if ants > (cap := self._settings.max_population):
            raise AnthillError(f"{ants} ants are over the cap of {cap}. Raise MAX_POPULATION.")
        return [new_ant() for _ in range(ants)]

    def _running(self) -> LifeColony | None:
        if self.colony and self.colony.state.halt and not self.colony.state.ending:
            raise AnthillError(f"Colony {self.colony.state.id} is ending. Try again.", "INVALID_TRANSITION", 409)
        return self.colony if self.colony and not self.colony.state.ending else None

    async def _create(self, tokens: int | None, first_ants: list[AntBorn]) -> None:
        dna = await asyncio.to_thread(load_dna, self._settings.dna_path)
        budget = BudgetConstraints(max_total_tokens=tokens or self._settings.life_max_tokens)
        request = ColonyRequest(task="Live by the DNA", max_rounds=None, budget_constraints=budget)
        created = ColonyCreated(request=request, ants=[], scenario="life", patient=True)
        colony = await self._colonies.create_log(f"life-{secrets.token_hex(4)}", created)
        read = DnaRead(
            dna=await colony.keep(dna),
            skills=[skill.name for skill in dna.skills],
            warnings=dna.warnings,
            earlier=known_ideas(self.work)[-MAX_EARLIER_PROJECTS:],
        )
        await self._colonies.start(colony, read, *first_ants)
