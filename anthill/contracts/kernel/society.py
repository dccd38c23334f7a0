"""A colony's strategy, effort and mechanism switches, and their defaults. docs/society.md explains each."""

from collections.abc import Mapping
from typing import Literal, get_args

Strategy = Literal["colony", "one_call", "repair", "best_of_n"]
"""All but `colony` are baselines: single agents that a colony is measured against."""
Role = Literal["historian", "strategist", "skeptic", "predictor", "synthesizer"]
Effort = Literal["low", "medium", "high"]
Switch = Literal[
    "attention",
    "heads",
    "seasons",
    "weights",
    "negotiation",
    "advice",
    "voting",
    "review",
    "governance",
    "council",
    "reform",
    "factions",
    "institutions",
    "memory",
    "skills",
    "tools",
]
Head = Literal["meaning", "calls", "file", "faction"]
SWITCHES: tuple[Switch, ...] = get_args(Switch)
_OFF_BY_DEFAULT: tuple[Switch, ...] = ("advice", "council", "institutions", "memory", "skills")
"""They spend tokens or hide work, and no benchmark has shown a gain from them."""


def switched_on(strategy: Strategy, requested: Mapping[Switch, bool]) -> list[Switch]:
    """A single agent has no mechanism that was not asked for by name."""
    return [name for name in SWITCHES if requested.get(name, strategy == "colony" and name not in _OFF_BY_DEFAULT)]
