"""Ranks episodes by temporal-causal retrieval, in its additive form: minmax(episodic) + lambda x boost."""

import math
from collections.abc import Mapping, Sequence

from anthill.clients.memory import IndexClient
from anthill.contracts.attention.indexes import MAX_QUERIES, Query
from anthill.contracts.attention.memory import Episode, Recalled

MAX_EPISODES = 2000
"""Only this many of a colony's latest episodes are indexed and ranked."""
CAUSAL_WEIGHT = 2
THRESHOLD = 0.6
"""An episode is boosted for a cause only if their cosine is at least this."""
MAX_DEPTH = 8
_DECAY = 0.02
"""Recency decay, for each later episode."""
_IMPORTANCE = {"merged": 0.9, "regression": 0.8, "start": 0.6, "task": 0.6, "round": 0.6, "epoch": 0.6, "no_gain": 0.4}
_LEAST_IMPORTANCE = 0.2


def namespace_of(colony_id: str) -> str:
    return f"colony:{colony_id}"


def ancestors(episodes: Sequence[Episode], about: str) -> list[tuple[Episode, int]]:
    """An episode's causes with their depths, nearest first. The start causes everything, so it is left out."""
    by_id = {episode.episode_id: episode for episode in episodes if episode.kind != "start"}
    depths, frontier = {about: 0}, [about] if about in by_id else []
    for depth in range(1, MAX_DEPTH + 1):
        causes = dict.fromkeys(cause for known in frontier for cause in by_id[known].causes)
        frontier = [cause for cause in causes if cause in by_id and cause not in depths]
        depths |= dict.fromkeys(frontier, depth)
    return [(by_id[found], depth) for found, depth in depths.items() if depth][: MAX_QUERIES - 1]


def fuse(
    items: Sequence[tuple[str, float]],
    to_query: Mapping[str, float],
    to_causes: Sequence[tuple[int, Mapping[str, float]]],
) -> list[tuple[float, float]]:
    """The score and the boost of each text, which comes with its importance, oldest first.

    Cosines are by text: with the query, and with each cause, which comes with its depth.
    """
    episodic = [
        max(0, to_query.get(text, 0)) + math.exp(-_DECAY * (len(items) - place)) + importance
        for place, (text, importance) in enumerate(items, 1)
    ]
    low, high = min(episodic, default=0), max(episodic, default=0)
    deepest = max((depth for depth, _ in to_causes), default=1)
    fused = []
    for (text, _), own in zip(items, episodic, strict=True):
        near = ((cosines.get(text, 0), depth) for depth, cosines in to_causes)
        boost = max((cosine * depth / deepest for cosine, depth in near if cosine >= THRESHOLD), default=0)
        fused.append(((own - low) / (high - low or 1) + CAUSAL_WEIGHT * boost, boost))
    return fused


def rank(
    episodes: Sequence[Episode], to_query: Mapping[str, float], to_causes: Sequence[tuple[int, Mapping[str, float]]]
) -> list[Recalled]:
    """Best first. Cosines are by summary."""
    items = [(one.summary, _IMPORTANCE.get(one.outcome or one.kind, _LEAST_IMPORTANCE)) for one in episodes]
    ranked = [
        Recalled(episode=episode, score=score, similarity=to_query.get(episode.summary, 0), boost=boost)
        for episode, (score, boost) in zip(episodes, fuse(items, to_query, to_causes), strict=True)
    ]
    return sorted(ranked, key=lambda recalled: -recalled.score)


async def recall(
    index: IndexClient, colony_id: str, episodes: Sequence[Episode], query: str, about: str | None = None
) -> list[Recalled]:
    """All but the episode that the query is about, best first. None is cut before the boost."""
    episodes = episodes[-MAX_EPISODES:]
    causes = ancestors(episodes, about) if about else []
    to_query, *to_causes = await index.compare(
        namespace_of(colony_id),
        [episode.summary for episode in episodes],
        query,
        [Query(text=cause.summary, floor=THRESHOLD) for cause, _ in causes],
    )
    others = [episode for episode in episodes if episode.episode_id != about]
    return rank(others, to_query, [(depth, cosines) for (_, depth), cosines in zip(causes, to_causes, strict=True)])
