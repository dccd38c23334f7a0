"""What a council may decide, and how its verdict compares with a fork of the town that never had it."""

from statistics import fmean

from anthill.errors import AnthillError
from anthill.events.city import PolicyEnacted, PolicyScored
from anthill.worlds import Policy
from anthill_kernel.city.rules import advance
from anthill_kernel.city.state import CityState, Fork

WINDOW = 48
"""The ticks from a verdict to its score."""
NEUTRAL = 50
_POINTS = 400
"""For each unit of mean fear that it spared the city."""


def affordable(state: CityState, institution: str) -> dict[str, Policy]:
    policies = {key: state.world.policies[key] for key in state.world.institutions[institution].policies}
    return {key: policy for key, policy in policies.items() if policy.cost <= state.town.treasury}


def enact(state: CityState, council_id: str, policy: str) -> PolicyEnacted:
    """It can be refused although it was offered: another council may have spent the money since."""
    debate = state.debates[council_id]
    if policy not in affordable(state, debate.institution):
        is_its_own = policy in state.world.institutions[debate.institution].policies
        reason = f"the treasury has only {state.town.treasury}" if is_its_own else "it is not among its policies"
        raise AnthillError(f"The council cannot enact {policy[:80]!r}: {reason}.", "POLICY_REFUSED", 409)
    cost = state.world.policies[policy].cost
    return PolicyEnacted(council_id=council_id, crisis_id=debate.crisis_id, policy=policy, cost=cost)


def scores(state: CityState, mean_fear: list[float], least: int) -> list[PolicyScored]:
    """Of the verdicts that are at least so many ticks old. `mean_fear` is the city's, from its first tick."""
    scored = []
    for council_id, fork in state.forks.items():
        if len(fear := mean_fear[fork.town.tick :]) >= least:
            without = _replay(state, fork, len(fear))
            score = round(min(100, max(0, NEUTRAL + _POINTS * (fmean(without) - fmean(fear)))), 1)
            scored.append(PolicyScored(council_id=council_id, fear=fear, fear_without=without, score=score))
    return scored


def last_scores(state: CityState) -> list[PolicyScored]:
    """For a city that ends early. A verdict that no tick has followed gets none."""
    return scores(state, state.mean_fear, least=1)


def _replay(state: CityState, fork: Fork, ticks: int) -> list[float]:
    world, town, fear = state.world, fork.town.model_copy(deep=True), []
    for _ in range(ticks):
        for given in fork.inputs.get(town.tick, []):
            town.apply(world, given)
        ticked, crises = advance(world, state.founding.seed, town)
        for payload in (ticked, *crises):
            town.apply(world, payload)
        fear.append(town.mean_fear)
    return fear
