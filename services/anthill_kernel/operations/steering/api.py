"""The public API: pausing, stepping, pacing, extending and guiding a colony. docs/steering.md describes it."""

from fastapi import APIRouter

from anthill.contracts.kernel import steering as api
from anthill.contracts.kernel.colonies import ColonySummary, Transition
from anthill.contracts.turn.terms import AllowRequest, ColonyServers
from anthill.events import Payload
from anthill.events.steering import GuidanceGiven
from anthill.serving.access import Calling
from anthill_kernel.engine import allowed_servers
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.operations.steering import rules
from anthill_kernel.operations.steering.baseline import Baselines
from anthill_kernel.views.summary import summary
from anthill_kernel.web.deps import ColonyDep


def steering_routes(colonies: Colonies) -> APIRouter:
    router, baselines = APIRouter(prefix="/api/v1/colonies/{colony_id}"), Baselines(colonies)

    @router.post("/pause")
    async def pause(colony: ColonyDep) -> Transition:
        """Open no more turns, and end an agent's after its step. `colony.held` follows when all have ended."""
        await colony.decide(lambda: rules.pause(colony.state), cause=None)
        return Transition(status="paused", colony_id=colony.state.id)

    @router.post("/resume")
    async def resume(colony: ColonyDep) -> Transition:
        await colony.decide(lambda: rules.resume(colony.state), cause=None)
        return Transition(status="resumed", colony_id=colony.state.id)

    @router.post("/step")
    async def step(body: api.StepRequest, colony: ColonyDep) -> Transition:
        """Run one phase of a held colony, or the rest of its round."""
        await colony.decide(lambda: rules.step(colony.state, body.unit), cause=None)
        return Transition(status="stepping", colony_id=colony.state.id)

    @router.put("/pace")
    async def pace(body: api.PaceRequest, colony: ColonyDep) -> api.Paced:
        await colony.decide(lambda: rules.pace(colony.state, body.seconds), cause=None)
        return api.Paced(colony_id=colony.state.id, seconds=body.seconds)

    @router.post("/extend")
    async def extend(body: api.ExtendRequest, colony: ColonyDep) -> api.Extended:
        """Add to the colony's limits. A build that was stopped, or ran out of budget, goes on from its best commit."""
        if body.hint:
            _require_hints(colony)
        await colonies.record_and_run(colony, lambda: rules.extend(colony.state, body))
        request = colony.state.request
        return api.Extended(
            colony_id=colony.state.id,
            new_max_rounds=request.max_rounds,
            new_max_total_tokens=request.budget_constraints.max_total_tokens,
            new_max_usd_cents=request.budget_constraints.max_usd_cents,
        )

    @router.post("/intervene")
    async def intervene(body: api.InterveneRequest, colony: ColonyDep) -> api.Intervened:
        """Put a hint in the prompts of its next turns."""
        _require_hints(colony)
        given: list[GuidanceGiven] = []

        def decision() -> list[Payload]:
            given.append(rules.intervene(colony.state, body.hint, body.task_id))
            return [*given]

        await colony.decide(decision, cause=None)
        return api.Intervened(colony_id=colony.state.id, guidance_id=given[0].guidance_id)

    @router.get("/servers")
    async def servers(colony: ColonyDep) -> ColonyServers:
        """The model servers that it may use, and whether it must wait because this stack has others."""
        state, turn_services = colony.state, colonies.turn_services
        if state.ending or state.stopping:
            return ColonyServers(allowed=state.servers, change=None)
        change = await allowed_servers.change_for(
            state, await allowed_servers.servers_for(state, turn_services), turn_services
        )
        return ColonyServers(allowed=state.servers, change=change)

    @router.post("/allow")
    async def allow(body: AllowRequest, colony: ColonyDep, caller: Calling) -> ColonyServers:
        """Let it, and its projects, send code to this stack's new model servers. It is safe to repeat."""
        projects = [one for one in colonies.at_work if (of := one.state.parent) and of.colony_id == colony.state.id]
        await allowed_servers.allow([colony, *projects], body.addresses, colonies.turn_services, caller.name)
        return ColonyServers(allowed=colony.state.servers, change=None)

    @router.post("/baseline")
    async def baseline(colony: ColonyDep) -> ColonySummary:
        """Start a baseline: a single agent on the same work. A second call returns the same colony."""
        return summary(await baselines.of(colony))

    return router


def _require_hints(colony: AnyColony) -> None:
    if not colony.work.takes_hints:
        raise rules.refusal(colony.state, f"is a {colony.state.scenario}, whose prompts take no hints.")
