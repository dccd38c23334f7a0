"""Events of the `city` scenario. They carry results, so that a log reads the same under later rules."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.scenarios.worlds import World

Stance = Literal["reassure", "agree", "alarm", "argue"]


class CityFounded(Wire):
    type: Literal["city.founded"] = "city.founded"
    world: World
    """With every citizen. Each is an ant, whose id is its key."""
    seed: int
    ticks: int
    tick_seconds: float
    lockstep: bool


class CityTicked(Wire):
    type: Literal["city.ticked"] = "city.ticked"
    tick: int
    """Counts from 1."""
    hour: float
    """Of the day, from 0 to 24."""
    fear: list[float]
    """From 0 to 1, in the order of the world's citizens."""
    moves: dict[str, str]
    """The new place of each citizen that moved. All begin at home."""
    closed: list[str]
    severities: dict[str, float]
    """Of each crisis that is active, by id."""
    tension: float
    """From 0 to 1. At 1 a crisis emerges."""
    treasury: int


class CityPaced(Wire):
    type: Literal["city.paced"] = "city.paced"
    tick_seconds: float


class CrisisBegan(Wire):
    type: Literal["crisis.began"] = "crisis.began"
    crisis_id: str
    key: str | None
    """Its preset. Null for free text."""
    name: str
    description: str
    severity: float
    closes: list[str]
    institutions: list[str]
    origin: Literal["injected", "emergent", "compound"]


class CrisisResolved(Wire):
    type: Literal["crisis.resolved"] = "crisis.resolved"
    crisis_id: str
    by: Literal["user", "time"]
    """By `time`, its severity ran out, with or without the help of a policy."""


class CityHushed(Wire):
    """Citizens are no longer asked to speak, so that the rest of the budget is left for councils."""

    type: Literal["city.hushed"] = "city.hushed"
    reason: str


class CitizenPrompted(Wire):
    type: Literal["citizen.prompted"] = "citizen.prompted"
    ant_id: str
    listener: str | None
    """Whom it has met. Null if it is to reflect."""
    place: str


class CitizenSpoke(Wire):
    type: Literal["citizen.spoke"] = "citizen.spoke"
    ant_id: str
    listener: str
    place: str
    text: str
    stance: Stance
    affinity: float
    """What it added to the listener's liking for the speaker, which runs from -1 to 1."""
    fear: float
    """What it added to the listener's fear."""


class CitizenReflected(Wire):
    type: Literal["citizen.reflected"] = "citizen.reflected"
    ant_id: str
    text: str


class CitizenUnheard(Wire):
    """A citizen's reply was unusable, and nothing replaces it."""

    type: Literal["citizen.unheard"] = "citizen.unheard"
    ant_id: str
    reason: str


class DebateOpened(Wire):
    """It comes just before its `council.called`."""

    type: Literal["debate.opened"] = "debate.opened"
    council_id: str
    institution: str
    crisis_id: str


class PolicyEnacted(Wire):
    """It comes just after its `council.decided`."""

    type: Literal["policy.enacted"] = "policy.enacted"
    council_id: str
    crisis_id: str
    policy: str
    cost: int


class PolicyScored(Wire):
    type: Literal["policy.scored"] = "policy.scored"
    council_id: str
    fear: list[float]
    """The mean at each tick since the verdict."""
    fear_without: list[float]
    """The same, in a fork of the world in which the verdict was never given."""
    score: float
    """From 0 to 100. At 50 it made no difference."""


Payload = (
    CityFounded
    | CityTicked
    | CityPaced
    | CrisisBegan
    | CrisisResolved
    | CityHushed
    | CitizenPrompted
    | CitizenSpoke
    | CitizenReflected
    | CitizenUnheard
    | DebateOpened
    | PolicyEnacted
    | PolicyScored
)
