"""Events of the `build` scenario."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.evidence import Evidence
from anthill.contracts.turn.models import Mode
from anthill.selection.wire import LeftOut


class Score(Wire):
    """The check's result on one commit."""

    passing: int
    failing: list[str]
    result: str
    """The body that holds the `CheckResult`."""


class SourceReceived(Wire):
    type: Literal["source.received"] = "source.received"
    base: str
    origin: str | None = None
    """The commit that holds the user's files, if `base` has earlier work or uploads on top of it."""
    left_out: list[LeftOut] = []
    """What was left out of the upload, besides ignored files and caches."""
    subjects: list[str] = []
    """Of the latest commits in the user's repository, newest first. The result's commit follows their style."""


class ModeChosen(Wire):
    type: Literal["mode.chosen"] = "mode.chosen"
    mode: Mode
    reason: str
    max_total_tokens: int
    """With `max_rounds`, the colony's limits from now on. Those that its request left out follow the mode."""
    max_rounds: int | None


class ProjectFileRead(Wire):
    """What was taken from the project's anthill.yaml, without passwords. The request's own commands override it."""

    type: Literal["project_file.read"] = "project_file.read"
    path: str
    check: str | None
    """From now on it counts as the request's own."""
    setup: str | None
    services: dict[str, int]
    """Each one's port."""
    service_commands: list[str]


class CheckFound(Wire):
    """No check was given, so the project's own was found. From now on it counts as the request's own."""

    type: Literal["check.found"] = "check.found"
    commands: list[str]
    """The one that runs the tests, then any linter whose errors the goal asks to fix. Without passwords."""
    source: str
    """Where they come from, such as package.json."""
    passed_over: list[str]
    """Each command that was tried and not taken, and why."""

    @property
    def check(self) -> str:
        return " && ".join(self.commands)


class FirstCheckRan(Wire):
    type: Literal["baseline.measured"] = "baseline.measured"
    commands: list[str]
    score: Score
    seconds: float
    tests_first: bool
    """Whether the colony has to write its own tests."""
    unrelated: list[str] = []
    """The failing tests that have nothing to do with the goal. No ant is asked to fix them."""


class HeadRechecked(Wire):
    type: Literal["head.rechecked"] = "head.rechecked"
    score: Score


class FlakyFound(Wire):
    type: Literal["flaky.found"] = "flaky.found"
    tests: list[str]


class CandidateSubmitted(Wire):
    type: Literal["candidate.submitted"] = "candidate.submitted"
    candidate_id: str
    task_id: str
    kind: Literal["code", "tests", "revision"]
    base: str
    """The head that the work began from."""
    commit: str
    depth: int = 0
    """How many unmerged candidates it is stacked on."""
    conversation: str | None = None
    """Set for an agent's work, which may hold tests as well as code."""
    summary: str = ""
    """What the agent says that it did."""
    caveat: str = ""
    """Why tests cannot show that the goal is met, if the agent says so."""
    is_unfinished: bool = False
    """The agent met a limit, and did not submit it."""


class CandidatePassed(Wire):
    """The candidate fixes a test and breaks none that were run. It now waits for the full check."""

    type: Literal["candidate.passed"] = "candidate.passed"
    candidate_id: str
    fixed: int


class CandidateObserved(Wire):
    """A candidate that passed was run on generated inputs, for a vote."""

    type: Literal["candidate.observed"] = "candidate.observed"
    candidate_id: str
    inputs: int
    """With none, candidates agree only if they are the same code."""
    answers: str
    """The body that holds what it did with each."""
    agreement: dict[str, float]
    """For itself and each earlier sibling: the share of the inputs to which both give the same answer."""
    constant: bool
    """It gives one answer whatever the input."""


class CandidatePreferred(Wire):
    """A reviewer chose this candidate from two that were tied."""

    type: Literal["candidate.preferred"] = "candidate.preferred"
    candidate_id: str


class VoteHeld(Wire):
    type: Literal["vote.held"] = "vote.held"
    task_id: str
    winner: str
    clusters: list[list[str]]
    """Candidates that behave alike, best first."""
    support: list[float]
    """For each cluster, its agreement with every candidate, added up."""
    reason: Literal["unopposed", "agreement", "tests", "review", "earliest"]


class CandidateRejected(Wire):
    type: Literal["candidate.rejected"] = "candidate.rejected"
    candidate_id: str
    reason: Literal["guarded", "conflict", "no_gain", "regression", "limit", "incomplete", "superseded", "denied"]
    detail: str
    result: str | None = None
    """The body that holds the `CheckResult`, if it got as far as a check."""
    stuck_in: list[str] = []
    """The files in which its task's tests failed."""
    foothold: str | None = None
    """A commit with this work on it, if a later attempt may stack on that."""
    foothold_base: str | None = None
    """The head under that commit."""
    obstacle: str | None = None
    """What the goal needs and no quick reply can do, if that is why."""


class Merged(Wire):
    type: Literal["merged"] = "merged"
    candidate_ids: list[str]
    old: str
    new: str
    score: Score


class GoalJudged(Wire):
    """What the head shows of the goal. It follows an agent's merge, and a quick one that leaves a part undone."""

    type: Literal["goal.judged"] = "goal.judged"
    shown_by: Literal["check", "own_tests"] | None
    """What tells the new code from the old."""
    evidence: Evidence
    """Without what the score and the review will say."""
    program: str | None = None
    """The head without an agent's tests, if the user's tests were scored on that too."""
    leaves_failures: bool = False
    """The agent holds that the tests which still fail are not its work."""


class GoalLeft(Wire):
    """An agent submitted no further change, and said why."""

    type: Literal["goal.left"] = "goal.left"
    conversation: str
    caveat: str


class GoalReviewed(Wire):
    type: Literal["goal.reviewed"] = "goal.reviewed"
    task_id: str
    missing: list[str]
    """The parts of the goal that the reviewer did not find in the diff."""
    unusable: str = ""
    """Why its reply could not be used."""


class TestsWritten(Wire):
    type: Literal["tests.written"] = "tests.written"
    files: list[str]
    """The files that the tester may revise."""
    command: str
    """What runs them."""
    stubs: str
    """The commit on which they must fail."""


class TestsRevised(Wire):
    type: Literal["tests.revised"] = "tests.revised"
    files: list[str]


class PlanDiscarded(Wire):
    """The plan was unusable, so the task stays as it was."""

    type: Literal["plan.discarded"] = "plan.discarded"
    task_id: str
    detail: str


Payload = (
    SourceReceived
    | ModeChosen
    | ProjectFileRead
    | CheckFound
    | FirstCheckRan
    | HeadRechecked
    | FlakyFound
    | CandidateSubmitted
    | CandidatePassed
    | CandidateObserved
    | CandidatePreferred
    | VoteHeld
    | CandidateRejected
    | Merged
    | GoalJudged
    | GoalLeft
    | GoalReviewed
    | TestsWritten
    | TestsRevised
    | PlanDiscarded
)
