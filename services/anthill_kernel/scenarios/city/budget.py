"""Divides a city's tokens and model slots between councils and citizens' talk. Councils have priority."""

from anthill_kernel.scenarios.city.state import CityColony
from anthill_kernel.scenarios.city.talk import MAX_MEETINGS
from anthill_kernel.state.core import ColonyState

DEBATE_TOKENS = 8000
"""Five turns, and room for the proxy to reserve the last of them at its size in bytes."""
_RESERVE = 0.25
_LEAST_RESERVE = 2 * DEBATE_TOKENS
_SLOTS_TO_SPARE = 4
"""A server with fewer slots is assumed to slow down with each further call."""


def tokens_left(state: ColonyState) -> int:
    return max(0, state.request.budget_constraints.max_total_tokens - state.spend.tokens)


def is_in_reserve(state: ColonyState) -> bool:
    """Whether what is left of the budget is for councils alone."""
    budget = state.request.budget_constraints
    if budget.max_usd_cents and 100 * state.spend.usd >= (1 - _RESERVE) * budget.max_usd_cents:
        return True
    return tokens_left(state) <= max(_RESERVE * budget.max_total_tokens, _LEAST_RESERVE)


def max_open_councils(colony: CityColony) -> int:
    """How many councils may be open at once."""
    if colony.state.model is None:
        return 0
    return 1 if colony.work.settings.lockstep else max(1, colony.state.model.slots // _SLOTS_TO_SPARE)


def free_citizen_slots(colony: CityColony) -> int:
    """How many more citizens may be prompted now. Talk that finds no slot is skipped, not postponed."""
    model, work = colony.state.model, colony.work
    if model is None:
        return 0
    if work.settings.lockstep:
        return MAX_MEETINGS + 1
    is_debating = colony.folds.governance.minutes.sittings or work.undebated
    return max(0, min(MAX_MEETINGS, model.slots // _SLOTS_TO_SPARE if is_debating else model.slots) - len(work.errands))
