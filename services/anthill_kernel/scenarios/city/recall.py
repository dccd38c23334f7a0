"""Picks the memories to put in a prompt. Similarity is by shared words, which is deterministic and needs no model."""

import math
import re
from collections.abc import Sequence

from anthill_kernel.mechanisms.memory.ranking import fuse
from anthill_kernel.scenarios.city.state import CityState, Memory, MemoryKind

_IMPORTANCE: dict[MemoryKind, float] = {"said": 0.2, "heard": 0.5, "reflection": 0.6, "crisis": 0.6, "policy": 0.6}
_WORD = re.compile(r"\w{4,}")


def recall(city: CityState, memories: Sequence[Memory], query: str, most: int) -> list[Memory]:
    """The `most` best memories, oldest first. The memory of a verdict in force gets the causal boost."""
    in_force = {city.debates[order.council_id].enacted_seq for order in city.town.orders}
    causes = {memory.text: 1.0 for memory in memories if memory.seq in in_force}
    asked = _words(query)
    similarity = {memory.text: _cosine(asked, _words(memory.text)) for memory in memories}
    scores = fuse([(memory.text, _IMPORTANCE[memory.kind]) for memory in memories], similarity, [(1, causes)])
    best = sorted(range(len(memories)), key=lambda place: -scores[place][0])[:most]
    return [memories[place] for place in sorted(best)]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _cosine(one: set[str], other: set[str]) -> float:
    return len(one & other) / (math.sqrt(len(one) * len(other)) or 1)
