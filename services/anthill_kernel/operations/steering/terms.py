"""Sets colonies' allowed model servers, caps and approvals at creation, and reviews the servers when they change."""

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
    """A project inherits its life colony's terms. Any other colony gets the stack's."""
    if created.parent:
        parent = (await colonies.get(created.parent.colony_id)).state
        servers, caps, gated = parent.servers, parent.caps, parent.request.approvals
    else:
        terms = await colonies.turn_services.proxy.terms(filter(None, [created.pinned_model]))
        servers, caps, gated = terms.servers, terms.caps, settings.anthill_approvals
    request = created.request.model_copy(update={"approvals": list(dict.fromkeys(created.request.approvals + gated))})
    return created.model_copy(update={"request": request, "servers": servers, "caps": caps})


@asynccontextmanager
async def allowing_new_servers(colonies: Colonies) -> AsyncIterator[None]:
    """Wraps an admin's change of models, and allows its new servers for queued and running colonies.

    A colony that already needed approval for other servers is left out.
    """
    async with colonies.turn_services.routing:
        in_step = [one for one, servers in await _routes(colonies) if not not_allowed(servers, one.state.servers)]
        yield
        for colony, servers in await _routes(colonies):
            if colony in in_step and not_allowed(servers, colony.state.servers) and not colony.gone:
                await colony.record(allowance(colony.state, servers, "An admin changed the models"), cause=None)


async def watch(colonies: Colonies) -> None:
    """Poll for changed servers, since under Compose the proxy can restart alone, with other settings.

    With no colony to watch, the proxy is not called.
    """
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        try:
            for colony, servers in await _routes(colonies):
                if colony.state.address_change or not_allowed(servers, colony.state.servers):
                    await review(colony, colonies.turn_services)
        except Exception as error:
            logger.error("Colonies' model servers are not checked just now: %s", error)


async def _routes(colonies: Colonies) -> list[tuple[AnyColony, list[ModelServer]]]:
    """Each queued or running colony, with the servers for its calls. Most name no model, and share one query."""
    asking = [(colony, models_of(colony.state)) for colony in (*colonies.at_work, *colonies.queued)]
    terms = {models: await colonies.turn_services.proxy.terms(models) for models in {models for _, models in asking}}
    return [(colony, terms[models].servers) for colony, models in asking]
