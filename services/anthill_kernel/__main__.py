"""Wires the kernel together."""

import asyncio
from collections.abc import Callable
from functools import partial
from types import ModuleType

import uvloop

from anthill.cancelling import cancel
from anthill.castes import load_castes
from anthill.clients.http import open_http
from anthill.clients.proxy import ProxyClient
from anthill.event_log import EventLog
from anthill.grants import Notary
from anthill.serving import run_service, serve
from anthill.settings import Settings
from anthill.store import open_store
from anthill.turn_queue import open_turn_queue
from anthill_kernel.app import PARTS, WORKERS, create_api
from anthill_kernel.bodies import StrictJson
from anthill_kernel.build.scenario import Build
from anthill_kernel.build.state import BuildState
from anthill_kernel.castes import wiring as castes
from anthill_kernel.city import wiring as city
from anthill_kernel.city.scenario import City
from anthill_kernel.city.state import CityState
from anthill_kernel.colonies import AnyColony, Colonies, Kind
from anthill_kernel.commons import Commons
from anthill_kernel.farm import wiring as farm
from anthill_kernel.life.scenario import Life
from anthill_kernel.life.state import LifeState
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.openapi import describe
from anthill_kernel.passwords.commands import WorkspaceWithPasswords
from anthill_kernel.passwords.upgrade import upgrade_logs
from anthill_kernel.quiz.scenario import Quiz
from anthill_kernel.quiz.state import QuizState
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services
from anthill_kernel.slots import Slots


async def main(settings: Settings) -> None:
    secret = settings.secret
    async with (
        open_http() as http,
        open_store(settings.redis_url) as redis,
        open_turn_queue(settings.redis_url) as queue,
    ):
        proxy = ProxyClient(http, settings.url("proxy"), secret)
        log = EventLog(redis)
        workspace = partial(WorkspaceWithPasswords, log, http, settings.url("guardians"), secret)
        services = Services(settings, http, redis, log, workspace)

        def mechanisms_of(*parts: ModuleType) -> Callable[[AnyColony, Scenario], list[Mechanism]]:
            return lambda colony, scenario: [
                one for part in parts for one in part.mechanisms(colony, scenario, services)
            ]

        kinds = {
            "build": Kind(
                BuildState,
                lambda colony, _: Build(colony, workspace(colony.state.id), settings.nurse_allowlist),
                mechanisms_of(*PARTS),
            ),
            "life": Kind(LifeState, partial(Life, http, settings), mechanisms_of(*PARTS)),
            # Nothing that could pass a value on, or touch a prompt: the farm only keeps pictures.
            "quiz": Kind(QuizState, lambda colony, _: Quiz(colony), mechanisms_of(farm)),
            "city": Kind(CityState, lambda colony, _: City(colony), mechanisms_of(farm, city, castes)),
        }
        commons = Commons(
            queue, proxy, Notary(secret), Slots(), settings.cell_api_pause_backoff, settings.anthill_model_outage_wait
        )
        colonies = Colonies(services.log, commons, workspace, kinds, load_castes(settings.anthill_castes))
        await upgrade_logs(redis)
        await colonies.resume()
        app = create_api(colonies, proxy, services)
        app.router.redirect_slashes = False  # a redirect would name the kernel's own host, even behind a gateway
        app.add_middleware(StrictJson)
        describe(app)
        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(part.work(colonies, services)) for part in WORKERS]
            await serve(app, settings.anthill_listen, settings.port("kernel"))
            for worker in workers:
                cancel(worker)
        await colonies.suspend()


if __name__ == "__main__":
    run_service(main, uvloop.new_event_loop)
