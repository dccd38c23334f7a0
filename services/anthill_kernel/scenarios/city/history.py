"""A city's causal timeline, event counts and recent fear. Only the API needs them, so snapshots leave them out."""

from array import array
from collections import Counter, deque

from anthill.contracts.scenarios.city_views import FEAR_HISTORY, CityMoment, MomentKind
from anthill.contracts.scenarios.worlds import World
from anthill.events import Event, city, governance
from anthill.events.society import FactionsChanged

_ORIGINS = {"injected": "begins", "emergent": "grows out of lasting fear", "compound": "comes on top of another crisis"}


class CityHistory:
    def __init__(self) -> None:
        self.moments: list[CityMoment] = []
        self.counts = Counter[str]()
        """By type of event."""
        self.unusable = 0
        self.fear = deque["array[float]"](maxlen=FEAR_HISTORY)
        """For each recent tick, in the order of the world's citizens."""
        self._world: World | None = None
        self._tick = 0
        self._crises: dict[str, tuple[int, str]] = {}
        """The `seq` and name of each crisis."""
        self._councils: dict[str, tuple[CityMoment, str]] = {}
        """Each council's last moment, and its institution's name."""

    def apply(self, event: Event) -> None:
        self.counts[event.type] += 1
        match event.payload:
            case city.CityFounded(world=world):
                self._world = world
            case city.CityTicked(tick=tick, fear=fear):
                self._tick = tick
                self.fear.append(array("d", fear))
            case city.CitizenUnheard() | governance.CouncilSpoke(usable=False):
                self.unusable += 1
            case _ if self._world:
                self._follow(event, self._world)

    def _follow(self, event: Event, world: World) -> None:
        match event.payload:
            case city.CrisisBegan(crisis_id=crisis_id, name=name, origin=origin):
                self._crises[crisis_id] = event.seq, name
                self._add(event, "crisis", f"A crisis {_ORIGINS[origin]}: {name}", None, crisis_id)
            case city.CrisisResolved(crisis_id=crisis_id, by=by):
                began, name = self._crises[crisis_id]
                how = "is resolved by hand" if by == "user" else "has run out"
                self._add(event, "resolution", f"A crisis {how}: {name}", began, crisis_id)
            case city.DebateOpened(council_id=council_id, crisis_id=crisis_id, institution=key):
                (began, name), body = self._crises[crisis_id], world.institutions[key].name
                self._add(event, "debate", f"{body} debates: {name}", began, crisis_id, council_id)
                self._councils[council_id] = self.moments[-1], body
            case governance.CouncilAdjourned(council_id=council_id, reason=reason) if council_id in self._councils:
                self._add_to_council(event, council_id, "adjournment", f"adjourns with no verdict. {reason}")
            case city.PolicyEnacted(council_id=council_id, policy=policy):
                self._add_to_council(event, council_id, "verdict", f"enacts {policy}: {world.policies[policy].meaning}")
            case city.PolicyScored(council_id=council_id, score=score):
                self._add_to_council(
                    event, council_id, "score", f"scores {score:g} for its verdict, where 50 is no difference."
                )
            case FactionsChanged(factions=factions):
                sizes = ", ".join(str(len(faction)) for faction in factions)
                self._add(event, "factions", f"Factions now have {sizes} members." if sizes else "No faction is left.")

    def _add_to_council(self, event: Event, council_id: str, kind: MomentKind, action: str) -> None:
        last, body = self._councils[council_id]
        self._add(event, kind, f"{body} {action}", last.seq, last.crisis_id, council_id)
        self._councils[council_id] = self.moments[-1], body

    def _add(
        self,
        event: Event,
        kind: MomentKind,
        text: str,
        cause: int | None = None,
        crisis: str | None = None,
        council: str | None = None,
    ) -> None:
        links = {"cause": cause, "crisis_id": crisis, "council_id": council}
        self.moments.append(CityMoment(seq=event.seq, tick=self._tick, kind=kind, text=text, **links))
