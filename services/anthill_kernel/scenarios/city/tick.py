"""Computes the events of one tick from a city's state."""

from anthill.events import Payload
from anthill.events.society import FactionsChanged
from anthill_kernel.mechanisms.society.credit import factions_of
from anthill_kernel.scenarios.city import policies
from anthill_kernel.scenarios.city.rules import advance
from anthill_kernel.scenarios.city.state import CityState
from anthill_kernel.scenarios.city.town import mean


def tick(state: CityState, replays: policies.Replays) -> list[Payload]:
    """`city.ticked` comes first. A city that is over has no more."""
    if state.is_over:
        return []
    ticked, crises = advance(state.world, state.settings.seed, state.town)
    window = 1 if ticked.tick == state.settings.ticks else policies.WINDOW
    scores = policies.scores(state, replays, [*state.mean_fear, mean(ticked.fear)], least=window)
    factions = factions_of(state.affinities, state.world.citizens)
    regrouped = [FactionsChanged(factions=factions)] if factions != state.factions else []
    return [ticked, *crises, *scores, *regrouped]
