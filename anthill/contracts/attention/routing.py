"""Requests and responses of the attention service's routing. See docs/society.md."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from anthill.base.wire import Wire

MEANING = "meaning"
"""The head that compares embeddings. Every other head compares keys."""
CALLS = "calls"
HEADS = {MEANING: 1.0, CALLS: 1.0, "file": 0.25, "faction": 0.2}
NEUTRAL = 0.5
"""The learned weight that changes nothing."""

MAX_NODES = 4096
MAX_TEXT = 8000
MAX_KEYS = 255
MAX_ALL_KEYS = 65_536

Season = Literal["sharp", "diffuse"]
EmbeddingStatus = Literal["off", "idle", "loading", "ready", "unavailable"]
Name = Annotated[str, StringConstraints(min_length=1, max_length=1000)]
Share = Annotated[float, Field(ge=0, le=1)]
Keys = dict[Name, Annotated[list[Name], Field(max_length=MAX_KEYS)]]


class Node(Wire):
    id: Name
    need: str = Field(max_length=MAX_TEXT)
    """What it is looking for, in words."""
    offer: str = Field(max_length=MAX_TEXT)
    """What it can give, in words."""
    team: str = Field("", max_length=1000)
    """No edge joins two teams."""
    institution: str = Field("", max_length=1000)
    """Within a team, only a match in the `calls` head joins two institutions, or one with the nodes that have none."""
    ant: Name | None = None
    """The ant whose learned weights apply to this node."""
    wants: Keys = Field(default_factory=dict, max_length=8)
    """For each head, the keys that it looks for in others."""
    has: Keys = Field(default_factory=dict, max_length=8)
    """For each head, the keys that others may find in it."""


class RoutingRequest(Wire):
    nodes: list[Node] = Field(max_length=MAX_NODES)
    """Ties go to the earlier node."""
    tau: Share = 0.35
    """The score that an edge needs."""
    k_in: int = Field(3, ge=1, le=16)
    """The most edges into one node."""
    season: Season | None = None
    """Sharp raises `tau` by a fifth, and diffuse lowers it by a fifth."""
    heads: dict[Name, Share] = Field(HEADS, max_length=8)
    """What a perfect match in each head scores by itself. A head that is not named is off."""
    weights: list[tuple[Name, Name, Share]] = Field([], max_length=65_536)
    """Learned, as (source ant, target ant, weight). A pair that is not named has 0.5, which is neutral."""
    broadcast: bool = True
    """Whether, in a team with no edge, each node gets edges from `k_in` of the nodes before it."""

    @model_validator(mode="after")
    def _is_routable(self) -> Self:
        if repeated := [name for name, count in Counter(node.id for node in self.nodes).items() if count > 1]:
            raise ValueError(f"two nodes have the id {repeated[0]!r}")
        if sum(len(keys) for node in self.nodes for keys in (*node.wants.values(), *node.has.values())) > MAX_ALL_KEYS:
            raise ValueError(f"the nodes have more than {MAX_ALL_KEYS} keys between them")
        return self


class Edge(Wire):
    """Information flows from the source to the target."""

    source: str
    target: str
    score: float
    heads: dict[str, float]
    """Each matching head's share of the score. They add up to 1."""
    reason: str


class Routing(Wire):
    edges: list[Edge]
    """They form no cycle. Within a team, the strongest come first."""
    order: list[str]
    """Every node, in topological order: each comes after all of its sources."""
    dropped: list[Edge]
    """Chosen, and then cut as the weakest edge of a cycle."""
    broadcast: bool
    """Whether some team fell back on a broadcast."""
    embedded: bool
    """Whether the `meaning` head took part."""


class Embeddings(Wire):
    status: EmbeddingStatus
    """`idle` until embeddings are first needed."""
    model: str | None
    detail: str
