"""Entry point of the monitor service: wires it together, runs its loop and serves its API."""

import asyncio

from anthill.base.settings import Settings
from anthill.clients.http import open_http
from anthill.serving.app import run_service, serve
from anthill_monitor.api import create_api
from anthill_monitor.cluster import Cluster
from anthill_monitor.watch import Watch


async def main(settings: Settings) -> None:
    async with open_http() as http, asyncio.TaskGroup() as tasks:
        watch = Watch(Cluster(http, settings), settings)
        watching = tasks.create_task(watch.run())
        await serve(create_api(watch, settings), settings.anthill_listen, settings.port("monitor"))
        watching.cancel()


if __name__ == "__main__":
    run_service(main)
