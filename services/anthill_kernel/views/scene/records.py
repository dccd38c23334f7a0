"""The records of a scene: a colony just after one event. scripts/dashboard_types.py generates the page's types."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from anthill.contracts.attention.routing import Edge, Season
from anthill.contracts.kernel.colonies import Phase, Status
from anthill.contracts.kernel.evidence import ShortEvidence
from anthill.contracts.turn.models import Mode, Spend
from anthill.contracts.turn.terms import AddressChange
from anthill.events.society import Offer
from anthill.wording.table import Tone, Topic

FORMAT = 9
"""Raise it when the records or the fold change. Stored scenes are then made again from the log."""

TurnState = Literal[
    "working", "at_gate", "passed", "merged", "rejected", "answered", "paused", "stalled", "failed", "cancelled"
]
_LONGEST = 400


def brief(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


@dataclass
class Approval:
    """An action that waits for a person."""

    id: str
    summary: str
    task_id: str
    turn_id: str | None
    """The turn that waits, or that made the candidate which waits."""
    at_gate: bool


@dataclass
class Colony:
    """Its lists and dictionaries are replaced, never changed in place: that is how a change is noticed."""

    id: str = ""
    seq: int = 0
    """The last event that this scene includes."""
    ts: float = 0
    """That event's time."""
    scenario: str = "build"
    parent_id: str | None = None
    baseline_id: str | None = None
    """The single-agent run that it is compared with."""
    goal: str = ""
    check: str | None = None
    check_source: str | None = None
    strategy: str = "colony"
    mode: Mode | None = None
    mode_reason: str = ""
    team: str | None = None
    mechanisms: list[str] = field(default_factory=list)
    status: Status = "created"
    started: float | None = None
    ended: float | None = None
    extended: int = 0
    """The event of its last extension."""
    idle: float = 0
    """Seconds spent ended, before extensions."""
    summary: str | None = None
    """Why it ended, or why no more turns may open."""
    evidence: ShortEvidence | None = None
    """What a finished build's status rests on."""
    halted: bool = False
    awaiting: str | None = None
    address_change: AddressChange | None = None
    """Set while it waits for permission to use model servers that it was not created for."""
    held: Phase | None = None
    """While it is paused: the phase that comes next."""
    pace: float = 0
    phase: Phase | None = None
    round: int = 0
    max_rounds: int | None = None
    season: Season | None = None
    regret: float | None = None
    passing: int = 0
    failing: int = 0
    flaky: list[str] = field(default_factory=list)
    result: str | None = None
    """The stored body of the latest full check. Null until the first check has run."""
    base: str | None = None
    head: str | None = None
    merges: int = 0
    """Candidates merged, or in a life colony projects built. The mound shows these."""
    spend: Spend = field(default_factory=Spend)
    max_tokens: int = 0
    max_usd_cents: int | None = None
    model: str | None = None
    slots: int = 0
    edges: list[Edge] = field(default_factory=list)
    """Attention between tasks: the target is shown the source's work. Scores run from 0 to about 1."""
    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    """By the ant whose work was read, then by its reader."""
    factions: list[list[str]] = field(default_factory=list)
    institutions: dict[str, list[str]] = field(default_factory=dict)
    approvals: list[Approval] = field(default_factory=list)


@dataclass
class Ant:
    id: str
    index: int = 0
    """Its position in the order of births, from 0."""
    caste: str = "coder"
    """Its role in its latest turn: coder, tester, manager, architect, reviewer, researcher, or a user's own."""
    state: Literal["idle", "working", "carrying", "stopped", "dead"] = "idle"
    """`carrying`: it has no open turn, and one of its candidates is at the gate."""
    task_id: str | None = None
    """The task of its latest turn."""
    turn_id: str | None = None
    doing: str | None = None
    """The last step of its open turn."""
    parent_id: str | None = None
    born: int = 1
    traits: dict[str, float | bool | str] = field(default_factory=dict)
    health: int | None = None
    """Only a life colony's ants have one."""
    memory: list[str] = field(default_factory=list)
    project: str | None = None
    turns: int = 0
    merges: int = 0
    misses: int = 0
    """Failed attempts in a row."""
    tokens: int = 0
    usd: float = 0
    fate: str | None = None


@dataclass
class Task:
    id: str
    index: int = 0
    """Its position in the order of posting, from 0."""
    seq: int = 0
    title: str = ""
    files: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    """The first few, of `test_count`."""
    test_count: int = 0
    state: Literal["open", "solved", "advanced", "replanned", "dropped"] = "open"
    """`advanced`: some of its tests pass, and the rest became new tasks."""
    attempts: int = 0
    working: int = 0
    """Open turns."""
    at_gate: int = 0
    """Candidates at the gate."""
    passed: int = 0
    """Candidates at the gate that have passed their own tests."""
    holder: str | None = None
    """The ant with the first claim on it, or the one that solved it."""
    verdict: str | None = None
    """The result of its last attempt."""
    order: str | None = None


@dataclass
class Turn:
    id: str
    seq: int
    latest: int
    """The last event about it."""
    ant_id: str
    task_id: str
    purpose: str
    caste: str
    opened: float
    spec: str
    """The name of the stored body with its prompt."""
    sources: list[str]
    conversation: str | None = None
    """Set for an agent's turn."""
    continues: str | None = None
    """The turn that it goes on from."""
    start: str = ""
    """The commit under its conversation's unmerged work."""
    tree: str = ""
    """The commit that its ant's files are at."""
    step: int = 0
    """The number of its last step, counted over its conversation."""
    told: int = 0
    """The last event that added to its transcript."""
    step_seq: int | None = None
    """The event of its last step that called tools, which alone has a line in the feed."""
    summary: str = ""
    """What its agent says that it did."""
    ended: float | None = None
    state: TurnState = "working"
    """A candidate is `at_gate`, then perhaps `passed`, and ends `merged` or `rejected`. The other states made none."""
    reason: str | None = None
    detail: str = ""
    outcome: str | None = None
    """The name of the stored body with its reply."""
    result: str | None = None
    """The name of the stored body with its check."""
    candidate_id: str | None = None
    base: str | None = None
    commit: str | None = None
    cost: Spend | None = None


@dataclass
class Speech:
    role: str
    text: str
    usable: bool


@dataclass
class Council:
    id: str
    seq: int = 0
    task_id: str = ""
    reason: str = ""
    regret_before: float = 0
    state: Literal["sitting", "decided", "adjourned"] = "sitting"
    speeches: list[Speech] = field(default_factory=list)
    action: str | None = None
    outcome: str | None = None
    regret_after: float | None = None


@dataclass
class Deal:
    seq: int
    round: int
    task_id: str
    proposal: Offer
    counter_offer: Offer
    winner: str


@dataclass
class Note:
    seq: int
    author: str
    text: str
    task_id: str | None = None


@dataclass
class Project:
    name: str
    description: str = ""
    ant_id: str = ""
    colony_id: str = ""
    status: Literal["building", "served", "unserved", "failed", "dropped"] = "building"


@dataclass
class Routing:
    """A round that was routed. Its edges are in event `seq`."""

    round: int
    seq: int


@dataclass
class Point:
    seq: int
    ts: float
    tokens: int
    usd: float
    passing: int
    regret: float | None


@dataclass
class Line:
    """An event, as a line of the activity feed."""

    seq: int
    ts: float
    type: str
    topic: Topic
    tone: Tone
    text: str
    ant_id: str | None
    task_id: str | None
    turn_id: str | None


@dataclass
class Candidate:
    """At the gate. One that the gate itself sends in again belongs to no turn."""

    task_id: str
    turn_id: str | None
    passed: bool = False


@dataclass
class Scene:
    """What every scenario's scene has. One that shows more subclasses it."""

    KEPT: ClassVar[dict[str, int]] = {
        "ants": 200,
        "tasks": 1000,
        "turns": 1000,
        "councils": 50,
        "deals": 100,
        "notes": 100,
        "projects": 200,
        "routings": 200,
        "lines": 400,
    }
    """How many finished records of each table it keeps. Older ones are reached by rewinding."""

    colony: Colony = field(default_factory=Colony)
    ants: dict[str, Ant] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    turns: dict[str, Turn] = field(default_factory=dict)
    councils: dict[str, Council] = field(default_factory=dict)
    deals: dict[str, Deal] = field(default_factory=dict)
    notes: dict[str, Note] = field(default_factory=dict)
    projects: dict[str, Project] = field(default_factory=dict)
    routings: dict[str, Routing] = field(default_factory=dict)
    points: dict[str, Point] = field(default_factory=dict)
    lines: dict[str, Line] = field(default_factory=dict)

    # The rest is the fold's own, and is not sent.
    gate: dict[str, Candidate] = field(default_factory=dict)
    loads: dict[str, int] = field(default_factory=dict)
    """How many of each ant's candidates are at the gate."""
    last_ended: str | None = None
    births: int = 0
    postings: int = 0

    def finished(self) -> dict[str, Callable[[Any], bool]]:
        """For each table that has unfinished records, which ones may be dropped."""
        latest = {ant.turn_id for ant in self.ants.values() if ant.state != "dead"}
        return {
            "ants": lambda ant: ant.state == "dead",
            "tasks": lambda task: task.state != "open",
            "turns": lambda turn: (
                turn.state not in ("working", "at_gate", "passed")
                and turn.id not in latest
                and turn.id != self.last_ended
            ),
            "projects": lambda project: project.status != "building",
        }
