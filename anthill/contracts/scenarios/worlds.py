"""The schema of a city's world file: its places, citizens, institutions, policies and crises."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from anthill.base.config_files import Entry, require

MAX_CITIZENS = 500
MAX_PLACES = 200
GRID = 100
OTHER = "other"
"""In a policy's relief, every crisis that it does not name."""
_TIME = re.compile(r"([0-9]{1,2})(?:[:.]([0-5][0-9]))? ?([ap]m)?")
_KEY = r"^[a-z][a-z0-9_-]{0,39}$"


def _spelled_as_a_key(given: Any) -> Any:
    """Gives a clearer error than the pattern's own, for a name such as `Town Hall`."""
    if isinstance(given, str) and not re.fullmatch(_KEY, given):
        like = re.sub(r"[^a-z0-9-]+", "_", given[:40].lower()).strip("_")
        rule = "one is a small letter and up to 39 more, or digits, _ or -"
        raise ValueError(f"{given[:40]!r} is not a key: {rule}, as in {like if re.match(_KEY, like) else 'cafe'!r}")
    return given


Key = Annotated[str, StringConstraints(pattern=_KEY), BeforeValidator(_spelled_as_a_key)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Share = Annotated[float, Field(ge=0, le=1)]
PlaceKind = Literal["home", "hall", "market", "hospital", "studio", "station", "school", "cafe", "park", "works"]


class Place(Entry):
    name: Name
    kind: PlaceKind = "works"
    """How it is drawn. A home is never closed."""
    x: int = Field(ge=0, lt=GRID)
    y: int = Field(ge=0, lt=GRID)


class Citizen(Entry):
    name: Name
    occupation: Key
    backstory: Prose
    sociability: Share = 0.5
    """How readily it talks."""
    home: Key
    routine: dict[str, Key] = Field({}, max_length=24)
    """From each time of day on, such as `08:30`, the place where it wants to be. It is at home until the first."""

    @field_validator("routine", mode="before")
    @classmethod
    def _sorted_by_time(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        routine = {_time_of_day(str(time)): place for time, place in given.items()}
        if len(routine) < len(given):
            raise ValueError("it has the same time twice")
        return dict(sorted(routine.items()))


class Policy(Entry):
    """What a council can decide."""

    meaning: Prose
    """How it is put to the council."""
    cost: int = Field(0, ge=0, le=1_000_000)
    """Taken from the treasury. A council cannot choose what the city cannot pay for."""
    ticks: int = Field(60, ge=1, le=10_000)
    """How long it is in force."""
    fear: float = Field(0, ge=-1, le=1)
    """Added to everyone's fear, once."""
    contact: float = Field(1, ge=0, le=5)
    """Multiplies the spread of fear between people who meet."""
    closes: list[Key] = Field([], max_length=MAX_PLACES)
    opens: list[Key] = Field([], max_length=MAX_PLACES)
    relief: dict[Key, Annotated[float, Field(ge=-1, le=1)]] = {}
    """By preset, or `other` for the rest, the severity that it takes away while in force. Below 0 it does harm."""


class Institution(Entry):
    name: Name
    lens: Prose
    """What its council cares about."""
    seat: Key
    """The place where it meets."""
    policies: list[Key] = Field(min_length=1, max_length=12)


class CrisisPreset(Entry):
    name: Name
    description: Prose
    severity: Share = 0.7
    closes: list[Key] = Field([], max_length=MAX_PLACES)
    institutions: list[Key] = Field([], max_length=20)
    """The institutions whose councils debate it."""
    exposure: dict[Key, Annotated[float, Field(ge=0, le=3)]] = {}
    """By occupation, how much more than others it is frightened. The rest have 1."""
    reactions: dict[Key, Prose] = {}
    """By occupation, what it means for their work. Citizens are told this, and the model writes what they say."""


class World(Entry):
    name: Name
    treasury: int = Field(100, ge=0, le=1_000_000)
    places: dict[Key, Place] = Field(min_length=1, max_length=MAX_PLACES)
    citizens: dict[Key, Citizen] = Field(min_length=1, max_length=MAX_CITIZENS)
    policies: dict[Key, Policy] = Field({}, max_length=100)
    institutions: dict[Key, Institution] = Field({}, max_length=20)
    crises: dict[Key, CrisisPreset] = Field({}, max_length=100)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for where, names, known, what in self._references():
            try:
                for name in names:
                    require(name, known, what)
            except ValueError as error:
                raise ValueError(f"in {where}, {error}") from None
        plots: dict[tuple[int, int], str] = {}
        for key, place in self.places.items():
            if (first := plots.setdefault((place.x, place.y), key)) != key:
                raise ValueError(f"the places {first!r} and {key!r} are both at x {place.x}, y {place.y}")
        if OTHER in self.crises:
            raise ValueError(f"no crisis may be named {OTHER}, which stands for the rest in a policy's relief")
        return self

    @property
    def public_places(self) -> list[str]:
        """The places that can be closed."""
        return [key for key, place in self.places.items() if place.kind != "home"]

    def _references(self) -> Iterator[tuple[str, Iterable[str], Collection[str], str]]:
        public, occupations = self.public_places, sorted({citizen.occupation for citizen in self.citizens.values()})
        for key, citizen in self.citizens.items():
            yield f"citizens.{key}", [citizen.home, *citizen.routine.values()], self.places, "place"
        for key, policy in self.policies.items():
            yield f"policies.{key}", [*policy.closes, *policy.opens], public, "public place"
            yield f"policies.{key}.relief", policy.relief, [*self.crises, OTHER], "crisis"
        for key, institution in self.institutions.items():
            yield f"institutions.{key}.seat", [institution.seat], self.places, "place"
            yield f"institutions.{key}.policies", institution.policies, self.policies, "policy"
        for key, crisis in self.crises.items():
            yield f"crises.{key}.closes", crisis.closes, public, "public place"
            yield f"crises.{key}.institutions", crisis.institutions, self.institutions, "institution"
            yield f"crises.{key}", [*crisis.exposure, *crisis.reactions], occupations, "occupation"


def _time_of_day(written: str) -> str:
    found = _TIME.fullmatch(written.strip().lower())
    if not found or int(found[1]) > (12 if found[3] else 23):
        raise ValueError(f"{written[:20]!r} is not a time of day, such as 8, 08:30 or 5pm")
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
    return f"{hour:02}:{found[2] or '00'}"
