"""Starts a colony's baseline: one agent that repairs its own attempts, with the same work and the same budget."""

import asyncio
import hashlib

from anthill.contracts.kernel.colonies import AgentRequest, ColonyRequest
from anthill.events.colony import ServersAllowed
from anthill.events.steering import BaselineStarted
from anthill_kernel.engine.colonies import AnyColony, Colonies, ScenarioSetup
from anthill_kernel.engine.passwords import with_passwords
from anthill_kernel.mechanisms.documents.store import copy_documents
from anthill_kernel.operations.steering.rules import refusal
from anthill_kernel.state.core import ColonyState


class Baselines:
    def __init__(self, colonies: Colonies) -> None:
        self._colonies = colonies
        self._creating = asyncio.Lock()

    async def of(self, colony: AnyColony) -> AnyColony:
        """The baseline's id is derived from the colony's, so the next call finishes one that a crash interrupted."""
        state, colonies = colony.state, self._colonies
        if state.steering.baseline_id and (control := await self._find(state.steering.baseline_id, state)):
            return control
        _require_comparable(state)
        control_id = hashlib.sha256(f"{state.id} {state.created}".encode()).hexdigest()[:12]
        request = await with_passwords(
            colonies.log, state.id, _request(state.request.model_copy(update={"check": state.chosen_check}), control_id)
        )
        same = ServersAllowed(servers=state.servers, detail=f"It may use the same model servers as colony {state.id}.")

        async def populate(control: AnyColony) -> None:
            if base := colony.work.standing().base:
                await colonies.copy_source(colony, base, control_id)
                await control.record(colony.work.standing().moved_to(base), cause=None)
            await copy_documents(colony, control)

        async with self._creating:
            control = await self._find(control_id, state)
            control = control or await colonies.create(
                request, state.owner, ScenarioSetup(first=[same], populate=populate)
            )
            if control.state.status == "created":
                await colonies.start(control)
            if not state.steering.baseline_id:
                await colony.record(BaselineStarted(colony_id=control_id), cause=None)
        return control

    async def _find(self, control_id: str, state: ColonyState) -> AnyColony | None:
        """Once a baseline is destroyed, anyone may take its id."""
        control = await self._colonies.find(control_id)
        if control and control.state.owner != state.owner:
            raise refusal(state, f"can have no baseline while another owner's colony has the id {control_id}.")
        return control


def _request(original: ColonyRequest, colony_id: str) -> ColonyRequest:
    return ColonyRequest(
        colony_id=colony_id,
        task=original.task,
        check=original.check,
        setup=original.setup,
        toolchain=original.toolchain,
        model=original.model,
        seed=original.seed,
        selection=original.selection,
        author=original.author,
        approvals=original.approvals,
        budget_constraints=original.budget_constraints,
        max_rounds=None,  # one ant makes one attempt a round, so the same rounds would be the smaller budget
        strategy="repair",
        agents=[AgentRequest()],
    )


def _require_comparable(state: ColonyState) -> None:
    if state.scenario != "build" or state.parent:
        raise refusal(state, "chose its own work, so there is no goal to give a single agent.")
    if state.request.strategy != "colony":
        raise refusal(state, "is a single agent itself.")
    if state.status == "created":
        raise refusal(state, "has not started, so its source may yet change.")
    if not state.started:
        raise refusal(state, "has not left the queue.")
