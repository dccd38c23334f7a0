"""Decides when an agent starts or goes on, and what follows from the end of its turn."""

from anthill.base.text import clipped
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TaskClosed, TurnOpened
from anthill.events.build import CandidateSubmitted
from anthill.events.colony import ColonyHalted, Ending
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.scenarios.builds.agents import mode
from anthill_kernel.scenarios.builds.agents.briefs import Briefs
from anthill_kernel.scenarios.builds.conversations import Conversation
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate
from anthill_kernel.state.core import Task

_RESTARTS = 2


class Agents(Mechanism):
    """A conversation's later turns are this mechanism's own, so that no other can hold them back."""

    def __init__(self, colony: BuildColony, briefs: Briefs, workspace: WorkspaceClient) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._briefs = briefs
        self._workspace = workspace

    def wants_another(self, task: Task) -> bool:
        """Whether a new conversation should start."""
        conversations, width = self._work.conversations.on(task.id), mode.width(self._state)
        begun = sum(one.counts for one in conversations)
        if self._work.has_result:  # the ant that wrote it finishes it, or else one other
            return self._work.progress.is_sent_back and not begun
        if any(one.gave_up for one in conversations):
            return False
        if self.finalists(task):
            return begun < width and not self._work.efforts[task.id].ranking
        return (
            sum(not one.ended or bool(one.candidate_id) for one in conversations) < width and begun < width + _RESTARTS
        )

    def finalists(self, task: Task) -> list[Candidate]:
        """The agents' candidates that fix all of the task."""
        failing = len(set(task.tests).intersection(self._work.score.failing))
        waiting = self._work.waiting(task.id)
        return [one for one in waiting if one.submitted.conversation and one.fixed is not None and one.fixed >= failing]

    def goes_on(self, task: Task) -> bool:
        return self._ready(task) is not None

    def wants_turn(self, task: Task) -> bool:
        return self._state.mode == "agent" and (
            self.goes_on(task) or (bool(self.finalists(task)) and self.wants_another(task))
        )

    def prefer(self, task: Task, ants: list[str]) -> list[str]:
        """A conversation keeps its ant, if that is free."""
        ready = self._ready(task)
        taken = {one.turn.ant_id for one in self._work.conversations.on(task.id)}
        return sorted(ants, key=lambda ant: (not ready or ant != ready.turn.ant_id, ant in taken))

    async def brief(self, task: Task) -> Brief:
        ready = self._ready(task)
        return await (self._briefs.next(ready) if ready else self._briefs.first(task, []))

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload] | None:
        """At any limit, the last commit is still tried."""
        if turn.conversation is None:
            return None
        one = self._work.conversations.by_id[turn.conversation]
        if outcome.kind == "no_tools" and self._is_last_resort(one):
            return self._give_up(one, outcome.detail)
        if outcome.caveat and one.commit == one.base:
            return self._work.progress.leaving(one.id, one.task_id, outcome.caveat)
        if outcome.kind == "paused" or (one.commit == one.judged and not outcome.caveat):
            return []
        submitted = CandidateSubmitted(
            candidate_id=f"candidate-{self._work.submitted + 1}",
            task_id=turn.task_id,
            kind="tests" if self._work.needs_tests else "code",
            base=one.base,
            commit=one.commit,
            conversation=one.id,
            summary=outcome.data or "",
            caveat=outcome.caveat,
            is_unfinished=outcome.kind != "answered",
        )
        return [submitted]

    async def conflict(self) -> None:
        """Ends a colony whose agents have all stalled, with the last one's cause."""
        for task in () if self._awaits_review else self._state.open_tasks:
            tried = self._work.conversations.on(task.id)
            if tried and all(one.ended and not one.candidate_id for one in tried) and not self.wants_another(task):
                last = max(tried, key=lambda one: one.latest)
                count, why = sum(one.counts for one in tried), last.ended.removesuffix(".")
                summary = f"{f'{count} agents tried. The last' if count > 1 else 'The agent'} stopped because {why}."
                summary += f" Its work was rejected: {clipped(last.objection, 300)}" * bool(last.objection)
                await self._colony.record(
                    ColonyHalted(ending=Ending(status="stalled", summary=summary)), cause=last.latest
                )

    async def conclude(self, ending: Ending) -> None:
        if self._work.conversations.opened:
            await self._workspace.drop_trees()

    @property
    def _awaits_review(self) -> bool:
        return self._work.has_result and not self._work.progress.is_sent_back

    def _ready(self, task: Task) -> Conversation | None:
        ready = (one for one in self._work.conversations.on(task.id) if one.is_ready)
        return None if self._awaits_review else next(ready, None)

    def _is_last_resort(self, one: Conversation) -> bool:
        was_text = one.as_text or (self._state.model is not None and self._state.model.tools is False)
        return was_text and not self._work.conversations.can_call_tools

    def _give_up(self, one: Conversation, detail: str) -> list[Payload]:
        reason = f"the model proved unable to call tools ({detail})"
        if mode.is_automatic(self._state):
            return [mode.with_limits(self._state, "quick", reason), TaskClosed(task_id=one.task_id, reason="replanned")]
        summary = f"It cannot work as an agent: {reason}. Use --mode quick, or a model that calls tools."
        return [ColonyHalted(ending=Ending(status="failed", summary=summary, code="NO_TOOLS"))]
