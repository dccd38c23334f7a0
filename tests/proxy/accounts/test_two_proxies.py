"""Spending caps hold, by the model server's own count, across two real proxies that crash."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, suppress

import aiohttp
import pytest
import redis
from aiohttp import web

from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill.contracts.turn.models import estimate_tokens
from anthill_cli.embedded.children import is_listening
from anthill_cli.embedded.home import Home
from anthill_cli.embedded.redis_server import RedisServer
from tests.harness.stack import SECRET, Stack, wait_for

CALLS, REPLY, TOKENS, CENTS = 200, 200, 50_000, 20
CAPS = {"tokens": {"max_total_tokens": TOKENS}, "money": {"max_total_tokens": 10**9, "max_usd_cents": CENTS}}
TEXT = "the quick brown fox jumps over " * 10


class Upstream:
    """Every byte is a token to it, and it bills a whole reply as soon as it is asked, whatever becomes of the call."""

    def __init__(self):
        self.tokens, self.micro_usd, self.calls, self.cut, self.stranded = (Counter() for _ in range(5))
        self.time_to_kill = asyncio.Event()

    async def complete(self, request):
        body = await request.json()
        colony, prompt, written = body["user"], len(body["messages"][0]["content"].encode()) + 4, body["max_tokens"]
        self.tokens[colony] += prompt + written
        self.micro_usd[colony] += prompt * 2 + written * 8
        self.calls[colony] += 1
        number = self.calls[colony]
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with suppress(ConnectionError):
            await stream.prepare(request)
            await stream.write(_event(choices=[{"index": 0, "delta": {"content": "Well"}}]))
            if request.headers["Authorization"].endswith("doomed") and number > 10:
                self.stranded[colony] += 1
                if len(self.stranded) == len(CAPS):
                    self.time_to_kill.set()
                await asyncio.Event().wait()
            await asyncio.sleep(0.02)
            if number % 3 == 0:
                self.cut[colony] += 1
                request.transport.close()
            else:
                usage = {"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": prompt + written}
                await stream.write(_event(choices=[{"index": 0, "delta": {}, "finish_reason": "length"}]))
                await stream.write(_event(choices=[], usage=usage) + b"data: [DONE]\n\n")
        return stream

    async def models(self, _):
        return web.json_response({"data": [{"id": "greedy"}]})


def _event(**chunk):
    return f"data: {json.dumps(chunk)}\n\n".encode()


@pytest.fixture
async def upstream():
    server, app = Upstream(), web.Application()
    app.add_routes([web.post("/v1/chat/completions", server.complete), web.get("/v1/models", server.models)])
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    yield server
    await runner.cleanup()


@pytest.fixture
def store(tmp_path):
    server = RedisServer(Home(tmp_path))
    server.wait_until(server.answers, 60)
    yield server
    server.stop()


@pytest.fixture
def start(tmp_path, upstream, store):
    settings = {"ANTHILL_REDIS_URL": store.url, "ANTHILL_MODEL_PRICE": "2,8", "CIRCUIT_BREAKER_THRESHOLD": "1000"}
    settings |= {"ANTHILL_MODEL_SLOTS": "64", "ANTHILL_MODEL_WINDOW": "8192", "ANTHILL_MODEL_WAIT": "1"}
    with ExitStack() as running:

        def start_one(name):
            stack = Stack(tmp_path / name, upstream.url, OPENAI_API_KEY=f"sk-test-{name}", **settings)
            process = subprocess.Popen([sys.executable, "-m", "anthill_proxy"], env=stack.environment)
            running.callback(process.wait)
            running.callback(process.kill)
            wait_for(lambda: is_listening(stack.port_base + 3) or process.poll() is not None)
            return process, f"http://127.0.0.1:{stack.port_base + 3}"

        yield start_one


def _crash(store):
    """It is started again, and has only what reached the disk."""
    with redis.Redis.from_url(store.url) as client:
        os.kill(client.info()["process_id"], signal.SIGKILL)


async def test_calls_through_two_proxies_never_pass_a_cap_although_streams_are_cut_and_one_is_killed(
    upstream, start, store
):
    async def ask(url, colony, number):
        grant = Grant(colony_id=colony, ant_id="ant", turn_id=f"turn-{number}", commit="", actions=[], **CAPS[colony])
        body = {"messages": [{"role": "user", "content": TEXT}], "max_tokens": REPLY, "user": colony}
        headers = {"Authorization": f"Bearer {GrantSigner(SECRET).sign(grant)}"}
        try:
            async with http.post(f"{url}/v1/chat/completions", json=body, headers=headers) as answer:
                return answer.status
        except aiohttp.ClientError:
            return "lost"

    async def spends(url):
        answers = [
            await http.get(f"{url}/spend/{name}?settled=true", headers={"X-Life-Secret": SECRET}) for name in CAPS
        ]
        return [await answer.json() for answer in answers]

    assert 3 * estimate_tokens(TEXT) < len(TEXT)
    (doomed, one), (survivor, other) = start("doomed"), start("survivor")
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http, asyncio.timeout(120):
        calls = asyncio.gather(*(ask((one, other)[n % 2], colony, n) for n in range(CALLS) for colony in CAPS))
        await upstream.time_to_kill.wait()
        doomed.kill()
        statuses = await calls
        for first, colony in enumerate(CAPS):
            assert {200, 402, "lost"} <= set(statuses[first::2]) and upstream.cut[colony], Counter(statuses)
        of_tokens, of_money = before = await spends(other)
        assert TOKENS / 2 < upstream.tokens["tokens"] <= of_tokens["tokens"] <= TOKENS
        assert CENTS / 200 < upstream.micro_usd["money"] / 10**6 <= of_money["usd"] <= CENTS / 100

        survivor.kill()
        _crash(store)
        _, fresh = start("fresh")
        asked = upstream.calls.total()
        assert await spends(fresh) == before
        assert [await ask(fresh, colony, CALLS) for colony in CAPS] == [402, 402] and upstream.calls.total() == asked
