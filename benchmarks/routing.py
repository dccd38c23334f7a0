"""Times routing over HTTP, with the real embedding model and its cache warm: python -m benchmarks.routing"""

import asyncio
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from anthill.clients.attention import AttentionClient
from anthill.clients.http import open_http
from anthill.contracts.attention.routing import Node, RoutingRequest
from anthill_cli.embedded.children import OnDemand, free_port

SIZES = (8, 512, 2048)
REPEATS = 21
SECRET = "benchmark"
VERBS = "parse format validate merge sort cache encode decode filter index compare count".split()  # noqa: SIM905
NOUNS = "dates prices users tokens graphs paths orders images queries matrices emails logs".split()  # noqa: SIM905


def colony(size: int) -> RoutingRequest:
    """One team, all four heads, random calls (so there are cycles), and three learned weights for each ant."""
    rng = random.Random(size)

    def text(number: int) -> str:
        return f"{rng.choice(VERBS)} the {rng.choice(NOUNS)} of {rng.choice(NOUNS)}, part {number}"

    def node(number: int) -> Node:
        shared = {"file": [f"module_{number // 8}.py"], "faction": [f"faction-{number % 16}"]}
        calls = [f"function_{rng.randrange(size)}" for _ in range(rng.randrange(4))]
        return Node(
            id=f"task-{number}",
            ant=f"ant-{number}",
            need=text(number),
            offer=text(number),
            wants=shared | {"calls": calls},
            has=shared | {"calls": [f"function_{number}"]},
        )

    weights = [(f"ant-{rng.randrange(size)}", f"ant-{n % size}", rng.random()) for n in range(3 * size)]
    return RoutingRequest(nodes=[node(number) for number in range(size)], weights=weights, season="sharp")


async def measure(port: int) -> None:
    async with open_http() as http:
        client = AttentionClient(http, f"http://127.0.0.1:{port}", SECRET)
        started = time.perf_counter()
        if (state := await client.embeddings(wait=600)).status != "ready":
            sys.exit(state.detail)
        (service,) = psutil.Process().children()
        print(f"Ready after {time.perf_counter() - started:.1f} s, in {service.memory_info().rss / 2**20:.0f} MB.\n")
        print("| Ants | Edges | Cut | Median, ms | Slowest, ms | Processor, ms |\n|---|---|---|---|---|---|")
        for request in map(colony, SIZES):
            while not (routing := await client.route(request)).embedded:  # fills the cache
                pass
            times, spent = [], time.process_time() + sum(service.cpu_times()[:2])
            for _ in range(REPEATS):
                started = time.perf_counter()
                await client.route(request)
                times.append(time.perf_counter() - started)
            spent = (time.process_time() + sum(service.cpu_times()[:2]) - spent) / REPEATS
            figures = " | ".join(f"{1000 * seconds:.0f}" for seconds in (statistics.median(times), max(times), spent))
            print(f"| {len(request.nodes):,} | {len(routing.edges):,} | {len(routing.dropped):,} | {figures} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        port, environment = free_port(), {**os.environ, "ANTHILL_HOME": home, "LIFE_API_SECRET": SECRET}
        command = [sys.executable, "-m", "anthill_attention"]
        service = OnDemand("attention", command, environment, Path(home), Path(home), port, lazy=False)
        try:
            asyncio.run(measure(port))
        finally:
            service.stop()


if __name__ == "__main__":
    main()
