"""Scores every pair of nodes in one team, chooses the strongest links, and gives the reason for each."""

from typing import Any

import numpy as np

from anthill.contracts.attention.routing import CALLS, MEANING, Node
from anthill_attention.embedder import Matrix
from anthill_attention.routing.cycles import Link
from anthill_attention.routing.heads import Head, Indexes, Learned, Meaning, Overlap

_NEVER = -1.0
_ROUNDING = 1e-6


class Team:
    def __init__(
        self,
        nodes: list[Node],
        heads: dict[str, float],
        learned: dict[str, dict[str, float]],
        vectors: tuple[Matrix, Matrix] | None,
    ) -> None:
        self._ids = [node.id for node in nodes]
        self._weights = heads
        self._heads: dict[str, Head] = {}
        if vectors and MEANING in heads:
            meaning = self._heads[MEANING] = Meaning(*vectors)
            self._scores = meaning.cosines * np.float32(heads[MEANING])
        else:
            self._scores = np.zeros((len(nodes), len(nodes)), np.float32)
        calls: tuple[Indexes, Indexes] | None = None
        for name in (name for name in heads if name != MEANING):
            head = self._heads[name] = Overlap(name, nodes)
            pairs = head.pairs()
            calls = pairs if name == CALLS and heads[name] else calls
            # Each head closes its part of the gap to 1. So one alone keeps its own scale, and more never dilute it.
            before = self._scores[pairs]
            self._scores[pairs] = before + (1 - before) * heads[name] * head.matches(*pairs)
        self._learned = Learned(nodes, learned)
        self._learned.apply(self._scores)
        np.fill_diagonal(self._scores, _NEVER)
        names, institutions = np.unique([node.institution for node in nodes], return_inverse=True)
        if len(names) > 1:
            apart = institutions[:, None] != institutions
            if calls:
                apart[calls] = False
            self._scores[apart] = _NEVER

    def strongest(self, k_in: int, tau: float) -> dict[Link, float]:
        return _take_best(self._scores, k_in, max(tau - _ROUNDING, _ROUNDING))

    def broadcast(self, k_in: int) -> dict[Link, float]:
        return _take_best(np.where(np.tri(len(self._ids), k=-1, dtype=bool), self._scores, _NEVER), k_in, 0)

    def describe(self, chosen: dict[Link, float], is_broadcast: bool) -> list[dict[str, Any]]:
        """The fields of each `Edge`. A large team has thousands, so this goes head by head, not edge by edge."""
        links = list(chosen)
        sources, targets = np.array(links, np.intp).reshape(-1, 2).T
        matches = {name: head.matches(targets, sources).astype(float) for name, head in self._heads.items()}
        whole = sum((self._weights[name] * match for name, match in matches.items()), np.zeros(len(links)))
        shares: list[dict[str, float]] = [{} for _ in links]
        reasons = [["broadcast"] if is_broadcast else [] for _ in links]
        for name, match in matches.items():
            part, reason = self._weights[name] * match, self._heads[name].reason
            (where,) = np.nonzero(part > _ROUNDING)
            rounded = (part[where] / whole[where]).round(3).tolist()
            for index, value, share in zip(where.tolist(), match[where].tolist(), rounded, strict=True):
                source, target = links[index]
                shares[index][name] = share
                reasons[index].append(reason(target, source, value))
        for index, factor in enumerate(self._learned.factors(targets, sources).tolist()):
            if factor != 1:
                reasons[index].append(f"learned x{factor:.2f}")
        ids, scores = self._ids, np.round(list(chosen.values()), 4).tolist()
        return [
            {"source": ids[source], "target": ids[target], "score": score, "heads": heads, "reason": "; ".join(reason)}
            for (source, target), score, heads, reason in zip(links, scores, shares, reasons, strict=True)
        ]


def _take_best(scores: Matrix, k_in: int, floor: float) -> dict[Link, float]:
    """Each target's best sources, strongest first. What it takes is struck out of `scores`."""
    targets = np.arange(len(scores))
    found: list[tuple[float, int, int]] = []
    for _ in range(k_in):
        sources = scores.argmax(axis=1)
        (linked_targets,) = np.nonzero(scores[targets, sources] >= floor)
        linked_sources = sources[linked_targets]
        found += zip(
            (-scores[linked_targets, linked_sources]).tolist(),
            linked_sources.tolist(),
            linked_targets.tolist(),
            strict=True,
        )
        scores[linked_targets, linked_sources] = _NEVER
    return {(source, target): -negated for negated, source, target in sorted(found)}
