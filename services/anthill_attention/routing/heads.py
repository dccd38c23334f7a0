"""Attention heads, which score how well each node meets another's needs. Matrices are indexed [target, source]."""

from itertools import zip_longest
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from anthill.contracts.attention.routing import NEUTRAL, Node
from anthill_attention.embedder import Matrix

Indexes = NDArray[np.intp]

_ONE_KEY = np.float32(0.75)
"""The score of the first shared key. It is high, since a task that calls eight functions needs each one's author."""


class Head(Protocol):
    def matches(self, targets: Indexes, sources: Indexes) -> Matrix:
        """For each pair, from 0 to 1."""

    def reason(self, target: int, source: int, match: float) -> str: ...


class Meaning:
    def __init__(self, needs: Matrix, offers: Matrix) -> None:
        self.cosines: Matrix = needs @ offers.T
        self.cosines.clip(0, 1, out=self.cosines)

    def matches(self, targets: Indexes, sources: Indexes) -> Matrix:
        return self.cosines[targets, sources]

    def reason(self, target: int, source: int, match: float) -> str:
        return f"meaning {match:.2f}"


class Overlap:
    """0 with no key in common, else from 0.75 to 1 by the share of the target's wants that the source has."""

    def __init__(self, name: str, nodes: list[Node]) -> None:
        self._name = name
        self._wanted = [set(node.wants.get(name, ())) for node in nodes]
        self._held = [node.has.get(name, ()) for node in nodes]
        self._per_key = (1 - _ONE_KEY) / np.array([len(keys) or 1 for keys in self._wanted], np.float32)
        shared = set[str]().union(*self._wanted) & set[str]().union(*self._held)
        rows = {key: row for row, key in enumerate(shared, 1)}  # row 0 is held by nobody
        holders = np.zeros((len(rows) + 1, len(nodes)), np.uint8)
        holders.put([rows[key] * len(nodes) + n for n, keys in enumerate(self._held) for key in keys if key in rows], 1)
        self._counts = np.zeros((len(nodes), len(nodes)), np.uint8)
        for one_key_each in zip_longest(*([rows.get(key, 0) for key in keys] for keys in self._wanted), fillvalue=0):
            self._counts += holders[list(one_key_each)]

    def pairs(self) -> tuple[Indexes, Indexes]:
        """The targets and sources that match at all, which are usually few."""
        return np.divmod(np.flatnonzero(self._counts > 0), len(self._counts))

    def matches(self, targets: Indexes, sources: Indexes) -> Matrix:
        counts = self._counts[targets, sources]
        matches: Matrix = (counts * self._per_key[targets] + _ONE_KEY) * (counts > 0)
        return matches

    def reason(self, target: int, source: int, match: float) -> str:
        keys = sorted(self._wanted[target].intersection(self._held[source]))
        return f"{self._name} {', '.join(keys[:3])}" + (f" and {len(keys) - 3} more" if len(keys) > 3 else "")


class Learned:
    """What a pair's score is multiplied by, from 0.5 to 1.5. One ant may stand behind many nodes."""

    def __init__(self, nodes: list[Node], weights: dict[str, dict[str, float]]) -> None:
        """`weights` is by target ant, and then by source ant."""
        ants = {ant: row for row, ant in enumerate(dict.fromkeys(node.ant for node in nodes))}
        self._ants = np.array([ants[node.ant] for node in nodes])
        known = {
            row * len(ants) + ants[source_ant]: 1 + weight - NEUTRAL
            for target_ant, row in ants.items()
            for source_ant, weight in weights.get(target_ant or "", {}).items()
            if source_ant in ants
        }
        self._factors = np.ones((len(ants), len(ants)), np.float32)
        self._factors.put(list(known), list(known.values()))

    def apply(self, scores: Matrix) -> None:
        is_one_each = len(self._factors) == len(scores)
        scores *= self._factors if is_one_each else self._factors[self._ants].take(self._ants, axis=1)

    def factors(self, targets: Indexes, sources: Indexes) -> Matrix:
        factors: Matrix = self._factors[self._ants[targets], self._ants[sources]]
        return factors
