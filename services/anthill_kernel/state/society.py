"""The society's fold over a colony's events: each ant's record, whose work helped it, edges, weights and groups."""

from pydantic import BaseModel

from anthill.contracts.attention.routing import Edge
from anthill.events import Event, ants, board, build, colony, society
from anthill_kernel.state.core import ColonyState

MAX_DELIVERIES = 512
"""Older merged work is no longer offered to anyone."""
SOURCE = "task:"
"""How a note of a neighbour's work is named in `TurnOpened.sources`."""
_JOINT_ROUNDS = 3


class Ant(BaseModel):
    temperament: float = 1
    """It multiplies the temperature of the ant's samples."""
    parent_id: str | None = None
    merges: int = 0
    children: int = 0
    misses: int = 0
    """Attempts that failed since its last merge or repair."""
    repaired: bool = False
    rounds_alone: int = 0
    """Routed rounds in a row in which no edge touched its work."""
    last_merge: int = 0
    """The round of its last merge."""
    latest: int = 1
    """Its last miss, merge or repair, or its birth."""
    unrewarded: list[int] = []
    """The merges for which it is still owed a child."""


class Authorship(BaseModel):
    ant_id: str
    task_id: str
    helpers: list[str]
    """The other ants whose work was in its prompt."""


class Delivery(BaseModel):
    """An ant's change, from `base` to `commit`."""

    attempt: Authorship
    base: str
    commit: str


class JointMerge(BaseModel):
    round: int
    pair: tuple[str, str]
    event: int = 1


class TiesState(BaseModel):
    ants: dict[str, Ant] = {}
    """Dead ants included."""
    round_event: int = 1
    turns: dict[str, Authorship] = {}
    latest_attempts: dict[str, Authorship] = {}
    """For each open task, the last attempt that was answered."""
    candidates: dict[str, Delivery] = {}
    delivered: dict[str, Delivery] = {}
    """What merged, by task."""
    merge_event: int = 1
    holders: dict[str, str] = {}
    allotment_event: int = 0
    routed_round: int = 0
    edges: dict[str, list[Edge]] = {}
    """Into each task, strongest first."""
    places: dict[str, int] = {}
    """Each task's place in the order."""
    credit: dict[str, dict[str, float]] = {}
    """Earned since the weights were last updated."""
    credit_event: int = 1
    weights: dict[str, dict[str, float]] = {}
    weighed_round: int = 0
    weights_event: int = 1
    death_event: int = 1
    joint_merges: list[JointMerge] = []
    """The joint merges of the last three rounds."""
    factions: list[list[str]] = []
    institutions: dict[str, list[str]] = {}
    institutions_founded: int = 0

    def ant(self, ant_id: str) -> Ant:
        return self.ants.get(ant_id) or Ant()

    def team_of(self, ant_id: str, state: ColonyState) -> str:
        """The ant's institution, or else the team that it or its ancestor was given."""
        return self.institution_of(ant_id) or self.given_team(ant_id, state)

    def institution_of(self, ant_id: str | None) -> str:
        return next((name for name, members in self.institutions.items() if ant_id in members), "")

    def given_team(self, ant_id: str, state: ColonyState) -> str:
        while parent := self.ant(ant_id).parent_id:
            ant_id = parent
        return state.teams.get(ant_id, "")

    def apply(self, event: Event, state: ColonyState) -> None:
        """`state` has already applied the event."""
        if not state.mechanisms:
            return
        match event.payload:
            case colony.RoundStarted(round=number):
                self.round_event = event.seq
                self.joint_merges = [joint for joint in self.joint_merges if number - joint.round < _JOINT_ROUNDS]
            case ants.AntBorn(ant_id=ant_id, parent_id=str(parent), traits=traits):
                self.ants[ant_id] = Ant(temperament=float(traits["temperament"]), parent_id=parent, latest=event.seq)
                proven = self.ants.setdefault(parent, Ant())
                proven.children, proven.unrewarded = proven.children + 1, proven.unrewarded[1:]
            case ants.AntDied():
                self.death_event = event.seq
            case ants.AntRetuned(ant_id=ant_id, traits=traits):
                ant = self._record(ant_id, event)
                ant.temperament, ant.misses, ant.repaired = float(traits["temperament"]), 0, True
            case society.TasksAllotted(holders=holders):
                self.holders, self.allotment_event = holders, event.seq
            case society.AttentionRouted() as routed:
                self._route(routed, state)
            case society.RoutingFailed(round=number):
                self.routed_round, self.edges, self.places = number, {}, {}
            case society.WeightsUpdated(round=number, weights=weights):
                self.weighed_round, self.weights, self.credit, self.weights_event = number, weights, {}, event.seq
            case society.FactionsChanged(factions=factions):
                self.factions = factions
            case society.InstitutionFounded(institution_id=name, members=members):
                self.institutions[name] = members
                self.institutions_founded += 1
            case society.InstitutionDissolved(institution_id=name):
                del self.institutions[name]
            case _:
                self._apply_work(event, state)

    def _apply_work(self, event: Event, state: ColonyState) -> None:
        match event.payload:
            case board.TurnOpened(aside=False) as opened:
                read = (self.delivered.get(source.removeprefix(SOURCE)) for source in opened.sources)
                helpers = sorted({work.attempt.ant_id for work in read if work} - {opened.ant_id})
                self.turns[opened.turn_id] = Authorship(ant_id=opened.ant_id, task_id=opened.task_id, helpers=helpers)
            case board.TurnEnded() as ended if attempt := self.turns.pop(ended.turn_id, None):
                if (ended.kind == "answered" or state.mode == "agent") and state.tasks[ended.task_id].open:
                    self.latest_attempts[ended.task_id] = attempt
                elif ended.kind in ("unusable", "cut_off"):
                    self._miss(attempt, event)
            case board.TaskClosed(task_id=task_id):
                self.latest_attempts.pop(task_id, None)
            case build.CandidateSubmitted(kind="code") as sent if attempt := self.latest_attempts.get(sent.task_id):
                self.candidates[sent.candidate_id] = Delivery(attempt=attempt, base=sent.base, commit=sent.commit)
            case build.CandidateRejected() as rejected if work := self.candidates.pop(rejected.candidate_id, None):
                if rejected.reason not in ("superseded", "conflict"):
                    self._miss(work.attempt, event)
            case build.Merged(candidate_ids=ids):
                for work in filter(None, (self.candidates.pop(candidate_id, None) for candidate_id in ids)):
                    self._merge(work, event, state.round)

    def _record(self, ant_id: str, event: Event) -> Ant:
        ant = self.ants.setdefault(ant_id, Ant())
        ant.latest = event.seq
        return ant

    def _miss(self, attempt: Authorship, event: Event) -> None:
        self._record(attempt.ant_id, event).misses += 1
        for helper in attempt.helpers:
            self.credit.setdefault(helper, {}).setdefault(attempt.ant_id, 0)
            self.credit_event = event.seq

    def _merge(self, work: Delivery, event: Event, number: int) -> None:
        attempt = work.attempt
        ant = self._record(attempt.ant_id, event)
        ant.merges, ant.misses, ant.repaired, ant.last_merge = ant.merges + 1, 0, False, number
        ant.unrewarded.append(event.seq)
        self.delivered[attempt.task_id], self.merge_event = work, event.seq
        if len(self.delivered) > MAX_DELIVERIES:
            del self.delivered[next(iter(self.delivered))]
        for helper in attempt.helpers:
            self.credit.setdefault(helper, {})[attempt.ant_id] = 1
            self.credit_event = event.seq
            pair = (min(helper, attempt.ant_id), max(helper, attempt.ant_id))
            self.joint_merges.append(JointMerge(round=number, pair=pair, event=event.seq))

    def _route(self, routed: society.AttentionRouted, state: ColonyState) -> None:
        self.routed_round, self.edges = routed.round, {}
        self.places = {task_id: place for place, task_id in enumerate(routed.order)}
        for edge in sorted(routed.edges, key=lambda edge: -edge.score):
            self.edges.setdefault(edge.target, []).append(edge)
        owners = self.holders | {task_id: work.attempt.ant_id for task_id, work in self.delivered.items()}
        tied = {owners.get(task_id) for edge in routed.edges for task_id in (edge.source, edge.target)}
        for ant_id in state.ants:
            ant = self.ants.setdefault(ant_id, Ant())
            ant.rounds_alone = 0 if ant_id in tied else ant.rounds_alone + 1
