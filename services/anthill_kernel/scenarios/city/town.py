"""The simulated part of a city's state: places, fear, crises and treasury. It is small, so that it can be forked."""

from collections.abc import Collection
from statistics import fmean

from pydantic import BaseModel

from anthill.contracts.scenarios.worlds import Policy, World
from anthill.events import Payload
from anthill.events.city import CitizenSpoke, CityTicked, CrisisBegan, CrisisResolved, PolicyEnacted

START_HOUR = 7


class Order(BaseModel):
    """A policy in force."""

    council_id: str
    policy: str
    until: int
    """The last tick on which it acts."""


class Town(BaseModel):
    tick: int = 0
    hour: float = START_HOUR
    places: dict[str, str] = {}
    """Where each citizen is."""
    fear: dict[str, float] = {}
    closed: list[str] = []
    crises: dict[str, CrisisBegan] = {}
    """The active crises."""
    severities: dict[str, float] = {}
    orders: list[Order] = []
    tension: float = 0
    emerged: int | None = None
    """The tick at which a crisis last began without being injected."""
    treasury: int = 0

    @property
    def mean_fear(self) -> float:
        return mean(self.fear.values())

    def policies(self, world: World) -> list[Policy]:
        """The policies that act on the next tick."""
        return [world.policies[order.policy] for order in self.orders]

    def apply(self, world: World, payload: Payload) -> None:
        match payload:
            case CityTicked():
                self.tick, self.hour, self.closed = payload.tick, payload.hour, payload.closed
                self.tension, self.treasury, self.severities = payload.tension, payload.treasury, {**payload.severities}
                self.fear = dict(zip(world.citizens, payload.fear, strict=True))
                self.places |= payload.moves
                self.orders = [order for order in self.orders if order.until > self.tick]
            case CrisisBegan(crisis_id=crisis_id):
                self.crises[crisis_id], self.severities[crisis_id] = payload, payload.severity
                if payload.origin != "injected":
                    self.emerged = self.tick
            case CrisisResolved(crisis_id=crisis_id):  # in a fork it may be over, or never have begun
                self.crises.pop(crisis_id, None)
                self.severities.pop(crisis_id, None)
            case CitizenSpoke(listener=listener, fear=added):
                self.fear[listener] = share(self.fear[listener] + added)
            case PolicyEnacted(council_id=council_id, policy=key, cost=cost):
                policy = world.policies[key]
                self.orders.append(Order(council_id=council_id, policy=key, until=self.tick + policy.ticks))
                self.fear = {citizen: share(fear + policy.fear) for citizen, fear in self.fear.items()}
                self.treasury -= cost


def mean(fears: Collection[float]) -> float:
    return share(fmean(fears)) if fears else 0


def share(value: float, digits: int = 4) -> float:
    """Clamps to 0..1 and rounds, since the logged value has to be the exact state."""
    return round(min(1.0, max(0.0, value)), digits)
