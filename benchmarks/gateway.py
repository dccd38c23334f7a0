"""Benchmarks proxy overhead: calls a scripted upstream directly, through Anthill's proxy, and through LiteLLM's.

python -m benchmarks.gateway LITELLM_VENV

It needs redis-server and bwrap on PATH, and runs in a network namespace of its own, with only loopback.
"""

import argparse
import asyncio
import itertools
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import aiohttp
import uvloop
from aiohttp import web

from anthill.base.settings import PORT_OFFSETS
from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill_cli.embedded.children import Child, is_listening
from anthill_cli.embedded.home import Home
from anthill_cli.embedded.redis_server import RedisServer

SECRET, MODEL, CALLERS = "sk-benchmark-0123456789abcdef0123456789abcdef", "scripted", 32
UPSTREAM_PORT, LITELLM_PORT, PORT_BASE = 9000, 9001, 9100
UPSTREAM = f"http://127.0.0.1:{UPSTREAM_PORT}/v1"
PROMPT = "def add(a, b):\n    return a - b\n\n" * 32
TEXT = "def add(a, b):\n    return a + b\n"
BODY = json.dumps({"model": MODEL, "max_tokens": 256, "messages": [{"role": "user", "content": PROMPT}]}).encode()
LITELLM_CONFIG = {
    "model_list": [
        {
            "model_name": MODEL,
            "litellm_params": {"model": f"openai/{MODEL}", "api_base": UPSTREAM, "api_key": "none"}
            | {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6},
        }
    ],
    # Its other budgets need Postgres. This one is kept in memory, which is the cheapest for it.
    "router_settings": {"provider_budget_config": {"openai": {"budget_limit": 10_000, "time_period": "1d"}}},
    "general_settings": {"master_key": SECRET},
    "litellm_settings": {"telemetry": False},
}
CAPS = {"TOKENS": str(10**10), "USD": "10000"}
_steps = itertools.count()


@dataclass
class Target:
    name: str
    port: int
    key: str = SECRET
    calls: int = 0
    latencies: list[float] = field(default_factory=list)
    rates: list[float] = field(default_factory=list)

    async def call(self, http: aiohttp.ClientSession) -> float:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        if self.key != SECRET:  # as an ant does
            headers["Idempotency-Key"] = str(next(_steps))
        started = time.perf_counter()
        async with http.post(f"http://127.0.0.1:{self.port}/v1/chat/completions", data=BODY, headers=headers) as answer:
            body = await answer.read()
        seconds = time.perf_counter() - started
        assert answer.status == 200 and json.loads(body)["choices"][0]["message"]["content"] == TEXT, (self.name, body)
        self.calls += 1
        return seconds

    async def rate(self, http: aiohttp.ClientSession, seconds: float) -> float:
        async def keep_calling() -> None:
            while time.perf_counter() < started + seconds:
                await self.call(http)

        before, started = self.calls, time.perf_counter()
        await asyncio.gather(*(keep_calling() for _ in range(CALLERS)))
        return (self.calls - before) / (time.perf_counter() - started)

    async def read(self, http: aiohttp.ClientSession, path: str) -> dict:
        headers = {"Authorization": f"Bearer {SECRET}"}
        async with http.get(f"http://127.0.0.1:{self.port}{path}", headers=headers, raise_for_status=True) as answer:
            return await answer.json()


def serve_upstream() -> None:
    head = {"id": "chatcmpl-1", "created": 1, "model": MODEL}
    head["usage"] = {"prompt_tokens": 400, "completion_tokens": 12, "total_tokens": 412}
    message, choice = {"role": "assistant", "content": TEXT}, {"index": 0, "finish_reason": "stop"}
    whole = json.dumps(head | {"object": "chat.completion", "choices": [choice | {"message": message}]})
    chunk = json.dumps(head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]})

    async def complete(request: web.Request) -> web.Response:
        if (await request.json()).get("stream"):
            return web.Response(text=f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")
        return web.Response(text=whole, content_type="application/json")

    async def models(_: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": MODEL}]})

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/models", models)])
    web.run_app(app, host="127.0.0.1", port=UPSTREAM_PORT, access_log=None, loop=uvloop.new_event_loop())


def start_servers(running: ExitStack, folder: Path, litellm: Path) -> None:
    def start(name: str, port: int, *command: object, **variables: str) -> None:
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **variables}
        child = Child(name, [str(word) for word in command], environment, Path.cwd(), folder)
        running.callback(child.stop)
        child.wait_until(partial(is_listening, port), 300)

    redis = RedisServer(Home(folder))
    running.callback(redis.stop)
    redis.wait_until(redis.answers, 60)
    start("upstream", UPSTREAM_PORT, sys.executable, "-c", "from benchmarks.gateway import *; serve_upstream()")
    caps = {f"ANTHILL_{of}_MAX_{cap}": most for of in ("DAY", "STACK") for cap, most in CAPS.items()}
    start(
        *("proxy", PORT_BASE + PORT_OFFSETS["proxy"], sys.executable, "-m", "anthill_proxy"),
        ANTHILL_PORT_BASE=str(PORT_BASE),
        ANTHILL_REDIS_URL=redis.url,
        LIFE_API_SECRET=SECRET,
        OPENAI_BASE_URL=UPSTREAM,
        CELL_MODEL=MODEL,
        ANTHILL_MODEL_SLOTS="64",
        ANTHILL_MODEL_WINDOW="32768",
        ANTHILL_MODEL_PRICE="1,2",
        **caps,
    )
    (config := folder / "litellm.yaml").write_text(json.dumps(LITELLM_CONFIG))
    start(
        *("litellm", LITELLM_PORT, litellm / "bin/litellm", "--config", config, "--num_workers", 1),
        *("--host", "127.0.0.1", "--port", LITELLM_PORT),
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        LITELLM_MODE="PRODUCTION",
        LITELLM_LOG="ERROR",
    )


async def measure(rounds: int, seconds: float) -> None:
    """The targets take turns, so that changes in the machine's load affect them alike."""
    budget = {"max_total_tokens": 10**10, "max_usd_cents": 10**6}
    grant = Grant(colony_id="benchmark", ant_id="ant", turn_id="turn", commit="", actions=[], **budget)
    targets = direct, own, ant, litellm = (
        Target("Directly", UPSTREAM_PORT),
        Target("Anthill, with the secret", PORT_BASE + PORT_OFFSETS["proxy"]),
        Target("Anthill, as an ant", PORT_BASE + PORT_OFFSETS["proxy"], GrantSigner(SECRET).sign(grant)),
        Target("LiteLLM", LITELLM_PORT),
    )
    async with aiohttp.ClientSession() as http:
        for target in targets:
            await target.rate(http, 2)  # to warm up
        for _, target in itertools.product(range(rounds), targets):
            await asyncio.sleep(1)  # for work that the last target put off
            target.latencies += [await target.call(http) for _ in range(100)]
            target.rates.append(await target.rate(http, seconds))
        for target, account in ((own, "@operator"), (ant, "benchmark")):
            spend = await target.read(http, f"/spend/{account}?settled=true")
            assert spend["model_calls"] == target.calls and spend["usd"] > 0, f"{target.name} kept no budget: {spend}"
        budgets = await litellm.read(http, "/provider/budgets")
        assert budgets["providers"]["openai"]["spend"] > 0, f"LiteLLM kept no budget: {budgets}"

    def added(target: Target) -> float:
        return 1000 * (statistics.median(target.latencies) - statistics.median(direct.latencies))

    print(f"{'':<26}{'Median':>10}{'Added':>10}  Requests a second, {CALLERS} callers")
    for target in targets:
        rates = f"{statistics.median(target.rates):,.0f} ({min(target.rates):,.0f} to {max(target.rates):,.0f})"
        print(
            f"{target.name:<26}{1000 * statistics.median(target.latencies):>7.2f} ms{added(target):>7.2f} ms  {rates}"
        )
    for target in (own, ant):
        times = statistics.median(target.rates) / statistics.median(litellm.rates)
        print(f"{target.name}: {added(target) / added(litellm):.2f} of LiteLLM's latency, {times:.1f} times its rate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("litellm", type=Path, help="a virtual environment that has litellm[proxy]")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=3, help="of load on each target, in each round")
    given = parser.parse_args()
    if not (given.litellm / "bin/litellm").exists():
        parser.error(f"{given.litellm} has no bin/litellm. Install 'litellm[proxy]' in it.")
    if os.environ.get("GATEWAY_BENCHMARK_ISOLATED") is None:
        isolation = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
        os.execvp(
            "bwrap", [*isolation, "--setenv", "GATEWAY_BENCHMARK_ISOLATED", "1", sys.executable, *sys.orig_argv[1:]]
        )
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this network namespace has a way out"
    asked = [given.litellm / "bin/python", "-c", "import importlib.metadata as m; print(m.version('litellm'))"]
    print(f"LiteLLM {subprocess.check_output(asked, text=True).strip()}, {os.cpu_count()} cores", flush=True)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        start_servers(running, Path(folder), given.litellm.resolve())
        uvloop.run(measure(given.rounds, given.seconds))


if __name__ == "__main__":
    main()
