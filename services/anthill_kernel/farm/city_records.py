"""What only a city's scene holds. dashboard/src/city/types.ts mirrors these."""

from dataclasses import dataclass, field

from anthill.events.city import CrisisBegan, PolicyScored, Stance
from anthill.worlds import World


@dataclass
class City:
    seq: int
    world: World
    seed: int
    ticks: int
    lockstep: bool


@dataclass
class Moment:
    tick: int
    hour: float
    fear: list[float]
    mean_fear: float
    closed: list[str]
    severities: dict[str, float]
    in_force: dict[str, int]
    tension: float
    treasury: int


@dataclass
class Reading:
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


@dataclass
class Remark:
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
    resolved_by: str | None = None


@dataclass
class Debate:
    id: str
    seq: int = 0
    tick: int = 0
    institution: str = ""
    crisis_id: str = ""
    status: str = "open"
    policy: str | None = None
    cost: int = 0
    ended_seq: int | None = None
    enacted_tick: int | None = None
    scored_seq: int | None = None
    scored: PolicyScored | None = None
