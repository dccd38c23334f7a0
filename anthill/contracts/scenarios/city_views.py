"""Responses of the kernel's city routes. See docs/city.md."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import Status
from anthill.contracts.kernel.society import Role
from anthill.contracts.scenarios.worlds import CrisisPreset, World

FEAR_HISTORY = 192
"""The ticks for which a citizen's own fear is given: two days."""


class CrisisPresetView(CrisisPreset):
    key: str


class CrisisView(Wire):
    crisis_id: str
    key: str | None
    """Its preset. Null for free text."""
    name: str
    description: str
    origin: Literal["injected", "emergent", "compound"]
    severity: float
    """As it began, from 0 to 1."""
    severity_now: float
    """0 once it is over."""
    closes: list[str]
    institutions: list[str]
    seq: int
    tick: int
    resolved_tick: int | None
    """Null while it is active."""
    resolved_by: Literal["user", "time"] | None


class CrisesResolved(Wire):
    resolved: list[CrisisView]


class PolicyInForce(Wire):
    council_id: str
    policy: str
    until: int
    """The last tick on which it acts."""


class CityView(Wire):
    colony_id: str
    status: Status
    name: str
    seed: int
    tick: int
    ticks: int
    """It ends after this many."""
    day: int
    """Counts from 1."""
    hour: float
    tick_seconds: float
    lockstep: bool
    population: int
    mean_fear: float
    tension: float
    """From 0 to 1. At 1 a crisis emerges."""
    treasury: int
    closed: list[str]
    crises: list[CrisisView]
    """The active crises."""
    policies: list[PolicyInForce]
    factions: list[list[str]]


class CitizenSummary(Wire):
    citizen_id: str
    name: str
    occupation: str
    place: str
    """Where it is now."""
    fear: float
    faction: int | None
    """An index into the city's `factions`."""


class CitizenMemory(Wire):
    seq: int
    tick: int
    kind: Literal["said", "heard", "reflection", "crisis", "policy"]
    text: str


class Relationship(Wire):
    citizen_id: str
    name: str
    affinity: float
    """The liking for that citizen, from -1 to 1."""
    returned: float
    """That citizen's liking in return."""
    bond: Literal["ally", "rival"] | None
    """Allies are in the same faction."""


class CitizenView(CitizenSummary):
    backstory: str
    sociability: float
    home: str
    routine: dict[str, str]
    memories: list[CitizenMemory]
    """Newest first."""
    relationships: list[Relationship]
    """With each citizen that it has talked with, the best liked first."""
    fear_history: list[float]
    """At each of the last 192 ticks, oldest first."""


class DebateSummary(Wire):
    council_id: str
    institution: str
    crisis_id: str
    seq: int
    tick: int
    status: Literal["open", "adjourned", "enacted", "scored"]
    reason: str
    """For its verdict, or for having none."""
    policy: str | None
    cost: int
    enacted_tick: int | None
    score: float | None
    """From 0 to 100. At 50 the verdict made no difference."""


class DebateSpeech(Wire):
    role: Role
    usable: bool
    text: str
    """What was said, or else what was wrong with the reply."""


class DebateView(DebateSummary):
    facts: list[str]
    """What its members were told."""
    options: list[str]
    """The policies that it could choose from."""
    speeches: list[DebateSpeech]
    fear: list[float]
    """The mean at each tick after the verdict. Empty until it is scored."""
    fear_without: list[float]
    """The same, in a fork of the city that never had the verdict."""


MomentKind = Literal["crisis", "resolution", "debate", "adjournment", "verdict", "score", "factions"]


class CityMoment(Wire):
    seq: int
    tick: int
    kind: MomentKind
    text: str
    cause: int | None = None
    """The `seq` of the moment that led to it."""
    crisis_id: str | None = None
    council_id: str | None = None


class Affinity(Wire):
    source: str
    target: str
    affinity: float
    """The source's liking for the target, from -1 to 1."""


class CityGraph(Wire):
    nodes: list[CitizenSummary]
    edges: list[Affinity]
    """The strongest first, likes and dislikes alike."""
    total_edges: int
    factions: list[list[str]]
    rivalries: list[tuple[str, str]]


class CityStats(Wire):
    tick: int
    fear: list[float]
    """The mean at each tick, from the first."""
    fear_histogram: list[int]
    """How many citizens are in each tenth, from 0 to 1."""
    memories: dict[str, int]
    """How many each citizen holds."""
    conversations: int
    reflections: int
    unusable_replies: int
    """Of citizens and of councils."""
    crises: int
    debates: int
    verdicts: int


class Scorecard(Wire):
    institution: str
    name: str
    debates: int
    adjourned: int
    verdicts: int
    scored: int
    helped: int
    """Verdicts that scored above 50."""
    harmed: int
    mean_score: float | None
    """Null until one is scored."""
    spent: int


class CityExport(Wire):
    city: CityView
    world: World
    stats: CityStats
    citizens: list[CitizenView]
    crises: list[CrisisView]
    debates: list[DebateView]
    timeline: list[CityMoment]
    """Oldest first."""
    track_record: list[Scorecard]
