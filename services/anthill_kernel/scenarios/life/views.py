"""Builds the responses of the lifecycle routes from a life colony's state. Their fields call an ant a cell."""

import asyncio
from contextlib import suppress
from typing import Literal

from anthill.base.errors import AnthillError
from anthill.clients.proxy import ProxyClient
from anthill.contracts.scenarios import life as api
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.scenarios.life.state import Ant, LifeColony

_EVENTS_IN_STATE = 50
_LEDGER_SECONDS = 1

_Doing = tuple[
    Literal["idle", "thinking", "acting", "dead"], Literal["rest", "start", "slot", "model", "approval"] | None
]


def ant_view(ant: Ant) -> api.Cell:
    return api.Cell(
        cell_id=ant.id,
        parent_id=ant.parent_id,
        status="dead" if ant.died else "repairing" if ant.repairing else "alive",
        health=ant.health,
        created_at=ant.born,
        traits=ant.traits,
    )


async def state(colony: LifeColony | None, proxy: ProxyClient) -> api.State:
    if colony is None:
        return api.State(experiment_id=None)
    spend, work = colony.state.spend, colony.work
    if colony.state.ending is None:  # its own log has its projects' spend only as of its last turn
        with suppress(TimeoutError, AnthillError):
            spend = await asyncio.wait_for(proxy.spend(colony.state.id), _LEDGER_SECONDS)
    projects = [
        api.ProjectView(name=one.name, owner=one.owner, status=one.status, colony_id=one.begun.colony_id, url=one.url)
        for one in work.projects.values()
    ]
    return api.State(
        experiment_id=colony.state.id,
        status=colony.state.status,
        cells={ant.id: ant_view(ant) for ant in work.ants.values()},
        generation=work.births,
        events=work.chronicle[-_EVENTS_IN_STATE:],
        projects=projects,
        spend=spend,
        max_total_tokens=colony.state.request.budget_constraints.max_total_tokens,
    )


async def ant_activity(ant: Ant, colony: LifeColony, colonies: Colonies) -> api.RuntimeCell:
    projects = colony.work.projects
    build = await colonies.find(projects[ant.project].begun.colony_id) if ant.project else None
    served = [name for name, project in projects.items() if project.owner == ant.id and project.status == "served"]
    status, waiting_for = _doing(ant, colony, build)
    return api.RuntimeCell(
        cell_id=ant.id,
        traits=ant.traits,
        health=ant.health,
        cycle=ant.turns + (build.state.turns_opened - len(build.state.turns) if build else 0),
        consecutive_failures=ant.failures_in_a_row,
        total_repairs=ant.repairs,
        status="repairing" if ant.repairing and not ant.died else status,
        memory=ant.memory,
        died_at=ant.died,
        project=ant.project or (served[-1] if served else None),
        waiting_for=waiting_for,
        progressed_at=max(ant.progressed, build.state.updated if build else 0),
    )


def _doing(ant: Ant, colony: LifeColony, build: AnyColony | None) -> _Doing:
    at_work = (build or colony).state
    if ant.died:
        return "dead", None
    if ant.stopped or at_work.steering.holding:
        return "idle", "start"
    asking = (request.asked.ant_id for request in colony.folds.approvals.pending.values())
    if ant.id in asking or (build and build.folds.approvals.pending):
        return "idle", "approval"
    if at_work.model is None or at_work.address_change or (at_work.awaiting_model and (build or ant.task_id)):
        return "idle", "model"
    if any(turn.opened.ant_id == ant.id for turn in at_work.turns.values()):
        return "thinking", None
    if build and (build.work.candidates or not at_work.open_tasks):  # its work is being checked, or served
        return "acting", None
    return "idle", "slot" if build or ant.task_id else "rest"
