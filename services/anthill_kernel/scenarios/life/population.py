"""The rules for an ant's birth, health, repair and death. Each returns the events to record, or raises an error."""

import secrets
import time
from random import Random

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.scenarios.life import DEFAULT_TRAITS, MAX_TRAITS, Traits
from anthill.events import Payload, ants
from anthill.events.board import TaskClosed
from anthill.events.life import ProjectEnded
from anthill_kernel.scenarios.life import traits
from anthill_kernel.scenarios.life.state import Ant, LifeState

COOLDOWN_SECONDS = 30


def new_ant(given: Traits | None = None, parent_id: str | None = None) -> ants.AntBorn:
    return ants.AntBorn(ant_id=_new_id(), traits=_merged(dict(DEFAULT_TRAITS), given), parent_id=parent_id)


class Population:
    def __init__(self, work: LifeState, settings: Settings) -> None:
        self._work = work
        self._settings = settings

    def find(self, ant_id: str) -> Ant:
        if ant_id not in self._work.ants:
            raise AnthillError(f"There is no cell {ant_id}.", "CELL_NOT_FOUND", 404)
        return self._work.ants[ant_id]

    def alive(self, ant_id: str) -> Ant:
        if (ant := self.find(ant_id)).died is not None:
            raise AnthillError(f"{ant_id} is dead.", "CELL_DEAD", 400)
        return ant

    def spawn(self, given: Traits | None, parent_id: str | None) -> list[Payload]:
        if parent_id:
            self.find(parent_id)
        if full := self._why_no_birth(None):
            raise full
        return [new_ant(given, parent_id)]

    def replicate(self, parent_id: str, given: Traits | None = None) -> list[Payload]:
        parent = self.alive(parent_id)
        if refusal := self._why_no_birth(parent):
            raise refusal
        inherited = traits.mutated(_merged(parent.traits, given), self._settings.mutation_magnitude, Random())
        return [ants.AntBorn(ant_id=_new_id(), traits=inherited, parent_id=parent.id, replicated=True)]

    def reward(self, ant: Ant) -> list[Payload]:
        """A child, for an ant whose project has just passed its tests, if it has earned one and there is room."""
        record = ant.model_copy(update={"built": ant.built + 1})
        return self.replicate(ant.id) if traits.has_earned_a_child(record) and not self._why_no_birth(ant) else []

    def assess(self, ant_id: str, delta: int, lesson: str | None = None) -> list[Payload]:
        """Changes health. With a `lesson` the ant's work has just ended; without one, a death must interrupt it."""
        ant = self.alive(ant_id)
        assessed = ants.AntAssessed(ant_id=ant_id, delta=delta, lesson=lesson)
        if ant.health + delta > 0:
            return [assessed]
        died = ants.AntDied(ant_id=ant_id, reason="its health ran out", killed=False)
        return [assessed, *([] if lesson else _interrupt(ant, "its ant died")), died]

    def repair(self, ant_id: str, reason: str, health: int) -> list[Payload]:
        ant = self.alive(ant_id)
        if ant.repairs >= (allowed := traits.repairs(ant, self._settings.cell_max_total_repairs)):
            raise AnthillError(f"{ant_id} has had all {allowed} of its repairs.", "REPAIRS_EXHAUSTED", 409)
        repaired = ants.AntRepaired(ant_id=ant_id, health=max(ant.health, health), reason=reason)
        return [*_interrupt(ant, "its ant was repaired"), repaired]

    def kill(self, ant_id: str, reason: str) -> list[Payload]:
        if (ant := self.find(ant_id)).died is not None:
            return []
        return [*_interrupt(ant, "its ant was retired"), ants.AntDied(ant_id=ant_id, reason=reason, killed=True)]

    def clear(self, ant_id: str) -> list[Payload]:
        if self.find(ant_id).died is None:
            raise AnthillError(f"{ant_id} is alive. Kill it first.", "CELL_ALIVE", 400)
        return [ants.AntCleared(ant_id=ant_id)]

    def stop(self, ant_id: str) -> list[Payload]:
        ant = self.alive(ant_id)
        return [] if ant.stopped else [*_interrupt(ant, "its ant was stopped"), ants.AntStopped(ant_id=ant_id)]

    def start(self, ant_id: str, given: Traits | None) -> list[Payload]:
        ant = self.alive(ant_id)
        return [ants.AntStarted(ant_id=ant_id, traits=_merged(ant.traits, given))] if ant.stopped else []

    def _why_no_birth(self, parent: Ant | None) -> AnthillError | None:
        if len(self._work.living) >= (cap := self._settings.max_population):
            return AnthillError(f"The colony has its {cap} ants. Raise MAX_POPULATION.", "POPULATION_FULL", 429)
        if parent and time.time() < parent.replicated + COOLDOWN_SECONDS:
            return AnthillError(f"{parent.id} replicated less than {COOLDOWN_SECONDS} s ago.", "COOLDOWN", 429)
        return None


def _interrupt(ant: Ant, why: str) -> list[Payload]:
    """Closing its task cancels its turn, and ending its project stops that build."""
    if ant.task_id:
        return [TaskClosed(task_id=ant.task_id, reason="dropped")]
    return [ProjectEnded(name=ant.project, status="dropped", detail=why)] if ant.project else []


def _merged(own: Traits, given: Traits | None) -> Traits:
    if len(merged := own | (given or {})) > MAX_TRAITS:
        raise AnthillError(f"traits: an ant may have {MAX_TRAITS}, its own included.")
    return merged


def _new_id() -> str:
    return f"cell-{secrets.token_hex(4)}"
