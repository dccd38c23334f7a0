"""The public API: a colony's topology, negotiations, ants and groups. See docs/society.md."""

from fastapi import APIRouter

from anthill.base.wire import Page, Wire
from anthill.events.society import AttentionRouted, TaskNegotiated
from anthill_kernel.web.deps import ColoniesDep, ColonyDep
from anthill_kernel.web.paging import Paging

router = APIRouter(prefix="/api/v1/colonies/{colony_id}")


class EdgeView(Wire):
    sender: str
    receiver: str
    weight: float
    reason: str


class Topology(Wire):
    round: int
    holders: dict[str, str]
    """The ant of each task on an edge: the one that holds it, or that did it."""
    order: list[str]
    edges: list[EdgeView]


class Member(Wire):
    agent_id: str
    alive: bool
    parent_id: str | None
    team_id: str | None
    temperament: float
    merges: int
    misses: int
    """Attempts that failed since its last merge."""


class SocietyView(Wire):
    mechanisms: list[str]
    """The mechanisms that are switched on."""
    agents: list[Member]
    weights: dict[str, dict[str, float]]
    """Learned weights, by the ant whose work was read, then by its reader."""
    factions: list[list[str]]
    institutions: dict[str, list[str]]


@router.get("/topology")
async def topology(colony: ColonyDep) -> Topology:
    """The latest round's edges between tasks."""
    ties = colony.folds.ties
    edges = (edge for incoming in ties.edges.values() for edge in incoming)
    return Topology(
        round=ties.routed_round,
        holders=ties.holders | {task_id: work.attempt.ant_id for task_id, work in ties.delivered.items()},
        order=list(ties.places),
        edges=[EdgeView(sender=e.source, receiver=e.target, weight=e.score, reason=e.reason) for e in edges],
    )


@router.get("/topology/history")
async def playbook(colony: ColonyDep, colonies: ColoniesDep, page: Paging) -> Page[AttentionRouted]:
    """Every round's edges, with reasons, oldest first."""
    log = colonies.log.read(colony.state.id, 0)
    return page.of([event.payload async for event in log if isinstance(event.payload, AttentionRouted)])


@router.get("/negotiations")
async def negotiations(colony: ColonyDep, colonies: ColoniesDep, page: Paging) -> Page[TaskNegotiated]:
    """Negotiations over tasks that two ants claimed, oldest first."""
    log = colonies.log.read(colony.state.id, 0)
    return page.of([event.payload async for event in log if isinstance(event.payload, TaskNegotiated)])


@router.get("/society")
async def society(colony: ColonyDep) -> SocietyView:
    """The colony's ants, dead ones included, and their groups."""
    state, ties = colony.state, colony.folds.ties
    agents = [
        Member(
            agent_id=ant_id,
            alive=ant_id in state.ants,
            team_id=ties.team_of(ant_id, state) or None,
            **ties.ant(ant_id).model_dump(),
        )
        for ant_id in dict.fromkeys([*state.ants, *ties.ants])
    ]
    return SocietyView(
        mechanisms=list(state.mechanisms),
        agents=agents,
        weights=ties.weights,
        factions=ties.factions,
        institutions=ties.institutions,
    )
