"""Turns a request for a city into a colony request and the colony's first events."""

import secrets
from pathlib import Path
from typing import get_args

from anthill.contracts.kernel.colonies import AgentRequest, ColonyRequest
from anthill.contracts.kernel.society import Switch
from anthill.contracts.scenarios.city import CityRequest
from anthill.contracts.scenarios.world_file import load_world
from anthill.events import Payload
from anthill.events.board import TaskPosted
from anthill.events.city import CityFounded
from anthill_kernel.engine.colonies import ScenarioSetup
from anthill_kernel.scenarios.city import crises
from anthill_kernel.scenarios.city.turns import TALK
from anthill_kernel.scenarios.city.world import populated


def colony_for(request: CityRequest, world_file: Path | None) -> tuple[ColonyRequest, ScenarioSetup]:
    seed = secrets.randbits(31) if request.seed is None else request.seed
    world = populated(request.world or load_world(world_file), request.citizens, seed)
    began = [crises.requested(world, request.crisis)] if request.crisis else []
    colony = ColonyRequest(
        task=": ".join([f"The city of {world.name}", *(crisis.name for crisis in began)]).replace("\0", ""),
        colony_id=request.colony_id,
        agents=[AgentRequest(agent_id=key) for key in world.citizens],
        max_rounds=None,
        budget_constraints=request.budget_constraints,
        mechanisms=dict.fromkeys(get_args(Switch), False),
        seed=seed,
        priority=request.priority,
        webhook_url=request.webhook_url,
    )
    founded = CityFounded(
        world=world, seed=seed, ticks=request.ticks, tick_seconds=request.tick_seconds, lockstep=request.lockstep
    )
    first: list[Payload] = [founded, TaskPosted(task_id=TALK, title="Talk and reflect"), *began]
    return colony, ScenarioSetup("city", first, patient=not request.lockstep)
