"""A build's state, folded from the event log: commits, score, candidates at the gate and attempts per task."""

from collections.abc import Collection
from functools import cached_property
from itertools import islice
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from anthill.base.text import clipped
from anthill.events import Event, approvals, board, build
from anthill.events.build import Score
from anthill.selection.wire import LeftOut
from anthill_kernel.scenarios.builds.conversations import Conversations
from anthill_kernel.scenarios.builds.progress import Progress
from anthill_kernel.state.colony import Colony, Standing, Work

MAX_RECHECKS = 10
_REASON_CHARACTERS = 200
_REASONS_WITH_FEEDBACK = ("guarded", "regression", "limit", "incomplete")
_Consent = Literal["pending", "given", "refused"] | None
_CONSENT: dict[str, _Consent] = {"approved": "given", "withdrawn": None}


class Candidate(BaseModel):
    submitted: build.CandidateSubmitted
    latest: int
    """The `seq` of the last event about this candidate."""
    fixed: int | None = None
    """How many tests it fixes, once it has passed its trial."""
    observed: build.CandidateObserved | None = None
    preferred: bool = False
    consent: _Consent = None
    """The state of its approval request, if one was made."""
    objection: str = ""

    @property
    def id(self) -> str:
        return self.submitted.candidate_id

    @property
    def task_id(self) -> str:
        return self.submitted.task_id

    @property
    def by_agent(self) -> bool:
        return self.submitted.conversation is not None


class Foothold(BaseModel):
    """An unmerged candidate that later attempts may stack on."""

    commit: str
    base: str
    depth: int
    result: str | None
    stuck_in: list[str]
    uses: int = 0


class Effort(BaseModel):
    """The record of the attempts at one task."""

    failures: int = 0
    feedback: str = ""
    """Why the last reply was not used, for the next prompt."""
    foothold: Foothold | None = None
    purposes: list[str] = []
    tried_before_vote: int = 0
    """How many attempts had begun when a candidate was first observed. Later ones are replicas."""
    reviewed: bool = False
    ranking: list[str] = []
    """The candidates of its last vote, best first."""
    rejected: int = 0
    """The `seq` of its last rejection."""
    closed_by: int = 0
    """The event that made its task close."""
    reasons: dict[str, int] = {}
    """Why replies were not used, and how often."""
    obstacle: str = ""
    obstructed: int = 0
    """How many replies in a row have met `obstacle`."""

    def note(self, reason: str, obstacle: str | None = None) -> None:
        reason = clipped(reason, _REASON_CHARACTERS)
        self.reasons[reason] = self.reasons.get(reason, 0) + 1
        self.obstructed = 1 + self.obstructed * (obstacle == self.obstacle) if obstacle else 0
        self.obstacle = obstacle or ""


class BuildState(Work):
    model_config = ConfigDict(serialize_by_alias=True)

    base: str = ""
    origin: str | None = None
    left_out: list[LeftOut] = []
    subjects: list[str] = []
    summary: str = ""
    merged_at: float = 0
    project_file: build.ProjectFileRead | None = None
    head: str = ""
    head_event: int = 1
    surfaced: dict[str, int] = {}
    """For each failing test, the event since which it is known to fail."""
    commands: list[str] = []
    score: Score = Score(passing=0, failing=[], result="")
    first_check: build.FirstCheckRan | None = Field(None, alias="baseline")
    """Stored snapshots have it under the name of its event."""
    at_the_start: list[str] = []
    """The tests that failed before any code was written."""
    flaky: list[str] = []
    rechecks: int = 0
    timeouts: int = 0
    written: build.TestsWritten | None = None
    revisions: int = 0
    """Turns spent on revising generated tests."""
    candidates: dict[str, Candidate] = {}
    submitted: int = 0
    efforts: dict[str, Effort] = {}
    asides: set[str] = set()
    """Open turns that are not attempts, and so do not count in an `Effort`."""
    origins: dict[str, tuple[str, int]] = {}
    """For each commit that a turn was given: the head under it, and how many candidates lie between."""
    conversations: Conversations = Conversations()
    progress: Progress = Progress()

    @property
    def unrelated(self) -> list[str]:
        """The tests that failed at the start, and have nothing to do with the goal."""
        return self.first_check.unrelated if self.first_check else []

    @property
    def owed(self) -> list[str]:
        """The failing tests that the goal needs fixed."""
        unrelated = set(self.unrelated)
        return [test for test in self.score.failing if test not in unrelated] if unrelated else self.score.failing

    @property
    def needs_tests(self) -> bool:
        if self.first_check is None or self.written or self.progress.judged:
            return False
        return self.first_check.tests_first or (self.head == self.base and not self.owed)  # it was only flaky

    @property
    def needs_recheck(self) -> bool:
        return self.are_flaky(self.owed or self.score.failing)

    @property
    def has_result(self) -> bool:
        """Whether the tests ask for no more work. A review still may."""
        if self.first_check is None or self.needs_tests or self.needs_recheck:
            return False
        return not self.owed or bool(self.progress.judged and self.progress.judged.leaves_failures)

    def are_flaky(self, tests: Collection[str]) -> bool:
        """Whether all these tests are flaky and rechecks are left, so that rerunning beats spending tokens."""
        return bool(tests and self.flaky) and set(tests) <= set(self.flaky) and self.rechecks < MAX_RECHECKS

    def waiting(self, task_id: str) -> list[Candidate]:
        return list(self._waiting.get(task_id, ()))

    def winner(self, task_id: str) -> str | None:
        """The best candidate of the task's last vote that is still at the gate."""
        return next((one for one in self.efforts[task_id].ranking if one in self.candidates), None)

    @cached_property
    def _waiting(self) -> dict[str, list[Candidate]]:
        """Candidates by task. Cached, because every task is looked up after every event."""
        waiting: dict[str, list[Candidate]] = {}
        for candidate in self.candidates.values():
            waiting.setdefault(candidate.task_id, []).append(candidate)
        return waiting

    def standing(self) -> Standing:
        return Standing(
            base=self.base or None,
            head=self.head or None,
            passing=self.score.passing,
            failing=self.score.failing,
            flaky=self.flaky,
            origin=self.origin or self.base or None,
            left_out=self.left_out,
            subjects=self.subjects,
            summary=self.summary,
            merged_at=self.merged_at,
            own_check=self.written.command if self.written else None,
        )

    def apply(self, event: Event) -> None:
        vars(self).pop("_waiting", None)
        self.conversations.apply(event)
        self.progress.apply(event)
        match event.payload:
            case build.SourceReceived(base=base) as source:
                self.origin, self.left_out, self.subjects = source.origin, source.left_out, source.subjects
                self.base, self.head, self.head_event = base, base, event.seq
            case build.ProjectFileRead() as read:
                self.project_file = read
            case build.FirstCheckRan() as first_check:
                self.first_check, self.commands, self.at_the_start = (
                    first_check,
                    first_check.commands,
                    first_check.score.failing,
                )
                self._move_head(self.head, first_check.score, event.seq)
            case build.HeadRechecked(score=score):
                self.rechecks += 1
                self._move_head(self.head, score, event.seq)
            case build.FlakyFound(tests=tests):
                self.flaky = sorted({*self.flaky, *tests})
            case build.TestsWritten() as written:
                self.written, self.at_the_start = written, self.score.failing
                self.commands = [*self.commands, written.command]
            case build.Merged() as merged:
                batch = [self.candidates[key].submitted for key in merged.candidate_ids if key in self.candidates]
                self.summary = next((one.summary for one in batch if one.summary), self.summary)
                self.merged_at, self.progress.is_unfinished = event.ts, any(one.is_unfinished for one in batch)
                self._move_head(merged.new, merged.score, event.seq)
                self.candidates = {
                    key: kept for key, kept in self.candidates.items() if key not in merged.candidate_ids
                }
            case _:
                self._apply_attempt(event)

    def _apply_attempt(self, event: Event) -> None:
        match event.payload:
            case board.TaskPosted(task_id=task_id, parent=parent):
                # The tester's draft was the first reply to the tasks that its tests make.
                draft = next((one for one in islice(self.efforts.values(), 1) if "tests" in one.purposes), Effort())
                self.efforts[task_id] = Effort(
                    purposes=["plan"] if parent else [], obstacle=draft.obstacle, obstructed=min(draft.obstructed, 2)
                )
            case board.TaskClosed(task_id=task_id):
                self.efforts[task_id].closed_by = event.cause or event.seq
            case board.TurnOpened() as opened if opened.aside:
                self.asides.add(opened.turn_id)
                self.efforts[opened.task_id].reviewed |= opened.purpose == "review"
            case board.TurnEnded(turn_id=turn_id) if turn_id in self.asides:
                self.asides.remove(turn_id)
            case board.TurnOpened() as opened:
                effort = self.efforts[opened.task_id]
                effort.purposes.append(opened.purpose)
                effort.feedback = ""
                self.revisions += opened.purpose == "revise"
                if effort.foothold and effort.foothold.commit == opened.commit:
                    effort.foothold.uses += 1
            case board.TurnEnded() as ended if ended.kind not in ("answered", "paused"):
                self.efforts[ended.task_id].failures += 1
                self.efforts[ended.task_id].feedback = ended.detail if ended.kind in ("unusable", "cut_off") else ""
                if ended.kind in ("unusable", "cut_off"):
                    self.efforts[ended.task_id].note(ended.detail)
            case build.CandidateSubmitted() as submitted:
                self.candidates[submitted.candidate_id] = Candidate(submitted=submitted, latest=event.seq)
                self.submitted += 1
            case _:
                self._apply_verdict(event)

    def _apply_verdict(self, event: Event) -> None:
        match event.payload:
            case build.CandidatePassed(candidate_id=candidate_id, fixed=fixed):
                self.candidates[candidate_id].fixed, self.candidates[candidate_id].latest = fixed, event.seq
            case build.CandidateObserved(candidate_id=candidate_id) as observed:
                self.candidates[candidate_id].observed, self.candidates[candidate_id].latest = observed, event.seq
                effort = self.efforts[self.candidates[candidate_id].task_id]
                effort.tried_before_vote = effort.tried_before_vote or len(effort.purposes)
            case build.CandidatePreferred(candidate_id=candidate_id):
                self.candidates[candidate_id].preferred, self.candidates[candidate_id].latest = True, event.seq
            case build.VoteHeld() as vote:
                self.efforts[vote.task_id].ranking = [member for cluster in vote.clusters for member in cluster]
                self.candidates[vote.winner].latest = event.seq
            case build.CandidateRejected() as rejected:
                self._reject(rejected, event.seq)
            case approvals.ApprovalRequested(candidate_id=str(candidate_id)):
                self.candidates[candidate_id].consent, self.candidates[candidate_id].latest = "pending", event.seq
            case approvals.ApprovalResolved() as resolved if one := self.candidates.get(resolved.candidate_id or ""):
                one.consent, one.latest = _CONSENT.get(resolved.verdict, "refused"), event.seq
                one.objection = resolved.objection if one.consent == "refused" else ""

    def _move_head(self, head: str, score: Score, seq: int) -> None:
        self.head, self.score, self.head_event = head, score, seq
        self.origins[head] = (head, 0)
        self.surfaced = {test: self.surfaced.get(test, seq) for test in score.failing}

    def _reject(self, rejected: build.CandidateRejected, seq: int) -> None:
        submitted = self.candidates.pop(rejected.candidate_id).submitted
        effort = self.efforts[submitted.task_id]
        effort.rejected = seq
        if rejected.reason not in ("conflict", "superseded"):
            effort.note(rejected.detail, rejected.obstacle)
        effort.failures += rejected.reason != "conflict"  # a conflict is redone as it was, on the new head
        # A denial of code is shown as a note, which outlasts the next attempt. A tester reads no notes.
        has_feedback = rejected.reason in _REASONS_WITH_FEEDBACK or (
            rejected.reason == "denied" and submitted.kind != "code"
        )
        effort.feedback = rejected.detail if has_feedback else ""
        self.timeouts += rejected.reason == "limit"
        if rejected.reason == "conflict" and submitted.depth:  # whatever else stacks on it would conflict too
            effort.foothold = None
        if rejected.foothold and rejected.foothold_base and not rejected.obstacle:
            depth = submitted.depth + 1
            effort.foothold = Foothold(
                commit=rejected.foothold,
                base=rejected.foothold_base,
                depth=depth,
                result=rejected.result,
                stuck_in=rejected.stuck_in,
            )
            self.origins[rejected.foothold] = (rejected.foothold_base, depth)


BuildColony = Colony[BuildState]
