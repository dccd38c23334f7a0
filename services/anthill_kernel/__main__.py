"""Starts the kernel: opens its connections, resumes its colonies and serves its routes."""

import asyncio
from functools import partial

import uvloop

from anthill.base.cancelling import cancel
from anthill.base.settings import Settings
from anthill.clients.http import open_http
from anthill.serving.app import run_service, serve
from anthill.store.event_log import EventLog
from anthill.store.redis import open_store
from anthill.store.turn_queue import open_turn_queue
from anthill_kernel.app import create_api
from anthill_kernel.engine.passwords import WorkspaceWithPasswords
from anthill_kernel.engine.services import Services
from anthill_kernel.kernel import Kernel
from anthill_kernel.operations.body_migration import move_bodies
from anthill_kernel.operations.password_migration import upgrade_logs


async def main(settings: Settings) -> None:
    async with (
        open_http() as http,
        open_store(settings.redis_url) as redis,
        open_turn_queue(settings.redis_url) as turn_queue,
    ):
        log = EventLog(redis, settings.anthill_home / "bodies")
        workspace = partial(WorkspaceWithPasswords, log, http, settings.url("guardians"), settings.secret)
        kernel = Kernel(Services(settings, http, redis, log, workspace), turn_queue)
        await upgrade_logs(redis, log)  # first, so that no password reaches the disk
        await move_bodies(redis, log.bodies)
        await kernel.colonies.resume()
        app = create_api(kernel)
        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(work) for work in kernel.background_work()]
            await serve(app, settings.anthill_listen, settings.port("kernel"))
            for worker in workers:
                cancel(worker)
        await kernel.colonies.suspend()


if __name__ == "__main__":
    run_service(main, uvloop.new_event_loop)
