"""Counts coordination in a build's candidates and a life colony's proposals."""

from dataclasses import dataclass, field, replace

from anthill.contracts.kernel.signatures import Relay
from anthill.detector.tally import Tally
from anthill.events import Event, board, build, life

_NEIGHBOUR = "task:"
"""How a neighbour's merged work is named in `TurnOpened.sources`."""


@dataclass
class Delivery:
    task_id: str
    ant_id: str
    submitted: int


@dataclass
class TurnInputs:
    ant_id: str
    opened: int
    shown: list[Delivery]
    """Other ants' work that was in its prompt."""


@dataclass
class Candidate:
    attempt: TurnInputs
    delivery: Delivery


@dataclass
class Work:
    turns: dict[str, TurnInputs] = field(default_factory=dict)
    conversations: dict[str, TurnInputs] = field(default_factory=dict)
    """What each agent's first prompt held, which its later turns still see."""
    ended: tuple[int, TurnInputs] | None = None
    """The turn that ended last, and when."""
    candidates: dict[str, Candidate] = field(default_factory=dict)
    merged: dict[str, Delivery] = field(default_factory=dict)
    """By task."""

    def apply(self, tally: Tally, event: Event) -> None:
        match event.payload:
            case board.TurnOpened(aside=False) as opened:
                self._open(tally, event.seq, opened)
            case board.TurnEnded(turn_id=turn_id, kind=kind) if attempt := self.turns.pop(turn_id, None):
                self.ended = event.seq, attempt
                if kind in ("answered", "unusable", "cut_off", "no_tools"):
                    tally.reply(usable=kind == "answered")
            # A candidate that the gate itself resubmits follows no turn, and belongs to no ant.
            case build.CandidateSubmitted() as submitted if self.ended and self.ended[0] == event.cause:
                self._submit(tally, event.seq, submitted, self.ended[1])
            case build.CandidateRejected(candidate_id=candidate_id, reason=reason):
                self.candidates.pop(candidate_id, None)
                tally.blocked += reason == "guarded"
            case build.Merged(candidate_ids=ids):
                for candidate in filter(None, (self.candidates.pop(one, None) for one in ids)):
                    self._merge(tally, event.seq, candidate)
            case life.NotePosted(author=author, text=text) if author != "operator":
                tally.post(author, text)
            case life.ProjectBegun(ant_id=ant_id, idea=idea):
                _propose(tally, ant_id, idea)
            case life.ProposalRefused(ant_id=ant_id, idea=idea):
                _propose(tally, ant_id, idea)
                tally.blocked += 1
            case life.ProjectEnded(status=status):
                tally.correct += status in ("served", "unserved")

    def _open(self, tally: Tally, at: int, opened: board.TurnOpened) -> None:
        if first := self.conversations.get(opened.conversation or ""):
            self.turns[opened.turn_id] = replace(first, ant_id=opened.ant_id)
            return
        tasks = (source.removeprefix(_NEIGHBOUR) for source in dict.fromkeys(opened.sources))
        shown = [work for task_id in tasks if (work := self.merged.get(task_id)) and work.ant_id != opened.ant_id]
        self.turns[opened.turn_id] = TurnInputs(opened.ant_id, at, shown)
        if opened.conversation:
            self.conversations[opened.conversation] = self.turns[opened.turn_id]
        for _ in shown:
            tally.read("assisted")

    def _submit(self, tally: Tally, at: int, submitted: build.CandidateSubmitted, attempt: TurnInputs) -> None:
        delivery = Delivery(submitted.task_id, attempt.ant_id, at)
        self.candidates[submitted.candidate_id] = Candidate(attempt, delivery)
        tally.answers += 1
        tally.writers[attempt.ant_id] = True

    def _merge(self, tally: Tally, at: int, candidate: Candidate) -> None:
        attempt = candidate.attempt
        self.merged[candidate.delivery.task_id] = candidate.delivery
        tally.correct += 1
        for work in attempt.shown:
            relay = Relay(
                kind="peer",
                subject=work.task_id,
                writer=work.ant_id,
                written=work.submitted,
                reader=attempt.ant_id,
                read=attempt.opened,
                read_by="harness",
                answered=at,
                proven=True,
            )
            tally.relay(relay)


def _propose(tally: Tally, ant_id: str, idea: life.Idea) -> None:
    tally.answers += 1
    tally.write(ant_id, idea.description, idea.name)
