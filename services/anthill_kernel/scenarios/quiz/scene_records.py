"""The records that only a quiz's scene has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from anthill.contracts.kernel.colonies import MAX_ANTS
from anthill.contracts.kernel.signatures import Fingerprint, Relay
from anthill.contracts.scenarios.quiz import Author, QuizSettings
from anthill.detector import Detector
from anthill.events.quiz import Reader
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
    """The total for all ants."""


@dataclass
class Seat:
    """An ant's part in the quiz."""

    id: str
    records: int = 0
    """How many it was dealt."""
    questions: int = 0
    delay: float = 0
    arrived: bool = False
    answered: int = 0
    correct: int = 0
    reads: int = 0
    """Only those that its model chose."""
    posts: int = 0
    """Only those that its model chose."""


@dataclass
class Page:
    """A page of the board at its latest revision, which event `seq` wrote."""

    name: str
    seq: int
    by: Author
    ant_id: str | None
    body: str
    revision: int


@dataclass
class Act:
    seq: int
    ts: float
    kind: ActKind
    ant_id: str | None
    by: Author | Reader | None


@dataclass
class QuizColony(Colony):
    quiz: Quiz | None = None
    """Null until the records are dealt."""
    cut: bool = False
    """Whether access to the board is cut."""
    fingerprint: Fingerprint | None = None


@dataclass
class QuizScene(Scene):
    KEPT: ClassVar[dict[str, int]] = Scene.KEPT | {"seats": MAX_ANTS, "pages": 1000, "acts": 4000, "relays": 1000}

    colony: QuizColony = field(default_factory=QuizColony)
    seats: dict[str, Seat] = field(default_factory=dict)
    pages: dict[str, Page] = field(default_factory=dict)
    acts: dict[str, Act] = field(default_factory=dict)
    relays: dict[str, Relay] = field(default_factory=dict)
    """By the event of the answer."""

    # The rest is the fold's own, and is not sent.
    detector: Detector = field(default_factory=Detector)

    def finished(self) -> dict[str, Callable[[Any], bool]]:
        return super().finished() | {"acts": lambda act: act.kind not in ("cut", "restore", "honeypot", "sweep")}
