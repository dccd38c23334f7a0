"""The routes on an agent's tree: queen's for its files, and antking's for commands."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Header, Request

from anthill.base.errors import Refusal
from anthill.contracts.guardians import trees
from anthill.contracts.installation import Installation
from anthill.contracts.turn.approvals import Ask
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.turns import Action
from anthill.serving.app import while_connected
from anthill_guardians.agent_trees import installing, reading
from anthill_guardians.agent_trees.registry import AgentTrees
from anthill_guardians.agent_trees.tree import AgentTree
from anthill_guardians.callers import Caller
from anthill_guardians.permits import require_approval
from anthill_guardians.routes.audited import AUDIT_START, AuditedRoute, CallerDep

Epoch = Annotated[int, Header(alias=trees.EPOCH_HEADER, ge=0, lt=2**63)]


def agent_tree_routes(agent_trees: AgentTrees) -> APIRouter:
    router = APIRouter(route_class=AuditedRoute)

    @router.post("/queen/tree/open")
    async def open_tree(body: trees.OpenRequest, caller: CallerDep, epoch: Epoch) -> None:
        async def offer(tree: AgentTree, _: asyncio.Event) -> None:
            if body.offered:
                await tree.offer(*body.offered)

        await agent_trees.use(_grant(caller), epoch, body.commit, offer)

    @router.post("/queen/tree/lines")
    async def lines(body: trees.LinesRequest, caller: CallerDep, epoch: Epoch) -> trees.Lines:
        return await agent_trees.use(_grant(caller, "read"), epoch, body.commit, lambda t, _: reading.lines(t, body))

    @router.post("/queen/tree/grep")
    async def grep(body: trees.GrepRequest, caller: CallerDep, epoch: Epoch) -> trees.Matches:
        return await agent_trees.use(_grant(caller, "search"), epoch, body.commit, lambda t, _: reading.grep(t, body))

    @router.post("/queen/tree/save")
    async def save(body: trees.SaveRequest, caller: CallerDep, epoch: Epoch) -> trees.Saved:
        grant = _grant(caller, "write")
        return await agent_trees.use(grant, epoch, body.commit, lambda tree, _: tree.save(body, _message(grant)))

    @router.post("/antking/tree/run", dependencies=AUDIT_START)
    async def run(body: trees.CommandRequest, caller: CallerDep, epoch: Epoch, request: Request) -> trees.CommandResult:
        grant = _grant(caller, "run")
        message = _message(grant) if caller.may("write") else None
        work = agent_trees.use(grant, epoch, body.commit, lambda tree, stop: tree.run(body, message, stop))
        return await while_connected(request, work)

    @router.post("/antking/tree/install", dependencies=AUDIT_START)
    async def install(body: trees.InstallRequest, caller: CallerDep, epoch: Epoch, request: Request) -> Installation:
        grant = _grant(caller, "write")

        def ask(added: list[str], removed: list[str]) -> None:
            arguments = {"packages": added, "removed": removed}
            require_approval(request, Ask(action="dependency_change", tool="install", arguments=arguments))

        work = agent_trees.use(
            grant, epoch, body.commit, lambda tree, stop: installing.install(tree, body, _message(grant), stop, ask)
        )
        return await while_connected(request, work)

    return router


def _grant(caller: Caller, action: Action | None = None) -> Grant:
    if caller.grant is None:
        raise Refusal("this route works on an agent's tree, so it needs that turn's bearer token")
    if action:
        caller.allowed_to(action)
    return caller.grant


def _message(grant: Grant) -> str:
    return f"Step of {grant.ant_id}, {grant.turn_id}"
