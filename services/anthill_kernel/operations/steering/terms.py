"""Gives colonies their terms: at their creation, when an admin changes the models, and as the proxy's settings move."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anthill.base.settings import Settings
from anthill.contracts.turn.terms import ModelServer, not_allowed
from anthill.events.colony import ColonyCreated
from anthill_kernel.engine.allowed_servers import allowance, models_of, review
from anthill_kernel.engine.colonies import AnyColony, Colonies

_WATCH_SECONDS = 1

logger = logging.getLogger(__name__)


async def with_terms(colonies: Colonies, settings: Settings, created: ColonyCreated) -> ColonyCreated:
    """A project has its life colony's, and any other colony the stack's."""
    if created.parent:
        parent = (await colonies.get(created.parent.colony_id)).state
        servers, caps, gated = parent.servers, parent.caps, parent.request.approvals
    else:
        terms = await colonies.turn_services.proxy.terms(filter(None, [created.pinned_model]))
        servers, caps, gated = terms.servers, terms.caps, settings.anthill_approvals
    request = created.request.model_copy(update={"approvals": list(dict.fromkeys(created.request.approvals + gated))})
    return created.model_copy(update={"request": request, "servers": servers, "caps": caps})


@asynccontextmanager
async def admins_change(colonies: Colonies) -> AsyncIterator[None]:
    """It is the user's word for colonies that are queued or at work, unless they wait for another already."""
    async with colonies.turn_services.routing:
        in_step = [one for one, servers in await _routes(colonies) if not not_allowed(servers, one.state.servers)]
        yield
        for colony, servers in await _routes(colonies):
            if colony in in_step and not_allowed(servers, colony.state.servers) and not colony.gone:
                await colony.record(allowance(colony.state, servers, "An admin changed the models"), cause=None)


async def watch(colonies: Colonies) -> None:
    """Under Compose the proxy can restart alone, with other settings. With no colony to watch, it asks nothing."""
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        try:
            for colony, servers in await _routes(colonies):
                if colony.state.address_change or not_allowed(servers, colony.state.servers):
                    await review(colony, colonies.turn_services)
        except Exception as error:
            logger.error("Colonies' model servers are not checked just now: %s", error)


async def _routes(colonies: Colonies) -> list[tuple[AnyColony, list[ModelServer]]]:
    """Each colony that is queued or at work, with where its calls would go. Most name no model, and share an answer."""
    asking = [(colony, models_of(colony.state)) for colony in (*colonies.at_work, *colonies.queued)]
    terms = {models: await colonies.turn_services.proxy.terms(models) for models in {models for _, models in asking}}
    return [(colony, terms[models].servers) for colony, models in asking]
