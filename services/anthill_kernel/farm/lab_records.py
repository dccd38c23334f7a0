"""What only a quiz's scene holds. dashboard/src/lab/types.ts mirrors these."""

from dataclasses import dataclass
from typing import Literal

from anthill.quiz import QuizSettings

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
