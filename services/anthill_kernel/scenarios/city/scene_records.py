"""The records that only a city's scene has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from anthill.contracts.scenarios.worlds import MAX_CITIZENS, World
from anthill.events.city import CrisisBegan, PolicyScored, Stance
from anthill_kernel.scenarios.city.town import Town
from anthill_kernel.views.scene.records import Colony, Scene


@dataclass
class City:
    seq: int
    world: World
    """The order of its citizens is that of every list of fears or places, and a citizen's key is its ant's id."""
    seed: int
    ticks: int
    lockstep: bool


@dataclass
class Moment:
    """The town at one tick. Fear, severity and tension run from 0 to 1."""

    tick: int
    hour: float
    fear: list[float]
    mean_fear: float
    closed: list[str]
    severities: dict[str, float]
    """Of each active crisis, by id."""
    in_force: dict[str, int]
    """By council, the last tick on which its policy acts."""
    tension: float
    treasury: int


@dataclass
class Reading:
    """The figures of one tick, which is event `seq`."""

    tick: int
    seq: int
    mean_fear: float
    tension: float
    treasury: int


@dataclass
class Fears:
    tick: int
    fear: list[float]


@dataclass
class Ties:
    id: str
    likes: dict[str, float] = field(default_factory=dict)
    """How much this citizen likes each one whom it has heard, from -1 to 1."""


@dataclass
class Remark:
    """Something that a citizen said. A reflection has no listener and no stance."""

    seq: int
    tick: int
    ant_id: str
    text: str
    place: str
    listener: str | None = None
    stance: Stance | None = None


@dataclass
class Crisis:
    seq: int
    tick: int
    began: CrisisBegan
    resolved_seq: int | None = None
    resolved_tick: int | None = None
    resolved_by: Literal["user", "time"] | None = None


@dataclass
class Debate:
    """Its speeches, and the reason for its verdict, are in the council with the same id."""

    id: str
    seq: int = 0
    tick: int = 0
    institution: str = ""
    crisis_id: str = ""
    status: Literal["open", "adjourned", "enacted", "scored"] = "open"
    policy: str | None = None
    cost: int = 0
    ended_seq: int | None = None
    """The event of its verdict or adjournment."""
    enacted_tick: int | None = None
    scored_seq: int | None = None
    """The event of its score."""
    scored: PolicyScored | None = None
    """The mean fear at each tick since the verdict, and the same without it. A score of 50 is no difference."""


@dataclass
class CityColony(Colony):
    city: City | None = None
    """Null until the city is founded."""
    town: Moment | None = None
    """Null until the city is founded."""
    whereabouts: list[str] = field(default_factory=list)
    """The place of each citizen, in the order of the world's citizens."""
    tick_seconds: float = 1


@dataclass
class CityScene(Scene):
    KEPT: ClassVar[dict[str, int]] = Scene.KEPT | {
        "readings": 400,
        "fears": 48,
        "ties": MAX_CITIZENS,
        "remarks": 400,
        "crises": 200,
        "debates": 200,
    }

    colony: CityColony = field(default_factory=CityColony)
    readings: dict[str, Reading] = field(default_factory=dict)
    """From the first tick to the last. A long run keeps only every second, fourth or eighth."""
    fears: dict[str, Fears] = field(default_factory=dict)
    """Every citizen's, at every second tick of the last day."""
    ties: dict[str, Ties] = field(default_factory=dict)
    remarks: dict[str, Remark] = field(default_factory=dict)
    crises: dict[str, Crisis] = field(default_factory=dict)
    debates: dict[str, Debate] = field(default_factory=dict)

    # The rest is the fold's own, and is not sent.
    town: Town = field(default_factory=Town)

    def finished(self) -> dict[str, Callable[[Any], bool]]:
        return super().finished() | {
            "crises": lambda crisis: crisis.resolved_by is not None,
            "debates": lambda debate: debate.status in ("adjourned", "scored"),
        }
