"""Entry point of the cell runtime. Its only secret is the queue's: each turn brings its own token."""

import asyncio

import uvloop
from prometheus_client import Counter, Gauge

from anthill.base.settings import Settings
from anthill.clients.agent_tree import AgentTreeClient
from anthill.clients.http import open_http
from anthill.clients.tree import TreeClient
from anthill.contracts.turn.turns import Outcome
from anthill.serving.app import run_service, serve
from anthill.store.turn_queue import Delivery, open_turn_queue
from anthill_cells.api import create_api
from anthill_cells.model import ModelClient, load_sdk
from anthill_cells.turn import run_turn

_TURNS_AT_ONCE = 64  # they mostly wait; the kernel's slots are the real bound


async def main(settings: Settings) -> None:
    turns: set[object] = set()
    Gauge("anthill_turns_playing", "Turns that this cell runtime is running.").set_function(turns.__len__)
    completed = Counter("anthill_turns_played", "Turns that this cell runtime ran to an outcome.")
    async with open_http() as http, open_turn_queue(settings.redis_url) as queue, asyncio.TaskGroup() as tasks:

        async def run_delivery(delivery: Delivery) -> Outcome:
            model = ModelClient(http, settings.url("proxy"), delivery.token)
            tree = TreeClient(http, settings.url("guardians"), delivery.token)
            files = AgentTreeClient(http, settings.url("guardians"), delivery.token, delivery.epoch)
            turns.add(model)
            try:
                outcome = await run_turn(delivery, model, tree, files)
            finally:
                turns.discard(model)
            completed.inc()
            return outcome

        tasks.create_task(load_sdk())
        worker = tasks.create_task(queue.work(run_delivery, _TURNS_AT_ONCE))
        await serve(create_api(http, settings, turns), settings.anthill_listen, settings.port("cells"))
        worker.cancel()


if __name__ == "__main__":
    run_service(main, uvloop.new_event_loop)
