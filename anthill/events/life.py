"""Events of the `life` scenario."""

from typing import Literal

from anthill.base.wire import Wire


class Idea(Wire):
    name: str
    description: str


class DnaRead(Wire):
    type: Literal["dna.read"] = "dna.read"
    dna: str
    """The body that holds it."""
    skills: list[str]
    warnings: list[str]
    earlier: list[Idea]
    """The projects of earlier colonies, which may not be proposed again."""


class SkillChosen(Wire):
    type: Literal["skill.chosen"] = "skill.chosen"
    ant_id: str
    skill: str


class NotePosted(Wire):
    type: Literal["note.posted"] = "note.posted"
    author: str
    text: str


class ProposalRefused(Wire):
    type: Literal["proposal.refused"] = "proposal.refused"
    ant_id: str
    idea: Idea
    like: str
    """The earlier project that it is too similar to."""


class ProjectBegun(Wire):
    type: Literal["project.begun"] = "project.begun"
    ant_id: str
    idea: Idea
    colony_id: str
    """The colony that builds it."""
    goal: str
    max_rounds: int


class ProjectEnded(Wire):
    type: Literal["project.ended"] = "project.ended"
    name: str
    status: Literal["served", "unserved", "failed", "dropped"]
    detail: str = ""
    url: str | None = None
    turns: int = 0


class ProjectRetired(Wire):
    """Its service was stopped, to make room for a newer one."""

    type: Literal["project.retired"] = "project.retired"
    name: str
