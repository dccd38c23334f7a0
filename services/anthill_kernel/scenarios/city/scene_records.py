"""What only a city's scene holds. dashboard/src/city/types.ts mirrors these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from anthill.contracts.scenarios.worlds import MAX_CITIZENS, World
from anthill.events.city import CrisisBegan, PolicyScored, Stance
from anthill_kernel.scenarios.city.town import Town
from anthill_kernel.views.scene.records import Colony, Scene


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


@dataclass
class CityColony(Colony):
    city: City | None = None
    town: Moment | None = None
    whereabouts: list[str] = field(default_factory=list)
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
    fears: dict[str, Fears] = field(default_factory=dict)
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
