"""Starts and resolves crises. A crisis starts because a user injects it, or because fear has stayed high."""

from collections.abc import Collection, Iterable
from random import Random
from statistics import fmean

from anthill.base.config_files import require
from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.city import CrisisRequest
from anthill.contracts.scenarios.worlds import CrisisPreset, World
from anthill.events.city import CityTicked, CrisisBegan, CrisisResolved
from anthill_kernel.scenarios.city.state import CityState
from anthill_kernel.scenarios.city.town import Town, share

MAX_ACTIVE = 5
MAX_INJECTED = 200
COOLDOWN = 192
_UNREST = 0.4
_PANIC = 0.6
"""The mean fear at which tension builds although a crisis is active."""
_BUILDING = 0.01
_EASING = 0.005
_NAME_LENGTH = 60


def inject(state: CityState, request: CrisisRequest) -> CrisisBegan:
    if len(state.town.crises) >= MAX_ACTIVE:
        raise AnthillError(f"{MAX_ACTIVE} crises are active. Resolve one first.", "TOO_MANY_CRISES", 409)
    number = 1 + sum(crisis.began.origin == "injected" for crisis in state.crises.values())
    if number > MAX_INJECTED:
        raise AnthillError(f"This city has had {MAX_INJECTED} crises. Start another.", "TOO_MANY_CRISES", 409)
    return requested(state.world, request, number)


def requested(world: World, request: CrisisRequest, number: int = 1) -> CrisisBegan:
    """Needs only the world, so that a bad request can be refused before the city is created."""
    if request.key:
        preset = world.crises[_known([request.key], world.crises, "crisis")[0]]
    elif request.text:
        name = request.text if len(request.text) <= _NAME_LENGTH else f"{request.text[: _NAME_LENGTH - 1]}…"
        preset = _improvised(world, name, request.text)
    else:
        raise AnthillError("A crisis needs a key or a text.", "INVALID_CRISIS", 422)
    closes = preset.closes if request.closes is None else request.closes
    institutions = preset.institutions if request.institutions is None else request.institutions
    return CrisisBegan(
        crisis_id=f"crisis-{number}",
        key=request.key,
        name=preset.name,
        description=request.text or preset.description,
        severity=preset.severity if request.severity is None else request.severity,
        closes=_known(closes, world.public_places, "public place"),
        institutions=_known(institutions, world.institutions, "institution"),
        origin="injected",
    )


def resolve(state: CityState, name: str) -> list[CrisisResolved]:
    """The active crisis with this id, or all those of this preset."""
    found = [key for key, crisis in state.town.crises.items() if name in (key, crisis.key)]
    if not found:
        active = ", ".join(state.town.crises) or "none"
        cause = f"There is no active crisis {name[:80]!r}{': it is already over' * (name in state.crises)}"
        raise AnthillError(f"{cause}. Active: {active}.", "CRISIS_NOT_FOUND", 404)
    return [CrisisResolved(crisis_id=key, by="user") for key in found]


def tension(town: Town, mean_fear: float, active: int) -> float:
    """The tension at the next tick."""
    if town.emerged is not None and town.tick < town.emerged + COOLDOWN:
        return 0
    is_building = active < MAX_ACTIVE and mean_fear >= (_PANIC if active else _UNREST)
    return share(town.tension + (_BUILDING if is_building else -_EASING))


def emergent(world: World, town: Town, ticked: CityTicked, rng: Random) -> CrisisBegan:
    """A crisis that tension causes, drawn from the presets that are not active."""
    active = {town.crises[key].key for key in ticked.severities}
    keys = [key for key in world.crises if key not in active]
    key = rng.choice(keys) if keys else None
    preset = world.crises[key] if key else _improvised(world, "Unrest", "Long fear has boiled over into unrest.")
    return CrisisBegan(
        crisis_id=f"emergent-{ticked.tick}",  # not numbered with injected ids, which must be the same in a fork
        key=key,
        name=preset.name,
        description=preset.description,
        severity=share(0.3 + 0.4 * fmean(ticked.fear)),
        closes=preset.closes,
        institutions=list(dict.fromkeys(preset.institutions)),
        origin="compound" if active else "emergent",
    )


def _improvised(world: World, name: str, description: str) -> CrisisPreset:
    return CrisisPreset(name=name, description=description, institutions=list(world.institutions)[:1])


def _known(names: Iterable[str], known: Collection[str], what: str) -> list[str]:
    try:
        return [require(name, known, what) for name in dict.fromkeys(names)]
    except ValueError as error:
        raise AnthillError(f"In this world {error}.", "INVALID_CRISIS", 422) from None
