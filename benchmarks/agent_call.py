"""Benchmarks what the proxy adds to an agent's call of 100 messages and 60,000 tokens, with a scripted server.

python -m benchmarks.agent_call

It needs redis-server on PATH.
"""

import argparse
import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import aiohttp
import orjson
import uvloop
from aiohttp import web

from anthill.base.settings import PORT_OFFSETS
from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill_cli.embedded.children import Child, free_port, is_listening
from anthill_cli.embedded.home import Home
from anthill_cli.embedded.redis_server import RedisServer

SECRET = "sk-benchmark-0123456789abcdef0123456789abcdef"
CODE = "".join(file.read_text() for file in sorted(Path(asyncio.__file__).parent.glob("*.py")))
PROMPT_TOKENS, STEP_CHARACTERS, REPLY_CHUNKS = 60_000, 4800, 100
NAMES = ("read", "search", "edit", "write", "bash", "submit")
TOOLS = [{"type": "function", "function": {"name": name, "description": CODE[:400]}} for name in NAMES]


def step(number: int) -> list[dict]:
    code = CODE[number % 80 * STEP_CHARACTERS :][:STEP_CHARACTERS]
    call = {"id": str(number), "type": "function", "function": {"name": "read", "arguments": '{"path": "a.py"}'}}
    reply = {"role": "assistant", "content": "", "reasoning_content": code[:400], "tool_calls": [call]}
    return [reply, {"role": "tool", "tool_call_id": str(number), "content": code[400:]}]


def request(number: int) -> bytes:
    """As in a conversation, all but its last step is what the request before it had."""
    messages = [{"role": "system", "content": "Use the tools."}, {"role": "user", "content": "Fix it."}]
    messages += [message for earlier in (*range(48), 48 + number) for message in step(earlier)]
    return orjson.dumps({"messages": messages, "tools": TOOLS, "max_tokens": 32768, "stream": True})


def scripted_server() -> web.Application:
    deltas = [{"reasoning_content": "word "}] * (REPLY_CHUNKS // 2)
    deltas += [{"tool_calls": [{"index": 0, "id": "a", "function": {"name": "read", "arguments": '{"path": "'}}]}]
    deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": text}}]} for text in [*"a" * 48, '"}']]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": REPLY_CHUNKS}
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}], "usage": usage}]
    stream = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"

    async def complete(asked: web.Request) -> web.Response:
        await asked.read()
        return web.Response(text=stream, content_type="text/event-stream")

    async def props(_: web.Request) -> web.Response:
        return web.json_response({"build_info": "b", "default_generation_settings": {"n_ctx": 131072}})

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/props", props)])
    return app


def start_proxy(running: ExitStack, folder: Path, server_port: int, port: int) -> None:
    redis = RedisServer(Home(folder))
    running.callback(redis.stop)
    redis.wait_until(redis.answers, 60)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "ANTHILL_PORT_BASE": str(port - PORT_OFFSETS["proxy"]),
        "ANTHILL_REDIS_URL": redis.url,
        "LIFE_API_SECRET": SECRET,
        "OPENAI_BASE_URL": f"http://127.0.0.1:{server_port}/v1",
        "OPENAI_API_KEY": "sk-server-0123456789",
        "CELL_MODEL": "scripted",
    }
    proxy = Child("proxy", [sys.executable, "-m", "anthill_proxy"], environment, Path.cwd(), folder)
    running.callback(proxy.stop)
    proxy.wait_until(partial(is_listening, port), 300)


async def measure(calls: int, server_port: int, port: int) -> None:
    runner = web.AppRunner(scripted_server(), access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", server_port).start()

    async def processor_ms(http: aiohttp.ClientSession) -> float:
        async with http.get(f"http://127.0.0.1:{port}/metrics", headers={"X-Life-Secret": SECRET}) as answer:
            return 1000 * float((await answer.text()).split("\nprocess_cpu_seconds_total ")[1].split()[0])

    async def call(http: aiohttp.ClientSession, to: int, number: int, conversation: str) -> float:
        who = {"colony_id": "benchmark", "ant_id": "ant", "turn_id": conversation, "commit": "", "actions": []}
        token = GrantSigner(SECRET).sign(Grant(**who, max_total_tokens=10**10, conversation=conversation))
        headers, body = {"Authorization": f"Bearer {token}", "Idempotency-Key": str(number)}, request(number)
        started = time.perf_counter()
        async with http.post(f"http://127.0.0.1:{to}/v1/chat/completions", data=body, headers=headers) as answer:
            reply = await answer.read()
        assert b'"tool_calls"' in reply and b"[DONE]" in reply, reply
        return 1000 * (time.perf_counter() - started)

    print(f"{len(request(0)):,} bytes, {REPLY_CHUNKS} chunks; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    async with aiohttp.ClientSession() as http:
        await call(http, port, calls, "steps")
        for name, conversation in (("A conversation's next call", "steps"), ("With nothing seen before", "first-{}")):
            direct, proxied, before = [], [], await processor_ms(http)
            for number in range(calls):
                direct.append(await call(http, server_port, number, "direct"))
                proxied.append(await call(http, port, number, conversation.format(number)))
            added = statistics.median(proxied) - statistics.median(direct)
            used = (await processor_ms(http) - before) / calls
            print(f"{name}: {added:.1f} ms added at the median, {used:.1f} ms of the proxy's processor time")
    await runner.cleanup()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=200)
    calls, server_port, port = parser.parse_args().calls, free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        start_proxy(running, Path(folder), server_port, port)
        uvloop.run(measure(calls, server_port, port))


if __name__ == "__main__":
    main()
