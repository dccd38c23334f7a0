"""Defines and loads the castes file: ants' roles, and teams of them. docs/castes.md explains it."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints, field_validator

from anthill.base.config_files import Entry, read_config, read_shipped, require
from anthill.base.wire import ColonyId
from anthill.contracts.kernel.colonies import DEFAULT_ANTS, MAX_ANTS
from anthill.contracts.turn.turns import Action

TEAM_CASTES = ("manager", "architect", "coder", "tester", "reviewer", "researcher")
"""The castes that a team may list. The others belong to the council, which has its own switch, and to scenarios."""
AUTO = "auto"
_CASTES = (*TEAM_CASTES, "council", "synthesizer", "founder", "contestant", "citizen")
_TOOLS: tuple[Action, ...] = ("read", "search", "run", "fetch")
_EDITORS = ("coder", "tester")


Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000, pattern=r"^[^\x00]*$")]
_Tool = Annotated[str, AfterValidator(lambda name: require(name, _TOOLS, "tool"))]
_Member = Annotated[str, AfterValidator(lambda name: require(name, TEAM_CASTES, "caste for a team"))]


class Caste(Entry):
    description: Prose | None = None
    prompt: Prose | None = None
    """The system message of its turns."""
    tier: str = "balanced"
    """A tier, or a model of the models file."""
    temperature: float | None = Field(None, ge=0, le=2)
    """For turns that sample. A greedy turn stays greedy."""
    tools: list[_Tool] = Field([], max_length=16)
    """The tools that its turns may be given."""
    max_reply_tokens: int | None = Field(None, ge=16, le=10**6)
    """A ceiling on each reply."""
    max_steps: int | None = Field(None, ge=1, le=100)
    """A ceiling on the model calls in one turn. Each use of a tool takes one."""
    escalate_to: str | None = None
    """The tier or model for a task that has had `escalate_after` attempts."""
    escalate_after: int = Field(4, ge=1, le=10**9)


class Team(Entry):
    description: Prose | None = None
    castes: list[_Member] = Field(max_length=16)
    """The castes that take turns."""
    ants: int = Field(DEFAULT_ANTS, ge=1, le=MAX_ANTS)
    """How many the colony starts with, unless the request names its agents."""

    @field_validator("castes")
    @classmethod
    def _can_write_code(cls, castes: list[str]) -> list[str]:
        if "coder" not in castes:
            raise ValueError("a team needs the coder")
        return list(dict.fromkeys(castes))


class CastesFile(Entry):
    castes: dict[Annotated[str, AfterValidator(lambda name: require(name, _CASTES, "caste"))], Caste]
    teams: dict[ColonyId, Team] = Field(max_length=64)

    @field_validator("castes")
    @classmethod
    def _editors_can_read(cls, castes: dict[str, Caste]) -> dict[str, Caste]:
        for name in _EDITORS:
            if "read" not in castes[name].tools:
                raise ValueError(f"{name}.tools needs 'read', since an edit is made to a file that was read")
        return castes

    @field_validator("teams")
    @classmethod
    def _none_is_auto(cls, teams: dict[str, Team]) -> dict[str, Team]:
        if AUTO in teams:
            raise ValueError(f"no team may be named {AUTO}, which stands for the suggested one")
        return teams


@cache
def load_castes(path: Path | None) -> CastesFile:
    """The shipped file, overridden by the user's. A service reads them once."""
    if path:
        return read_config(path, CastesFile, "ANTHILL_CASTES", defaults=load_castes(None))
    return read_shipped("castes.yaml", CastesFile)
