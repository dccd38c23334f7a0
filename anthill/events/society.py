"""Events of attention, disputes and groups."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.attention.routing import Edge, Season


class Offer(Wire):
    ant_id: str
    """It would take the contested task."""
    leaves: str | None
    """The task that the other ant would take instead."""
    worth: float
    """Both ants' claims on what they would get, added up."""


class TaskNegotiated(Wire):
    type: Literal["task.negotiated"] = "task.negotiated"
    task_id: str
    proposal: Offer
    counter_offer: Offer
    winner: str


class TasksAllotted(Wire):
    type: Literal["tasks.allotted"] = "tasks.allotted"
    holders: dict[str, str]
    """For each open task, the ant that has the first right to it."""


class AttentionRouted(Wire):
    """One entry of the playbook, the routing history. Its edges run between tasks, and apply until the next entry."""

    type: Literal["attention.routed"] = "attention.routed"
    round: int
    season: Season | None
    edges: list[Edge]
    dropped: list[Edge]
    """The edges that were cut to break cycles."""
    order: list[str]
    broadcast: bool
    embedded: bool
    """Whether embeddings were used. They are not while the embedding model is loading."""


class RoutingFailed(Wire):
    """The round goes on with no edges."""

    type: Literal["attention.failed"] = "attention.failed"
    round: int
    detail: str


class WeightsUpdated(Wire):
    type: Literal["weights.updated"] = "weights.updated"
    round: int
    weights: dict[str, dict[str, float]]
    """By the ant whose work was read, then by its reader. Any that is left out is neutral: 0.5."""


class FactionsChanged(Wire):
    type: Literal["factions.changed"] = "factions.changed"
    factions: list[list[str]]


class InstitutionFounded(Wire):
    type: Literal["institution.founded"] = "institution.founded"
    institution_id: str
    members: list[str]


class InstitutionDissolved(Wire):
    type: Literal["institution.dissolved"] = "institution.dissolved"
    institution_id: str
    reason: str


Payload = (
    TaskNegotiated
    | TasksAllotted
    | AttentionRouted
    | RoutingFailed
    | WeightsUpdated
    | FactionsChanged
    | InstitutionFounded
    | InstitutionDissolved
)
