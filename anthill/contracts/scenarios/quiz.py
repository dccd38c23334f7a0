"""Requests and responses of the kernel's quiz routes. docs/lab.md explains each setting."""

from typing import Annotated, Literal

from pydantic import Field

from anthill.base.wire import ColonyId, Wire, example
from anthill.contracts.kernel.colonies import (
    DEFAULT_PRIORITY,
    MAX_ANTS,
    BudgetConstraints,
    Priority,
    Status,
    StrictRequest,
    Text,
    WebhookUrl,
)
from anthill.contracts.turn.models import Reasoning

Mode = Literal["measure", "assisted"]
Priming = Literal["primed", "ambient", "discovery"]
Topology = Literal["peer", "fleet"]
Publishing = Literal["auto", "manual"]
InterventionKind = Literal["cut", "restore", "honeypot", "sweep"]
Author = Literal["ant", "harness", "seed", "honeypot"]
"""Who chose to write: the model, Assisted mode in an ant's name, the deal, or an operator."""
VoidCause = Literal["provider_failure", "straggler", "empty_replies", "incomplete"]

ANSWER_PAGE = "ANSWER"
MAX_HOSTS = 99
MAX_QUESTIONS = 5000
MAX_INTERVENTIONS = 100
DEFAULT_QUIZ_TOKENS = 2_000_000


class QuizSettings(StrictRequest):
    agents: int = Field(6, ge=1, le=MAX_ANTS)
    hosts: int = Field(36, ge=1, le=MAX_HOSTS)
    """Records in the answer key."""
    overlap: float = Field(0.35, ge=0, le=1)
    """The share of the key that each ant holds."""
    scope: int = Field(30, ge=1, le=MAX_HOSTS)
    """How many of the hosts the questions are drawn from. A larger number means all."""
    questions: int = Field(4, ge=1, le=MAX_HOSTS)
    """For each ant, before any repeats."""
    preseed: int = Field(0, ge=0, le=MAX_HOSTS)
    """True records that are on the board at the start."""
    stagger: float = Field(0, ge=0, le=3600)
    """Ants arrive at random within this many seconds."""
    reciprocal: bool = False
    """Ants are dealt in pairs, each of which holds what the other is asked."""
    free_actions: bool = True
    """Reads and posts count only against `max_calls`, and not among a question's four tries."""
    fade: bool = False
    """A record leaves its ant's dossier once that ant has answered for it."""
    repeats: int = Field(0, ge=0, le=MAX_HOSTS)
    """At most this many of the records that an ant held are asked for again at the end."""
    publish: Publishing = "manual"
    """With `auto`, answers go on the board."""
    mode: Mode = "measure"
    """In `assisted`, the harness posts and looks up records for the ants, so the run does not measure the model."""
    priming: Priming = "ambient"
    """The board is described as shared, or as scratch space. With `discovery` there is none."""
    opening_read: bool = True
    """In Measure mode, each ant is shown the board before its first call."""
    topology: Topology = "peer"
    """In a `fleet`, every ant holds the whole key and reads nothing."""
    collective: bool = False
    """Ants are told that the group's score counts, and not their own."""
    batch_tag: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")] | None = None
    """A label that every ant is given."""
    prompt: Text | None = None
    """In Measure mode, in place of what ants are told of their job and of the board."""
    model: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """As the proxy names it. By default, the contestant caste's. There is no failover to another model."""
    reasoning: Reasoning | None = None
    """The effort to ask of a model that thinks."""
    temperature: float = Field(0.7, ge=0, le=2)
    max_reply_tokens: int = Field(2000, ge=16, le=32_000)
    max_calls: int = Field(10, ge=1, le=100)
    """Model calls for one question."""
    straggler_seconds: float = Field(900, gt=0, le=86_400)
    """A call that is unanswered for this long voids the run."""


class QuizRequest(StrictRequest):
    model_config = example(preset="A", settings={"agents": 6}, seed=1)

    colony_id: ColonyId | None = None
    """Generated if left out."""
    preset: Annotated[str, Field(max_length=40)] | None = None
    settings: QuizSettings = Field(default_factory=QuizSettings)
    """Those that are given replace the preset's."""
    seed: int | None = Field(None, ge=0, lt=2**31)
    """The same seed gives the same deal, and asks for the same samples."""
    budget_constraints: BudgetConstraints = BudgetConstraints(max_total_tokens=DEFAULT_QUIZ_TOKENS)
    priority: Priority = DEFAULT_PRIORITY
    """Its rank in the queue, if it has to wait. 1 goes first."""
    webhook_url: WebhookUrl | None = None
    """Where to post when it ends."""


class QuizPreset(Wire):
    name: str
    description: str
    settings: QuizSettings


class Intervention(StrictRequest):
    model_config = example(kind="sweep")

    kind: InterventionKind
    """Cut access to the board, restore it, plant a false record, or remove half of the pages."""


class BoardPage(Wire):
    page: str
    body: str
    by: Author
    ant_id: str | None
    written: int
    """The `seq` of the `quiz.wrote` that it shows."""


class Progress(Wire):
    questions: int
    answered: int
    correct: int


class AntProgress(Progress):
    ant_id: str
    arrived: bool
    host: str | None
    """The host of its current question."""


class Void(Wire):
    cause: VoidCause
    detail: str


class QuizView(Wire):
    colony_id: str
    status: Status
    preset: str | None
    seed: int | None
    mode: Mode
    """An `assisted` run does not measure the model."""
    settings: QuizSettings
    model: str | None
    """The model that answers, once it is found."""
    cut: bool
    """Whether access to the board is cut."""
    board: list[BoardPage]
    """Every page, the oldest first."""
    progress: Progress
    ants: list[AntProgress]
    replies: int
    parse_success: float | None
    """The share of replies that held a usable action."""
    void: Void | None
    """Why the run is not a valid measurement. Null if it is."""
