"""The `reform` mechanism: retunes failing ants, and gives an ant a child per merge, in a free or a weak ant's place."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from random import Random
from typing import Any

from anthill.events import Payload
from anthill.events.ants import AntBorn, AntDied, AntRetuned
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Task

MISSES = 4
"""Failed attempts in a row, after which an ant is retuned. After as many again, it may be replaced."""
ROUNDS_ALONE = 4
_MUTATION = 0.2
_MIN_TEMPERAMENT, _MAX_TEMPERAMENT = 0.5, 1.5


class Reform(Mechanism):
    def __init__(self, colony: Colony[Any]) -> None:
        self._colony = colony
        self._state = colony.state
        self._ties = colony.folds.ties

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        temperature = round(brief.spec.temperature * self._ties.ant(ant_id).temperament, 2)
        return brief if brief.aside else replace(brief, spec=brief.spec.model_copy(update={"temperature": temperature}))

    async def reform(self) -> None:
        """Until some work has merged there is nothing to select for."""
        proven = [ant for ant in self._state.ants if self._ties.ant(ant).merges]
        proven.sort(key=lambda ant: (-self._ties.ant(ant).merges, self._ties.ant(ant).misses))
        for ant_id in self._state.idle_ants:
            ant, best = self._ties.ant(ant_id), next((other for other in proven if other != ant_id), None)
            if best and ant.misses >= MISSES and not ant.repaired:
                retuned = AntRetuned(ant_id=ant_id, traits=self._mutated(best, ant_id), after=best)
                await self._colony.record(retuned, cause=ant.latest)
        for ant_id in proven:
            ant = self._ties.ant(ant_id)
            if ant.children < ant.merges:
                if self._is_full() and not any(map(self._reason_to_replace, self._state.idle_ants)):
                    return
                merge = min(ant.unrewarded, default=ant.latest)
                await self._colony.decide(lambda: list(self._replicate(ant_id)), cause=merge)  # noqa: B023

    def _replicate(self, parent: str) -> Iterator[Payload]:
        if self._is_full():
            useless = (
                (ant, reason)
                for ant in self._state.idle_ants
                if ant != parent and (reason := self._reason_to_replace(ant))
            )
            if (found := next(useless, None)) is None:
                return
            yield AntDied(ant_id=found[0], reason=found[1], killed=True)
        known = {*self._state.ants, *self._ties.ants}
        child = next(name for number in count(self._state.founders + 1) if (name := f"ant-{number}") not in known)
        yield AntBorn(ant_id=child, traits=self._mutated(parent, child), parent_id=parent, replicated=True)

    def _is_full(self) -> bool:
        return len(self._state.ants) >= (self._state.request.max_agents or self._state.founders)

    def _reason_to_replace(self, ant_id: str) -> str | None:
        ant = self._ties.ant(ant_id)
        if ant.repaired and ant.misses >= MISSES:
            return f"{ant.misses} more attempts failed after it was retuned"
        if not ant.merges and ant.rounds_alone >= ROUNDS_ALONE:
            return f"no edge has touched its work in {ant.rounds_alone} rounds"
        return None

    def _mutated(self, model: str, ant_id: str) -> dict[str, float | bool | str]:
        seed = self._state.request.seed
        rng = Random(f"{self._state.id if seed is None else seed} {ant_id} {self._ties.ant(ant_id).merges}")
        temperament = self._ties.ant(model).temperament + rng.uniform(-_MUTATION, _MUTATION)
        return {"temperament": round(min(_MAX_TEMPERAMENT, max(_MIN_TEMPERAMENT, temperament)), 2)}
