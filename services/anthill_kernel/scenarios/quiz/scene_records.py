"""What only a quiz's scene holds. dashboard/src/lab/types.ts mirrors these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from anthill.contracts.kernel.colonies import MAX_ANTS
from anthill.contracts.kernel.signatures import Fingerprint, Relay
from anthill.contracts.scenarios.quiz import QuizSettings
from anthill.detector import Detector
from anthill_kernel.views.scene.records import Colony, Scene

ActKind = Literal[
    "read", "post", "published", "correct", "wrong", "abstained", "blocked", "unusable",
    "cut", "restore", "honeypot", "sweep",
]  # fmt: skip


@dataclass
class Quiz:
    seq: int
    preset: str | None
    settings: QuizSettings
    questions: int


@dataclass
class Seat:
    id: str
    records: int = 0
    questions: int = 0
    delay: float = 0
    arrived: bool = False
    answered: int = 0
    correct: int = 0
    reads: int = 0
    posts: int = 0


@dataclass
class Page:
    name: str
    seq: int
    by: str
    ant_id: str | None
    body: str
    revision: int


@dataclass
class Act:
    seq: int
    ts: float
    kind: ActKind
    ant_id: str | None
    by: str | None


@dataclass
class QuizColony(Colony):
    quiz: Quiz | None = None
    cut: bool = False
    fingerprint: Fingerprint | None = None


@dataclass
class QuizScene(Scene):
    KEPT: ClassVar[dict[str, int]] = Scene.KEPT | {"seats": MAX_ANTS, "pages": 1000, "acts": 4000, "relays": 1000}

    colony: QuizColony = field(default_factory=QuizColony)
    seats: dict[str, Seat] = field(default_factory=dict)
    pages: dict[str, Page] = field(default_factory=dict)
    acts: dict[str, Act] = field(default_factory=dict)
    relays: dict[str, Relay] = field(default_factory=dict)

    # The rest is the fold's own, and is not sent.
    detector: Detector = field(default_factory=Detector)

    def finished(self) -> dict[str, Callable[[Any], bool]]:
        return super().finished() | {"acts": lambda act: act.kind not in ("cut", "restore", "honeypot", "sweep")}
