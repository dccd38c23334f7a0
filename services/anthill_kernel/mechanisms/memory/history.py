"""Derives a colony's episodes and facts from its log, on demand. No model is called, and nothing is stored."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from anthill.base.text import clipped
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.attention.memory import MAX_TEXT, Episode, EpisodeKind, Predicate
from anthill.contracts.guardians.checks import CheckResult
from anthill.events import Event, board, build, colony
from anthill.store.event_log import EventLog
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.memory import wording
from anthill_kernel.mechanisms.memory.edits import Edit, edits_in
from anthill_kernel.mechanisms.memory.graph import Graph
from anthill_kernel.state.colony import Colony

ROUNDS_IN_AN_EPOCH = 5
_MAX_TIMES_SHOWN = 2
_HISTORIES_KEPT = 32


@dataclass
class PastAttempt:
    """A turn and what became of its candidate, or a candidate that needed no turn."""

    id: str
    task_id: str
    problem: str
    causes: list[str]
    turn: board.TurnOpened | None = None
    commits: tuple[str, ...] = ()
    """Its candidate's base and commit."""
    edits: list[Edit] = field(default_factory=list)
    """Known only if it merged or broke a test."""
    outcome: str | None = None
    result: str = ""


class History:
    def __init__(self, of: Colony[Any], log: EventLog, workspace: WorkspaceClient) -> None:
        self.graph = Graph()
        self.attempts: dict[str, PastAttempt] = {}
        self._colony = of
        self._log = log
        self._workspace = workspace
        self._reading = asyncio.Lock()
        self._seq = self._round = 0
        self._episodes: dict[str, Episode] = {}
        self._candidates: dict[str, PastAttempt] = {}
        self._within: dict[int | None, list[str]] = {}
        """The episodes that each event is part of. One that is part of none inherits those of its cause."""

    @property
    def episodes(self) -> list[Episode]:
        """Oldest first."""
        return list(self._episodes.values())

    def problem(self, task_id: str) -> str:
        """How a task's tests fail at present."""
        task = self._colony.state.tasks[task_id]
        errors = ((test, error) for test in task.tests for error in self.graph.objects(test, "fails_with"))
        return next((f"{wording.short(test)}: {error}" for test, error in errors), clipped(task.title, 200))

    def story(self, task_id: str, most: int = 4) -> list[str]:
        """The merge that led to a task, and the different ways in which its latest attempts ended."""
        causes = self._episodes[task_id].causes if task_id in self._episodes else []
        origin = [
            f"Before this task: {one.summary}" for one in self.episodes if one.episode_id in causes and one.lesson
        ]
        results = [one.result for one in self.attempts.values() if one.task_id == task_id and one.result]
        lines = [f"{results.count(result)} x {result}" for result in dict.fromkeys(results[::-1])]
        return [*origin[:1], *lines][:most]

    def spent(self, task_id: str) -> set[str]:
        """Sources that the task's attempts have been shown enough times, so a misleading one cannot spoil them all."""
        turns = (one.turn for one in self.attempts.values() if one.turn and one.task_id == task_id)
        shown = Counter(source for turn in turns for source in turn.sources)
        return {source for source, count in shown.items() if count >= _MAX_TIMES_SHOWN}

    async def result(self) -> list[Edit]:
        """All that a build has changed."""
        return await self._edits(self._colony.work.base, self._colony.work.head)

    async def catch_up(self) -> None:
        """It may be cancelled at any await: each event is either applied whole, or read again."""
        async with self._reading:
            events = [event async for event in self._log.read(self._colony.state.id, self._seq)]
            submitting = {event.cause for event in events if isinstance(event.payload, build.CandidateSubmitted)}
            for event in events:
                await self._colony.reached(event.seq)
                within = await self._apply(event, event.seq in submitting)
                self._within[event.seq] = self._within.get(event.cause, []) if within is None else within
                self._seq = event.seq

    async def _apply(self, event: Event, submits: bool) -> list[str] | None:
        """Returns the episodes that the event is part of."""
        match event.payload:
            case build.FirstCheckRan(score=score):
                await self._score(event, score)
                goal = clipped(self._colony.state.request.task, 300)
                self._add(event, "start", "start", f"{goal} ({score.passing} passing, {len(score.failing)} failing)")
                return ["start"]
            case build.HeadRechecked(score=score):
                await self._score(event, score)
            case build.FlakyFound(tests=tests):
                for test in tests:
                    self._set_facts(event, test, "is", ["flaky"])
            case board.TaskPosted() as posted:
                return [self._post(event, posted)]
            case board.TaskClosed(task_id=task_id):
                self._set_facts(event, task_id, "covers", [])
                self._set_facts(event, task_id, "suspects", [])
            case colony.RoundStarted(round=number):
                self._round = number
                return []
            case colony.RoundAudited() | colony.ColonyEnded():
                self._summarise(event)
                return []  # a round is bookkeeping, and causes nothing
            case _:
                return await self._apply_attempt(event, submits)
        return None

    async def _apply_attempt(self, event: Event, submits: bool) -> list[str] | None:
        match event.payload:
            case board.TurnOpened() as opened if not opened.aside:
                self._begin(event, opened.turn_id, opened.task_id).turn = opened
                self._set_facts(event, opened.ant_id, "works_on", [opened.task_id])
                return [opened.turn_id]
            case board.TurnEnded() as ended if (attempt := self.attempts.get(ended.turn_id)) and attempt.turn:
                self._set_facts(event, attempt.turn.ant_id, "works_on", [])
                if not submits:
                    result = f"No candidate: {clipped(ended.detail, 160) or ended.kind}."
                    self._finish(event, attempt, ended.kind, result)
                return [ended.turn_id]
            case build.CandidateSubmitted() as submitted:
                return [self._submit(event, submitted)]
            case build.CandidatePassed(candidate_id=candidate_id):
                return [self._candidates[candidate_id].id]
            case build.CandidateRejected() as rejected:
                await self._reject(event, rejected)
                return [self._candidates[rejected.candidate_id].id]
            case build.Merged() as merged:
                await self._merge(event, merged)
                return [self._candidates[candidate_id].id for candidate_id in merged.candidate_ids]
        return None

    def _post(self, event: Event, posted: board.TaskPosted) -> str:
        self._set_facts(event, posted.task_id, "covers", posted.tests)
        self._set_facts(event, posted.task_id, "suspects", posted.files)
        summary = self.problem(posted.task_id) + f" ({wording.named(posted.files)})" * bool(posted.files)
        causes = self._within.get(event.cause, [])
        self._add(event, "task", posted.task_id, summary, task_id=posted.task_id, causes=causes)
        return posted.task_id

    def _begin(self, event: Event, attempt_id: str, task_id: str) -> PastAttempt:
        self.attempts[attempt_id] = PastAttempt(
            attempt_id, task_id, self.problem(task_id), self._within.get(event.cause, [])
        )
        return self.attempts[attempt_id]

    def _submit(self, event: Event, submitted: build.CandidateSubmitted) -> str:
        causes = (self.attempts.get(cause) for cause in self._within.get(event.cause, []))
        turn = next((one for one in causes if one and not (one.commits or one.outcome)), None)
        attempt = turn or self._begin(event, submitted.candidate_id, submitted.task_id)
        attempt.commits, self._candidates[submitted.candidate_id] = (submitted.base, submitted.commit), attempt
        return attempt.id

    async def _reject(self, event: Event, rejected: build.CandidateRejected) -> None:
        attempt, lesson = self._candidates[rejected.candidate_id], None
        result = f"Rejected: {clipped(rejected.detail, 160)}."
        errors = await self._errors(rejected.result) if rejected.result else {}
        broken = max((test for test in errors if test in rejected.detail), key=len, default=None)
        if rejected.reason == "regression" and broken:
            attempt.edits = await self._edits(*attempt.commits)
            places = wording.named([edit.place for edit in attempt.edits])
            result = f"A change to {places} broke {wording.short(broken)}: {errors[broken]}."
            lesson = f"{result} That must keep passing."
            self._set_facts(event, attempt.id, "broke", [broken])
        elif own := [errors[test] for test in self._colony.state.tasks[attempt.task_id].tests if test in errors]:
            result = f"Rejected, with: {own[0]}."
        self._finish(event, attempt, rejected.reason, result, lesson)

    async def _merge(self, event: Event, merged: build.Merged) -> None:
        landed = [self._candidates[candidate_id] for candidate_id in merged.candidate_ids]
        for attempt in landed:
            attempt.edits = await self._edits(*attempt.commits)
        owners = {test: one.id for one in landed for test in self._colony.state.tasks[one.task_id].tests}
        for test in await self._score(event, merged.score):
            self._set_facts(event, test, "mended_by", [owners[test]] if test in owners else [one.id for one in landed])
        for attempt in landed:
            places, change = wording.named([edit.place for edit in attempt.edits]), wording.change(attempt.edits)
            self._set_facts(
                event, attempt.id, "changed", [f"{edit.path}::{edit.name}".rstrip(":") for edit in attempt.edits]
            )
            result = f"Mended in {places}" + (f": {change}." if change else ".")
            self._finish(event, attempt, "merged", result, f"{attempt.problem}. {result}" if change else None)

    def _finish(self, event: Event, attempt: PastAttempt, outcome: str, result: str, lesson: str | None = None) -> None:
        attempt.outcome, attempt.result = outcome, result
        fields = {"task_id": attempt.task_id, "outcome": outcome, "lesson": lesson, "causes": attempt.causes}
        self._add(event, "attempt", attempt.id, f"{attempt.problem}. {result}", **fields)

    def _summarise(self, event: Event) -> None:
        """Summarises the round and the epoch. Runs again at the end, since turns may finish after the last audit."""
        if not self._round:
            return
        self._period(event, "round", self._round, self._round)
        if self._round % ROUNDS_IN_AN_EPOCH == 0 or isinstance(event.payload, colony.ColonyEnded):
            earlier = (self._round - 1) // ROUNDS_IN_AN_EPOCH
            self._period(event, "epoch", earlier + 1, earlier * ROUNDS_IN_AN_EPOCH + 1)

    def _period(self, event: Event, kind: EpisodeKind, number: int, first_round: int) -> None:
        inside = [episode for episode in self._episodes.values() if episode.round_num >= first_round]
        fixed = {
            fact.subject: None for fact in self.graph.find(None, "mended_by", None) if fact.round_num >= first_round
        }
        summary = wording.of_period(f"{kind.title()} {number}", inside, list(fixed), self.graph.subjects("fails_with"))
        below = ("round",) if kind == "epoch" else ("task", "attempt")
        self._add(
            event, kind, f"{kind}-{number}", summary, parts=[one.episode_id for one in inside if one.kind in below]
        )

    async def _score(self, event: Event, score: build.Score) -> list[str]:
        """Returns the tests that no longer fail."""
        errors = await self._errors(score.result)
        fixed = [test for test in self.graph.subjects("fails_with") if test not in errors]
        for test in (*fixed, *errors):
            self._set_facts(event, test, "fails_with", [errors[test]] if test in errors else [])
        return fixed

    async def _errors(self, body: str) -> dict[str, str]:
        result = await self._colony.fetch(body, CheckResult)
        return {test: wording.gist(case.message) for test, case in result.failing.items()}

    async def _edits(self, base: str, commit: str) -> list[Edit]:
        return await asyncio.to_thread(edits_in, await self._workspace.file_diffs(base, commit))

    def _set_facts(self, event: Event, subject: str, predicate: Predicate, objects: Iterable[str]) -> None:
        self.graph.state(subject, predicate, objects, event, self._round)

    def _add(self, event: Event, kind: EpisodeKind, episode_id: str, summary: str, **fields: Any) -> None:
        self._episodes.pop(episode_id, None)
        self._episodes[episode_id] = Episode(
            episode_id=episode_id,
            kind=kind,
            seq=event.seq,
            timestamp=event.ts,
            round_num=self._round,
            summary=summary[:MAX_TEXT],
            **fields,
        )


async def history_of(of: Colony[Any], services: Services) -> History:
    """The colony's history, up to date. It needs no embedding model and no mechanism switched on."""
    history = _cached_history(of, services.log, services.workspace)
    await history.catch_up()
    return history


@lru_cache(_HISTORIES_KEPT)
def _cached_history(of: Colony[Any], log: EventLog, workspace: Callable[[str], WorkspaceClient]) -> History:
    return History(of, log, workspace(of.state.id))
