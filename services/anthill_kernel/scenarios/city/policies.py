"""Enacts a council's policy, and scores it against a fork of the town that is simulated without it."""

from statistics import fmean

from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.worlds import Policy
from anthill.events.city import PolicyEnacted, PolicyScored
from anthill_kernel.scenarios.city.rules import advance
from anthill_kernel.scenarios.city.state import CityState, Fork
from anthill_kernel.scenarios.city.town import Town

WINDOW = 48
"""The ticks from a verdict to its score."""
NEUTRAL = 50
_POINTS = 400
"""Points for each unit by which the verdict lowered mean fear."""


def affordable(state: CityState, institution: str) -> dict[str, Policy]:
    policies = {key: state.world.policies[key] for key in state.world.institutions[institution].policies}
    return {key: policy for key, policy in policies.items() if policy.cost <= state.town.treasury}


def enact(state: CityState, council_id: str, policy: str) -> PolicyEnacted:
    """A policy that was offered can still be refused: another council may have spent the money since."""
    debate = state.debates[council_id]
    if policy not in affordable(state, debate.institution):
        is_its_own = policy in state.world.institutions[debate.institution].policies
        reason = f"the treasury has only {state.town.treasury}" if is_its_own else "it is not among its policies"
        raise AnthillError(f"The council cannot enact {policy[:80]!r}: {reason}.", "POLICY_REFUSED", 409)
    cost = state.world.policies[policy].cost
    return PolicyEnacted(council_id=council_id, crisis_id=debate.crisis_id, policy=policy, cost=cost)


class Replays:
    """Simulates each fork alongside the city, a tick at a time: 48 at once would block the kernel in a large city.

    It is only a cache. A new instance catches up.
    """

    def __init__(self) -> None:
        self._simulated: dict[str, tuple[Town, list[float]]] = {}

    def catch_up(self, state: CityState) -> None:
        """Advances each fork to the city's current tick, which may still get inputs."""
        self._simulated = {
            key: self._simulated.get(key) or (fork.town.model_copy(deep=True), []) for key, fork in state.forks.items()
        }
        for key, (town, fear) in self._simulated.items():
            fear += _replay(state, state.forks[key], town, state.town.tick)

    def fear(self, state: CityState, council_id: str, tick: int) -> list[float]:
        """Mean fear at each tick up to `tick`, in the fork without this council's verdict."""
        town, fear = self._simulated[council_id]
        return fear + _replay(state, state.forks[council_id], town.model_copy(deep=True), tick)


def scores(state: CityState, replays: Replays, mean_fear: list[float], least: int) -> list[PolicyScored]:
    """Scores the verdicts that are at least `least` ticks old. `mean_fear` is the city's, from its first tick."""
    replays.catch_up(state)
    scored = []
    for council_id, fork in state.forks.items():
        if len(fear := mean_fear[fork.town.tick :]) >= least:
            without = replays.fear(state, council_id, len(mean_fear))
            score = round(min(100, max(0, NEUTRAL + _POINTS * (fmean(without) - fmean(fear)))), 1)
            scored.append(PolicyScored(council_id=council_id, fear=fear, fear_without=without, score=score))
    return scored


def last_scores(state: CityState, replays: Replays) -> list[PolicyScored]:
    """For a city that ends early. A verdict that no tick has followed gets none."""
    return scores(state, replays, state.mean_fear, least=1)


def _replay(state: CityState, fork: Fork, town: Town, until: int) -> list[float]:
    world, fear = state.world, []
    while town.tick < until:
        for given in fork.inputs.get(town.tick, []):
            town.apply(world, given)
        ticked, crises = advance(world, state.settings.seed, town)
        for payload in (ticked, *crises):
            town.apply(world, payload)
        fear.append(town.mean_fear)
    return fear
