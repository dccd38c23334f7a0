"""What webhooks add to a colony and to the API."""

from fastapi import APIRouter

from anthill.colonies import ColonyRequest
from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services
from anthill_kernel.webhooks.api import webhook_routes
from anthill_kernel.webhooks.client import CourierClient
from anthill_kernel.webhooks.dispatcher import Dispatcher
from anthill_kernel.webhooks.outbox import Outbox
from anthill_kernel.webhooks.signing import Signer

_DISPATCHERS: dict[Colonies, Dispatcher] = {}


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    return []


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    return [webhook_routes(dispatcher_of(colonies, services))]


async def work(colonies: Colonies, services: Services) -> None:
    """Runs for as long as the kernel does."""
    await dispatcher_of(colonies, services).run()


def dispatcher_of(colonies: Colonies, services: Services) -> Dispatcher:
    """The routes and the worker share one."""
    if colonies not in _DISPATCHERS:
        courier, outbox = CourierClient(services.http, services.settings), Outbox(services.redis, colonies)
        _DISPATCHERS[colonies] = Dispatcher(colonies, outbox, Signer(services.settings, services.redis), courier.post)

        async def check(request: ColonyRequest) -> None:
            if request.webhook_url:
                await courier.check(request.webhook_url)

        colonies.before_create.append(check)
        colonies.on_event.append(_DISPATCHERS[colonies].notice)
        colonies.on_destroy.append(outbox.forget)
    return _DISPATCHERS[colonies]
