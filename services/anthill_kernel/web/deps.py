"""Route dependencies: all colonies, and the one that the path names."""

from typing import Annotated

from fastapi import Depends, Request

from anthill.base.wire import ColonyId
from anthill_kernel.engine.colonies import AnyColony, Colonies


async def _colonies(request: Request) -> Colonies:
    colonies: Colonies = request.app.state.colonies
    return colonies


ColoniesDep = Annotated[Colonies, Depends(_colonies)]


async def _colony(colony_id: ColonyId, colonies: ColoniesDep) -> AnyColony:
    return await colonies.get(colony_id)


ColonyDep = Annotated[AnyColony, Depends(_colony)]
