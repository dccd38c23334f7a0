"""Updates the weights between ants from the work that they used, and forms factions and institutions from that."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from anthill.contracts.attention.routing import NEUTRAL
from anthill.events import Payload
from anthill.events.society import FactionsChanged, InstitutionDissolved, InstitutionFounded, WeightsUpdated
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.state.colony import Colony

STRONG = 0.6
_LEARNING_RATE = 0.3
_DECAY = 0.95
_NEGLIGIBLE = 0.01
_JOINT_MERGES = 2
_IDLE_ROUNDS = 3

Weights = Mapping[str, Mapping[str, float]]
"""By the ant whose work was read, then by its reader."""
_Changes = Iterator[tuple[Payload, int]]
"""Events, each with the `seq` of its cause."""


class Credit(Mechanism):
    def __init__(self, colony: Colony[Any]) -> None:
        self._colony = colony
        self._state = colony.state
        self._ties = colony.folds.ties

    async def confess(self) -> None:
        for step in (self._update_weights, self._update_factions, self._dissolve_institutions, self._form_institutions):
            for change, cause in list(step()):
                await self._colony.record(change, cause=cause)

    def _update_weights(self) -> _Changes:
        ties, number = self._ties, self._state.round
        wanted = self._state.has("weights") or self._state.has("factions")
        if wanted and (ties.weights or ties.credit) and ties.weighed_round < number:
            cause = ties.credit_event if ties.credit else ties.round_event
            yield WeightsUpdated(round=number, weights=reweighed(ties.weights, ties.credit)), cause

    def _update_factions(self) -> _Changes:
        factions = factions_of(self._ties.weights, self._state.ants)
        if self._state.has("factions") and factions != self._ties.factions:
            are_alive = all(ant in self._state.ants for members in self._ties.factions for ant in members)
            yield FactionsChanged(factions=factions), self._ties.weights_event if are_alive else self._ties.death_event

    def _dissolve_institutions(self) -> _Changes:
        for name, members in self._ties.institutions.items():
            alive = [self._ties.ant(member) for member in members if member in self._state.ants]
            if len(alive) < 2:
                reason = "fewer than two of its members are left"
                yield InstitutionDissolved(institution_id=name, reason=reason), self._ties.death_event
            elif self._state.round - max(ant.last_merge for ant in alive) >= _IDLE_ROUNDS:
                reason = f"it merged nothing in {_IDLE_ROUNDS} rounds"
                yield InstitutionDissolved(institution_id=name, reason=reason), self._ties.round_event

    def _form_institutions(self) -> _Changes:
        if not self._state.has("institutions"):
            return
        free = set(self._state.ants).difference(*self._ties.institutions.values())
        counts = Counter(joint.pair for joint in self._ties.joint_merges)
        pairs = (pair for pair, count in counts.items() if count >= _JOINT_MERGES and free.issuperset(pair))
        for number, members in enumerate(groups(pairs), self._ties.institutions_founded + 1):
            merge = max(joint.event for joint in self._ties.joint_merges if set(joint.pair) <= set(members))
            yield InstitutionFounded(institution_id=f"institution:{number}", members=members), merge


def reweighed(weights: Weights, credit: Weights) -> dict[str, dict[str, float]]:
    """A weight moves towards the round's credit, and with none it fades towards neutral."""
    result: dict[str, dict[str, float]] = {}
    for source in sorted(weights.keys() | credit.keys()):
        old, earned = weights.get(source, {}), credit.get(source, {})
        for target in sorted(old.keys() | earned.keys()):
            weight = old.get(target, NEUTRAL)
            if target in earned:
                weight += _LEARNING_RATE * (earned[target] - weight)
            else:
                weight = NEUTRAL + _DECAY * (weight - NEUTRAL)
            if abs(weight - NEUTRAL) >= _NEGLIGIBLE:
                result.setdefault(source, {})[target] = round(weight, 4)
    return result


def factions_of(weights: Weights, ants: Collection[str]) -> list[list[str]]:
    alive = set(ants)
    strong = {(source, target) for source, row in weights.items() for target in row if row[target] >= STRONG}
    return groups(pair for pair in strong if pair[::-1] in strong and alive.issuperset(pair))


def groups(pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The connected components of the graph that has these pairs as edges."""
    found: list[set[str]] = []
    for pair in pairs:
        joined = set(pair).union(*(group for group in found if group.intersection(pair)))
        found = [*(group for group in found if not group & joined), joined]
    return sorted(map(sorted, found))
