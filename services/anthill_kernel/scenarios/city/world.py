"""Grows or shrinks a world to the requested number of citizens."""

from itertools import count, product
from random import Random

from anthill.contracts.scenarios.worlds import GRID, MAX_PLACES, Place, World

_HOUSEHOLD = 4
_PLOT = 3
"""From one house to the next, which leaves room for a street."""
_GIVEN = "Abel Bea Cato Dina Emil Fay Gil Hana Ivo Jun Kit Lena Milo Nur Otto Pia Rui Sana Teo Uma Vik Wren Yara Zev"
_FAMILY = "Ash Bell Cruz Diaz Eze Frost Gill Holt Ito Jain Kerr Lund Moss Nagy Oduya Park Roth Sato Toth Vega Wolf Yun"


def populated(world: World, citizens: int | None, seed: int) -> World:
    """Keeps the world's first `citizens` citizens, or adds more that are modelled on them."""
    if citizens is None or citizens == len(world.citizens):
        return world
    return _grown(world, citizens, seed) if citizens > len(world.citizens) else _shrunk(world, citizens)


def _shrunk(world: World, size: int) -> World:
    citizens = dict(list(world.citizens.items())[:size])
    left = {citizen.occupation for citizen in citizens.values()}
    fields = world.model_dump() | {"citizens": citizens}
    for crisis, by_occupation in product(fields["crises"].values(), ("exposure", "reactions")):
        crisis[by_occupation] = {key: value for key, value in crisis[by_occupation].items() if key in left}
    return World.model_validate(fields)


def _grown(world: World, size: int, seed: int) -> World:
    rng, patterns, citizens = Random(f"{seed}:growth"), list(world.citizens.values()), dict(world.citizens)
    taken = {citizen.name for citizen in patterns}
    names = [name for name in map(" ".join, product(_GIVEN.split(), _FAMILY.split())) if name not in taken]
    keys = (key for number in count(len(citizens) + 1) if (key := f"citizen-{number}") not in world.citizens)
    newcomers = size - len(citizens)
    houses = _houses(world, -(-newcomers // _HOUSEHOLD))
    homes = list(houses) or [citizen.home for citizen in patterns]
    for number, name in enumerate(rng.sample(names, newcomers)):
        pattern, home = rng.choice(patterns), homes[number % len(homes)]
        routine = {time: home if place == pattern.home else place for time, place in pattern.routine.items()}
        own = {"name": name, "home": home, "routine": routine, "sociability": round(rng.uniform(0.2, 0.9), 2)}
        citizens[next(keys)] = pattern.model_copy(update=own)
    return world.model_copy(update={"citizens": citizens, "places": world.places | houses})


def _houses(world: World, wanted: int) -> dict[str, Place]:
    """New houses, on the free plots that are nearest to the middle of the town."""
    built = [(place.x, place.y) for place in world.places.values()]
    middle_x, middle_y = (sum(axis) / len(built) for axis in zip(*built, strict=True))
    near = {(x + dx, y + dy) for x, y in built for dx, dy in product((-1, 0, 1), repeat=2)}
    free = [plot for plot in product(range(0, GRID, _PLOT), repeat=2) if plot not in near]
    free.sort(key=lambda plot: max(abs(plot[0] - middle_x), abs(plot[1] - middle_y)))
    numbers = (number for number in count(1) if f"house-{number}" not in world.places)
    return {
        f"house-{number}": Place(name=f"House {number}", kind="home", x=x, y=y)
        for (x, y), number in zip(free[: min(wanted, MAX_PLACES - len(built))], numbers, strict=False)
    }
