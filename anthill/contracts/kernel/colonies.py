"""Requests and responses of the kernel's /api/v1/colonies routes."""

from typing import Annotated, Literal, Self, get_args

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from anthill.base.settings import GatedAction
from anthill.base.wire import ColonyId, Wire, example
from anthill.contracts.guardians.workspaces import Author, FileChange, Toolchain
from anthill.contracts.kernel.evidence import Evidence
from anthill.contracts.kernel.society import Effort, Head, Strategy, Switch
from anthill.contracts.turn.models import Mode, ModeChoice, Spend
from anthill.contracts.turn.terms import AddressChange
from anthill.selection.wire import LeftOut, Selection

EndStatus = Literal[
    "verified", "self_tested", "needs_review", "completed", "stalled", "budget_exhausted", "stopped", "failed"
]
Status = Literal["created", "queued", "running", "paused"] | EndStatus
ScenarioName = Literal["build", "life", "quiz", "city"]
Phase = Literal["decompose", "attend", "perform", "audit", "conflict", "reform", "confess"]
OpenLimit = Literal["max_total_tokens", "max_rounds"]
"""A limit that follows the mode, if the request leaves it out."""
StepUnit = Literal["phase", "round"]
END_STATUSES: tuple[EndStatus, ...] = get_args(EndStatus)
SUCCESS_STATUSES: tuple[EndStatus, ...] = ("verified", "self_tested")
"""Of a build whose tests show that its goal is met."""
FINISHED_STATUSES: tuple[EndStatus, ...] = (*SUCCESS_STATUSES, "needs_review")
"""Of a build that did its work, proven or not. None is a failure, and none is tried again."""

DEFAULT_ANTS = 4
DEFAULT_ROUNDS = 20
DEFAULT_TOKENS = 100_000
DEFAULT_PRIORITY = 10
MAX_ANTS = 512
MAX_INJECTED_DOCUMENTS = 32
MAX_INJECTED_CHARACTERS = 1_000_000
MAX_ROUNDS = 100
MAX_TEXT_CHARACTERS = 20_000
MAX_TOKENS = 10**10
MAX_USD_CENTS = 10**8

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT_CHARACTERS, pattern=r"^[^\x00]*$")
]
Priority = Annotated[int, Field(ge=1, le=100)]
WebhookUrl = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000, pattern=r"^https?://[!-~]+$")]


def branch_of(colony_id: str) -> str:
    return f"anthill/{colony_id}"


def exit_code_of(status: EndStatus) -> int:
    """For a command that ends with a build. 2 is taken: it means a wrong command line."""
    return 0 if status in SUCCESS_STATUSES else 3 if status in FINISHED_STATUSES else 1


class StrictRequest(Wire):
    # A field that we do not act on must not look accepted.
    model_config = ConfigDict(extra="forbid")


class AgentRequest(StrictRequest):
    agent_id: ColonyId | None = None
    """The ant's id; generated if left out."""
    team_id: ColonyId | None = None
    """Ants see the work of their own team alone."""


class RoutingOptions(StrictRequest):
    tau: float = Field(0.35, ge=0, le=1)
    """The least score that makes an edge."""
    k_in: int = Field(3, ge=1, le=16)
    """The most edges into one task."""
    heads: dict[Head, Annotated[float, Field(ge=0, le=1)]] = {}
    """What a perfect match in each kind of relation scores. One that is left out keeps its default."""


class BudgetConstraints(StrictRequest):
    max_total_tokens: int = Field(DEFAULT_TOKENS, ge=1, le=MAX_TOKENS)
    """Prompt and reply tokens that the colony may spend. If left out, a build in agent mode gets 100 windows an ant."""
    max_usd_cents: int | None = Field(None, ge=0, le=MAX_USD_CENTS)
    """Money that it may spend. With this, a model whose price is unknown is refused."""


class InjectedDocument(StrictRequest):
    filename: str = Field(min_length=1, max_length=255)
    content: str = Field(min_length=1, max_length=MAX_INJECTED_CHARACTERS)
    """Its text."""
    mime_type: str = Field("text/plain", max_length=255)


class ColonyRequest(StrictRequest):
    model_config = example(colony_id="demo", task="Accept negative numbers", check="pytest -q")

    task: Text
    """The goal."""
    colony_id: ColonyId | None = None
    """Generated if left out."""
    check: Text | None = None
    """The shell command that says when the goal is met. Without one, the project's own is found, if it has one."""
    setup: Text | None = None
    """A shell command that installs dependencies; the only step that may use the network."""
    agents: list[AgentRequest] = Field(
        default_factory=lambda: [AgentRequest()] * DEFAULT_ANTS, min_length=1, max_length=MAX_ANTS
    )
    """One entry for each ant."""
    max_rounds: int | None = Field(DEFAULT_ROUNDS, ge=1, le=MAX_ROUNDS)
    """Rounds that the colony may run. With null, only its budget ends it. If left out, agent mode gets 50."""
    budget_constraints: BudgetConstraints = Field(default_factory=BudgetConstraints)
    toolchain: Toolchain | None = None
    """The caller's tools, when it shares a machine with the stack. By default, the stack's own."""
    strategy: Strategy = "colony"
    """Any other is a single-agent control."""
    mode: ModeChoice = "auto"
    """`agent` works with tools in one conversation, and `quick` samples short replies. `auto` chooses by the model."""
    effort: Effort = "low"
    """How much to spend on choosing among candidates that pass. With `low`, the first one is taken."""
    mechanisms: dict[Switch, bool] = {}
    """Mechanisms to switch on or off. The rest keep their defaults."""
    team: ColonyId | None = None
    """A preset that says which castes take part, or `auto` for the one that suits the goal."""
    model: str | None = Field(None, min_length=1, max_length=200)
    """A tier or a model for all of its turns, in place of each caste's own."""
    routing: RoutingOptions = Field(default_factory=RoutingOptions)
    max_agents: int | None = Field(None, ge=1, le=MAX_ANTS)
    """How far reform may grow the colony. By default, a child only takes another ant's place."""
    seed: int | None = Field(None, ge=0, lt=2**31)
    """Colonies with the same seed and work ask for the same samples. By default each has its own."""
    priority: Priority = DEFAULT_PRIORITY
    """Its rank in the queue, if it has to wait. 1 goes first."""
    webhook_url: WebhookUrl | None = None
    """Where to post when it ends or needs an approval. Only the scheme, host and port are logged or shown."""
    approvals: list[GatedAction] = Field([], max_length=16)
    """Actions that need a person's approval, besides those in ANTHILL_APPROVALS."""
    injected_documents: list[InjectedDocument] = Field([], max_length=MAX_INJECTED_DOCUMENTS)
    """Documents for the ants to draw on."""
    selection: Selection = Selection()
    """What to take from the source that is uploaded next, and what its sender left out."""
    author: Author | None = None
    """The author of the result's commit. By default, Anthill."""

    @property
    def open_limits(self) -> list[OpenLimit]:
        given = {*self.model_fields_set, *self.budget_constraints.model_fields_set}
        return [limit for limit in get_args(OpenLimit) if limit not in given]

    @model_validator(mode="after")
    def _baselines_are_quick(self) -> Self:
        if self.mode == "agent" and self.strategy != "colony":
            raise ValueError(f"the strategy {self.strategy} is a baseline for the quick mode, and cannot be an agent")
        return self


class AgentView(Wire):
    agent_id: str
    task_id: str | None
    """What it is working on."""
    caste: str | None = None
    """The caste of its current turn."""
    model_id: str | None


class TaskView(Wire):
    task_id: str
    title: str
    files: list[str]
    """Where the fault is thought to be."""
    tests: list[str]
    """The task's own check."""
    attempts: int
    open: bool


class TeamView(Wire):
    team_id: str
    members: list[str]
    """The initial ants that were given this team."""


class ColonyFacts(Wire):
    """The fields that `ColonySummary` and `ColonyView` share."""

    colony_id: str
    scenario: ScenarioName
    parent_id: str | None
    """The life colony whose project this is."""
    task: str
    status: Status
    round: int
    max_rounds: int | None
    checks_passing: int
    checks_failing: int
    spend: Spend
    max_total_tokens: int
    priority: int = DEFAULT_PRIORITY
    client_id: str | None = None
    """Its owner. Null if it was created with the secret."""
    teams: list[TeamView] = []
    imported: bool = False
    """It came from a file, and was not checked here."""
    address_change: AddressChange | None = None
    """Set while it waits to be allowed model servers that it was not created for."""
    mode: Mode | None = None
    """A build's, once it has found its model."""
    mode_reason: str = ""
    """Why it has that mode."""


class ColonySummary(ColonyFacts):
    agent_count: int
    strategy: Strategy
    queued: bool = False
    """Whether it waits in the queue."""
    webhook_url: str | None = None
    """Only its scheme, host and port."""
    docs_ingested: int = 0
    """How many documents it has."""
    created_at: float
    updated_at: float


class Hold(Wire):
    phase: Phase
    """The next phase."""
    round: int


class ColonyView(ColonyFacts):
    agents: list[AgentView]
    tasks: list[TaskView]
    max_usd_cents: int | None = None
    held: Hold | None = None
    """Where a paused colony is held, once its open turns have ended."""
    pace: float = 0
    """Seconds that it waits before each phase and each new turn."""
    baseline_id: str | None = None
    """The baseline: a single-agent colony that was given the same work."""
    source_id: str | None = None
    """The colony that was reused to make it."""
    created_ts: float
    updated_ts: float


class Transition(Wire):
    status: Literal[
        "received", "queued", "started", "paused", "resumed", "stepping", "stopping", "destroying", "destroyed"
    ]
    colony_id: str


class Received(Transition):
    left_out: list[LeftOut]
    """What the colony did not get, and why. `selection.include` overrides this."""


class Failure(Wire):
    code: str
    detail: str


class ColonyResult(Wire):
    colony_id: str
    status: EndStatus
    summary: str
    """Why the colony ended, in a sentence. For a finished build, a line follows for each kind of evidence."""
    evidence: Evidence | None = None
    """Set for a finished build."""
    branch: str | None
    """The branch in the result bundle."""
    base: str | None
    """The commit that the colony started from."""
    commit: str | None
    """Its best work, as one commit on `base`. It is `base` if nothing changed."""
    commit_message: str | None = None
    """That commit's message."""
    files: list[str]
    """Paths that differ between the two."""
    diff_stat: list[FileChange]
    check: str | None = None
    """The check that it ran, without passwords. Null if none was given or found."""
    check_source: str | None = None
    """Where that comes from, such as anthill.yaml or package.json. Null if the request gave it."""
    passing: int
    """Tests that pass on that commit."""
    failing: list[str]
    """Tests that still fail."""
    flaky: list[str]
    """Tests that both passed and failed on one tree."""
    tokens: int
    """Prompt and reply tokens, cancelled calls included."""
    estimated_tokens: int
    """The part of `tokens` for which the model server gave no count."""
    model_calls: int
    usd: float = 0
    """What the calls with a known price cost, in US dollars."""
    unpriced_tokens: int = 0
    """The part of `tokens` whose price is unknown, and so is not in `usd`."""
    rounds: int
    seconds: float
    mode: Mode | None = None
    """A build's, once it has found its model."""
    mode_reason: str = ""
    """Why it has that mode."""
    imported: bool = False
    """It came from a file, and was not checked here."""
    completed_ts: float
    failure: Failure | None
    """Set when the status is `failed`."""
    origin: str | None = None
    """The commit that holds the user's files. It is `base`, unless that has earlier work or uploads on top of it."""
    left_out: list[LeftOut] = []
    """What the colony did not get, besides ignored files and caches."""
    uncommitted: list[str] = []
    """Files whose uncommitted changes it got: the first 1,000."""
    uncommitted_count: int = 0
    """How many there are in all."""
    overlay: list[str] = []
    """Ignored files, submodules and LFS files that the check had, and the branch has not: the first 1,000."""
