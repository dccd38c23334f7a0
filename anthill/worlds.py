"""A city's world: its places, citizens, institutions, policies and crises, as a user writes them."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from anthill.config_files import Entry

MAX_CITIZENS = 500

Key = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Share = Annotated[float, Field(ge=0, le=1)]
Hour = Annotated[int, Field(ge=0, le=23)]
PlaceKind = Literal["home", "hall", "market", "hospital", "studio", "station", "school", "cafe", "park", "works"]


class Place(Entry):
    name: Name
    kind: PlaceKind = "works"
    """How it is drawn. A home is never closed."""
    x: int = Field(ge=0, le=99)
    y: int = Field(ge=0, le=99)


class Citizen(Entry):
    name: Name
    occupation: Key
    backstory: Prose
    sociability: Share = 0.5
    """How readily it talks."""
    home: Key
    routine: dict[Hour, Key] = {}
    """From each hour on, the place where it wants to be. It is at home until the first."""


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
    closes: list[Key] = []
    opens: list[Key] = []
    relief: dict[Key, Annotated[float, Field(ge=-1, le=1)]] = {}
    """By preset, or `other` for the rest, the severity that it takes away while in force. Below 0 it does harm."""


class Institution(Entry):
    name: Name
    lens: Prose
    """What its council cares about."""
    seat: Key
    """The place where it meets."""
    policies: list[Key]


class CrisisPreset(Entry):
    name: Name
    description: Prose
    severity: Share = 0.7
    closes: list[Key] = []
    institutions: list[Key] = []
    """Those whose councils debate it."""
    exposure: dict[Key, Annotated[float, Field(ge=0, le=3)]] = {}
    """By occupation, how much more than others it is frightened. The rest have 1."""
    reactions: dict[Key, Prose] = {}
    """By occupation, what it means for their work. They are told this, and their words are their own."""


class World(Entry):
    name: Name
    treasury: int = Field(100, ge=0, le=1_000_000)
    places: dict[Key, Place] = Field(min_length=1, max_length=200)
    citizens: dict[Key, Citizen] = Field(min_length=1, max_length=MAX_CITIZENS)
    policies: dict[Key, Policy] = Field(max_length=100)
    institutions: dict[Key, Institution] = Field(max_length=20)
    crises: dict[Key, CrisisPreset] = Field(max_length=100)
