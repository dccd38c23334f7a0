"""The simulation rules that advance a town by one tick: movement, fear, crises and income. See docs/city.md."""

from collections import Counter, defaultdict
from math import prod
from random import Random
from statistics import fmean

from anthill.contracts.scenarios.city import TICKS_PER_DAY
from anthill.contracts.scenarios.worlds import OTHER, Citizen, Policy, World
from anthill.events import Payload
from anthill.events.city import CityTicked, CrisisResolved
from anthill_kernel.scenarios.city import crises
from anthill_kernel.scenarios.city.state import CALM
from anthill_kernel.scenarios.city.town import START_HOUR, Town, share

_TICKS_PER_HOUR = TICKS_PER_DAY // 24
_WAKING_HOURS = range(7, 22)
_STROLL = 0.2
_FADING = 0.0025
_DREAD = 0.7
_SHUT_OUT = 0.15
_RISE = 0.06
_DECAY = 0.02
_CONTAGION = 0.02
_INCOME = 0.01


def seeded_rng(seed: int, counter: int, purpose: str) -> Random:
    """A new generator for each use, with no state carried over, so a restart or a fork draws the same numbers."""
    return Random(f"{seed}:{counter}:{purpose}")


def is_awake(hour: float) -> bool:
    return int(hour) in _WAKING_HOURS


def advance(world: World, seed: int, town: Town) -> tuple[CityTicked, list[Payload]]:
    """The next tick, and the crises that end and begin with it."""
    tick, policies = town.tick + 1, town.policies(world)
    hour = (START_HOUR + tick / _TICKS_PER_HOUR) % 24
    severities = {key: _severity(town.severities[key], crisis.key, policies) for key, crisis in town.crises.items()}
    active = {key: severity for key, severity in severities.items() if severity}
    closed = {place for key in active for place in town.crises[key].closes}
    closed.difference_update(*(policy.opens for policy in policies))
    closed.update(*(policy.closes for policy in policies))
    destinations = _destinations(world, hour, seeded_rng(seed, tick // _TICKS_PER_HOUR, "stroll"))
    shut_out = {key for key, place in destinations.items() if place in closed}
    places = destinations | {key: world.citizens[key].home for key in shut_out}
    fear = _fear(world, town, _target_fear(world, town, active), places, shut_out)
    tension = crises.tension(town, fmean(fear), len(active))
    income = 0 if tick % _TICKS_PER_HOUR else max(1, round(_INCOME * world.treasury))
    ticked = CityTicked(
        tick=tick,
        hour=hour,
        fear=fear,
        moves={key: place for key, place in places.items() if place != town.places[key]},
        closed=sorted(closed),
        severities=active,
        tension=tension,
        treasury=min(world.treasury, town.treasury + income),
    )
    ended = [CrisisResolved(crisis_id=key, by="time") for key in severities if key not in active]
    begun = [crises.emergent(world, town, ticked, seeded_rng(seed, tick, "crisis"))] if tension == 1 else []
    return ticked, [*ended, *begun]


def _severity(severity: float, preset: str | None, policies: list[Policy]) -> float:
    relief = sum(policy.relief.get(preset or OTHER, policy.relief.get(OTHER, 0)) / policy.ticks for policy in policies)
    return share(severity - _FADING - relief, digits=6)


def _destinations(world: World, hour: float, rng: Random) -> dict[str, str]:
    """Where each citizen would be if every place were open."""
    time = f"{int(hour):02}:{round(hour % 1 * 60):02}"
    leisure_places = [key for key, place in world.places.items() if place.kind in ("cafe", "park", "market")]
    destinations = {}
    for key, citizen in world.citizens.items():
        strolls = leisure_places and is_awake(hour) and rng.random() < _STROLL * citizen.sociability
        destinations[key] = rng.choice(leisure_places) if strolls else _by_routine(citizen, time)
    return destinations


def _by_routine(citizen: Citizen, time: str) -> str:
    return next((place for since, place in reversed(citizen.routine.items()) if since <= time), citizen.home)


def _target_fear(world: World, town: Town, severities: dict[str, float]) -> dict[str, float]:
    """For each occupation, the level of fear that the crises push it towards."""
    calm = dict.fromkeys((citizen.occupation for citizen in world.citizens.values()), 1 - CALM)
    for key, severity in severities.items():
        preset = world.crises.get(town.crises[key].key or OTHER)
        for occupation in calm:
            exposure = preset.exposure.get(occupation, 1) if preset else 1
            calm[occupation] *= max(0, 1 - _DREAD * severity * exposure)
    return {occupation: 1 - left for occupation, left in calm.items()}


def _fear(
    world: World, town: Town, target: dict[str, float], places: dict[str, str], shut_out: set[str]
) -> list[float]:
    contagion = _CONTAGION * prod(policy.contact for policy in town.policies(world))
    crowds = Counter(places.values())
    totals: dict[str, float] = defaultdict(float)
    for key, place in places.items():
        totals[place] += town.fear[key]
    fears = []
    for key, citizen in world.citizens.items():
        fear, place = town.fear[key], places[key]
        gap = target[citizen.occupation] + _SHUT_OUT * (key in shut_out) - fear
        around = (totals[place] - fear) / (crowds[place] - 1) if crowds[place] > 1 else 0
        caught = contagion * max(0, around - CALM) * (1 - fear)
        fears.append(share(fear + gap * (_RISE if gap > 0 else _DECAY) + caught))
    return fears
