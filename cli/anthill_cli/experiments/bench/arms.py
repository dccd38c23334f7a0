"""Parses an arm: a strategy with its effort and mechanisms, named like `colony@high+council-voting`."""

import re
from dataclasses import dataclass
from typing import cast, get_args

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.society import Effort, Strategy, Switch
from anthill_cli.flags import switches_from

CONTROLS = ("one_call", "repair", "best_of_n")
DEFAULT_ARMS = (*CONTROLS, "colony")


@dataclass(frozen=True)
class Arm:
    strategy: Strategy
    effort: Effort
    mechanisms: tuple[tuple[Switch, bool], ...]

    @classmethod
    def parse(cls, name: str, effort: Effort = "low") -> "Arm":
        """`effort` is for a colony that names none."""
        found = re.fullmatch(r"(\w+)(?:@(\w+))?((?:[+-]\w+)*)", name)
        if not found or found[1] not in DEFAULT_ARMS:
            forms = "colony@high, colony-attention or colony+council"
            raise AnthillError(f"{name[:60]!r} is not an arm. Use {', '.join(DEFAULT_ARMS)}, or a form like {forms}.")
        switched = switches_from(re.findall(r"\+(\w+)", found[3]), re.findall(r"-(\w+)", found[3]))
        has_effort = found[1] == "colony" or switched.get("voting", False)
        if found[2] and not (has_effort and found[2] in get_args(Effort)):
            efforts = "Only a colony, or a control with +voting, has an effort: @low, @medium or @high"
            raise AnthillError(f"{name[:60]!r} is not an arm. {efforts}.")
        chosen = found[2] or (effort if has_effort else "low")
        if "voting" in switched and chosen == "low":
            raise AnthillError(f"{name[:60]!r} would change nothing: there are votes only at @medium or @high.")
        return cls(cast(Strategy, found[1]), cast(Effort, chosen), tuple(sorted(switched.items())))

    @property
    def name(self) -> str:
        switches = "".join(("+" if on else "-") + switch for switch, on in self.mechanisms)
        return self.strategy + f"@{self.effort}" * (self.effort != "low") + switches

    @property
    def rank(self) -> tuple[int, int, int, str]:
        """Its place in a table: the controls, and then each colony ahead of its variants."""
        return DEFAULT_ARMS.index(self.strategy), get_args(Effort).index(self.effort), len(self.mechanisms), self.name

    def is_judged_against(self, other: "Arm") -> bool:
        """Every arm is compared with the controls above it, and a variant also with the arm that it varies."""
        is_its_base = other.strategy == self.strategy and other.effort == (self.effort if self.mechanisms else "low")
        return other.rank < self.rank and not other.mechanisms and (other.strategy != "colony" or is_its_base)
