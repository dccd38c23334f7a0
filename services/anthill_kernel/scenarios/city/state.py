"""A city's state, folded from the event log: its town, its citizens' memories, and its crises and debates."""

from typing import ClassVar, Literal

from pydantic import BaseModel

from anthill.contracts.scenarios.worlds import World
from anthill.events import Event, city, governance
from anthill.events.colony import ColonyEnded, RoundStarted
from anthill.events.society import FactionsChanged
from anthill.events.steering import ColonyExtended
from anthill_kernel.scenarios.city.town import Town
from anthill_kernel.state.colony import Colony, Work
from anthill_kernel.state.councils import ENDED

MAX_MEMORIES = 16
CALM = 0.05
"""The fear of a citizen with nothing to be afraid of."""
RIVALRY = -0.4

MemoryKind = Literal["said", "heard", "reflection", "crisis", "policy"]
Input = city.CitizenSpoke | city.CrisisBegan | city.CrisisResolved | city.PolicyEnacted
"""The events that change a town but do not come from its rules."""


class Memory(BaseModel):
    seq: int
    tick: int
    kind: MemoryKind
    text: str


class Crisis(BaseModel):
    began: city.CrisisBegan
    seq: int
    tick: int
    resolved_tick: int | None = None
    resolved_by: Literal["user", "time"] | None = None


class Debate(BaseModel):
    council_id: str
    institution: str
    crisis_id: str
    seq: int
    tick: int
    status: Literal["open", "adjourned", "enacted", "scored"] = "open"
    reason: str = ""
    """The reason for its verdict, or for having none."""
    policy: str | None = None
    cost: int = 0
    enacted_seq: int | None = None
    enacted_tick: int | None = None
    scored: city.PolicyScored | None = None


class CityTurn(BaseModel):
    """A citizen has been prompted, and has yet to reply."""

    prompted: city.CitizenPrompted
    seq: int


class Fork(BaseModel):
    """The town just before a verdict, and everything else that has reached it since, by tick."""

    town: Town
    inputs: dict[int, list[Input]] = {}


class CityState(Work):
    takes_hints: ClassVar[bool] = False

    founded: city.CityFounded | None = None
    tick_seconds: float = 1
    town: Town = Town()
    tick_event: int = 1
    """The `seq` of the last tick, or of `city.founded` before the first."""
    mean_fear: list[float] = []
    """At each tick, from the first."""
    affinities: dict[str, dict[str, float]] = {}
    """By a citizen, then by one whom it has heard: how much it likes them, from -1 to 1."""
    factions: list[list[str]] = []
    memories: dict[str, list[Memory]] = {}
    """By citizen, oldest first."""
    crises: dict[str, Crisis] = {}
    """Includes the crises that are over."""
    debates: dict[str, Debate] = {}
    forks: dict[str, Fork] = {}
    """By council, for the verdicts that await a score."""
    errands: dict[str, CityTurn] = {}
    """The prompts that await a reply, by citizen, oldest first."""
    hushed: int | None = None
    """The tick since which citizens have been silent to save tokens."""
    round_tick: int = 0
    """The tick at which the round began."""

    @property
    def waits_for_model(self) -> bool:
        return self.settings.lockstep

    @property
    def settings(self) -> city.CityFounded:
        assert self.founded, "a city is founded before anything else happens in it"
        return self.founded

    @property
    def world(self) -> World:
        return self.settings.world

    @property
    def is_over(self) -> bool:
        return self.town.tick >= self.settings.ticks

    @property
    def rivalries(self) -> list[tuple[str, str]]:
        """The pairs that dislike each other."""
        pairs = ((one, other) for one, row in self.affinities.items() for other in row if one < other)
        return sorted(pair for pair in pairs if max(self.affinity(*pair), self.affinity(*pair[::-1])) <= RIVALRY)

    @property
    def undebated(self) -> list[tuple[str, str]]:
        """Each active crisis, with each of its institutions that has yet to debate it."""
        held = {(debate.crisis_id, debate.institution) for debate in self.debates.values()}
        due = ((key, institution) for key, crisis in self.town.crises.items() for institution in crisis.institutions)
        return [pair for pair in due if pair not in held]

    def affinity(self, citizen: str, other: str) -> float:
        return self.affinities.get(citizen, {}).get(other, 0)

    def apply(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, city.CityFounded):
            self._initialise(payload, event.seq)
        if self.founded:
            self._keep_for_forks(event)
            self.town.apply(self.world, payload)
            self._apply_to_city(event)
            self._apply_to_debates(event)
            self._apply_to_turns(event)

    def _initialise(self, founded: city.CityFounded, seq: int) -> None:
        homes = {key: citizen.home for key, citizen in founded.world.citizens.items()}
        self.founded, self.tick_seconds, self.tick_event = founded, founded.tick_seconds, seq
        self.town = Town(places=homes, fear=dict.fromkeys(homes, CALM), treasury=founded.world.treasury)
        self.memories = {key: [] for key in homes}

    def _keep_for_forks(self, event: Event) -> None:
        match payload := event.payload:
            case (
                city.CitizenSpoke()
                | city.PolicyEnacted()
                | city.CrisisBegan(origin="injected")
                | city.CrisisResolved(by="user")
            ):
                for fork in self.forks.values():
                    fork.inputs.setdefault(self.town.tick, []).append(payload)
        if isinstance(payload, city.PolicyEnacted):
            self.forks[payload.council_id] = Fork(town=self.town.model_copy(deep=True))

    def _apply_to_city(self, event: Event) -> None:
        match event.payload:
            case city.CityTicked():
                self.mean_fear.append(self.town.mean_fear)
                self.tick_event = event.seq
            case city.CityPaced(tick_seconds=seconds):
                self.tick_seconds = seconds
            case FactionsChanged(factions=factions):
                self.factions = factions
            case city.CitizenSpoke(ant_id=speaker, listener=listener, text=text, affinity=added):
                liking = min(1.0, max(-1.0, self.affinity(listener, speaker) + added))
                self.affinities.setdefault(listener, {})[speaker] = round(liking, 4)
                self._remember(event, "said", f"I told {self.world.citizens[listener].name}: {text}", speaker)
                self._remember(event, "heard", f"{self.world.citizens[speaker].name} told me: {text}", listener)
            case city.CitizenReflected(ant_id=citizen, text=text):
                self._remember(event, "reflection", text, citizen)
            case city.CrisisBegan() as began:
                self.crises[began.crisis_id] = Crisis(began=began, seq=event.seq, tick=self.town.tick)
                self._remember(event, "crisis", began.description, *self.memories)
            case city.CrisisResolved(crisis_id=crisis_id, by=by):
                crisis = self.crises[crisis_id]
                crisis.resolved_tick, crisis.resolved_by = self.town.tick, by
                self._remember(event, "crisis", f"It is over: {crisis.began.name}", *self.memories)

    def _apply_to_debates(self, event: Event) -> None:
        match event.payload:
            case city.DebateOpened() as opened:
                fields = opened.model_dump(exclude={"type"})
                self.debates[opened.council_id] = Debate(**fields, seq=event.seq, tick=self.town.tick)
            case governance.CouncilDecided(council_id=council_id, reason=reason) if council_id in self.debates:
                self.debates[council_id].reason = reason
            case governance.CouncilAdjourned(council_id=council_id, reason=reason) if council_id in self.debates:
                self.debates[council_id].status, self.debates[council_id].reason = "adjourned", reason
            case city.PolicyEnacted(council_id=council_id, policy=policy, cost=cost):
                debate = self.debates[council_id]
                debate.status, debate.policy, debate.cost = "enacted", policy, cost
                debate.enacted_seq, debate.enacted_tick = event.seq, self.town.tick
                news = (
                    f"{self.world.institutions[debate.institution].name} decided: {self.world.policies[policy].meaning}"
                )
                self._remember(event, "policy", news, *self.memories)
            case city.PolicyScored(council_id=council_id) as scored:
                self.debates[council_id].status, self.debates[council_id].scored = "scored", scored
                del self.forks[council_id]
            case ColonyEnded():  # an import may end the colony without adjourning its councils
                for debate in self.debates.values():
                    if debate.status == "open":
                        debate.status, debate.reason = "adjourned", ENDED

    def _apply_to_turns(self, event: Event) -> None:
        match event.payload:
            case city.CitizenPrompted() as prompted:
                self.errands[prompted.ant_id] = CityTurn(prompted=prompted, seq=event.seq)
            case city.CitizenSpoke() | city.CitizenReflected() | city.CitizenUnheard() as replied:
                self.errands.pop(replied.ant_id, None)
            case city.CityHushed():
                self.hushed = self.town.tick
            case ColonyExtended():
                self.hushed = None
            case RoundStarted():
                self.round_tick = self.town.tick

    def _remember(self, event: Event, kind: MemoryKind, text: str, *citizens: str) -> None:
        memory = Memory(seq=event.seq, tick=self.town.tick, kind=kind, text=text)
        for citizen in citizens:
            self.memories[citizen] = [*self.memories[citizen][1 - MAX_MEMORIES :], memory]


CityColony = Colony[CityState]
