"""llama-server itself. LLAMA_SERVER names the program, and ANTHILL_TEST_GGUF a small chat model that does not think."""

import asyncio
import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from anthill_cli.embedded.children import free_port, is_listening
from anthill_proxy.failures import CacheFull, Outage, Overflow
from anthill_proxy.providers.server import Server
from tests.harness.stack import wait_for
from tests.proxy.providers.replay import ask, call, failure

PROGRAM, MODEL = os.environ.get("LLAMA_SERVER", ""), os.environ.get("ANTHILL_TEST_GGUF", "")
WINDOW = 256

pytestmark = pytest.mark.xdist_group("llama.cpp")


@pytest.fixture(scope="module", autouse=True)
def installed():
    if not (shutil.which(PROGRAM) and Path(MODEL).is_file()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LLAMA_SERVER and ANTHILL_TEST_GGUF are not set")


@contextmanager
def running(*flags):
    port = free_port()
    command = [PROGRAM, "-m", MODEL, "-t", "1", "--host", "127.0.0.1", "--port", str(port), *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield port
        finally:
            process.kill()


def server_at(http, port):
    return Server(http, f"http://127.0.0.1:{port}", None, str, 300, 120)


async def until_ready(server):
    """Gives the codes of the outages that came first."""
    codes = set()
    async with asyncio.timeout(120):
        while True:
            try:
                await server.discover(None)
                return codes
            except Outage as outage:
                codes.add(outage.code)
                await asyncio.sleep(0.005)


@pytest.fixture(scope="module")
def split_port():
    with running("-c", 4 * WINDOW, "-np", 4, "--metrics") as port:
        wait_for(lambda: is_listening(port))
        yield port


@pytest.fixture
async def split(http, split_port):
    server = server_at(http, split_port)
    await until_ready(server)
    return server


def saying(text, **fields):
    return ask(messages=[{"role": "user", "content": text}], temperature=0, **fields)


async def crowd(server):
    """Calls that each fit the window, and together do not."""
    bodies = [saying(f"{word} " * 70, max_tokens=60, ignore_eos=True) for word in ("red", "green", "blue")]
    return await asyncio.gather(*(call(server, body, stream=True) for body in bodies), return_exceptions=True)


async def test_loading_is_told_from_being_down(http):
    with running("-c", WINDOW) as port:
        assert await until_ready(server_at(http, port)) - {"MODEL_UNREACHABLE"} == {"MODEL_LOADING"}


async def test_with_np_each_slot_has_its_own_window(split):
    assert [outcome[-1]["usage"]["completion_tokens"] for outcome in await crowd(split)] == [60] * 3
    info = await split.discover(None)
    assert (info.provider, info.window, info.slots, info.pool) == ("llama.cpp", WINDOW, 4, None)


async def test_without_np_the_shared_pool_shows_only_when_it_fills(http, split):
    with running("-c", WINDOW) as port:
        shared = server_at(http, port)
        await until_ready(shared)
        assert await shared.discover(None) == await split.discover(None)
        faults = [outcome for outcome in await crowd(shared) if isinstance(outcome, Exception)]
        assert {type(fault) for fault in faults} == {CacheFull}
        assert (await shared.discover(None)).pool == WINDOW
        assert (await call(shared, saying("red " * 70, max_tokens=2)))["choices"]


@pytest.mark.parametrize("stream", [False, True])
async def test_an_overflow_gives_both_sizes(split, stream):
    body = saying("word " * WINDOW)
    fault = await failure(split, body, stream=stream)
    assert (type(fault), fault.window, fault.prompt_tokens) == (Overflow, WINDOW, await split.count(body))


@pytest.mark.parametrize(
    "fields",
    [
        {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Grüße, 世界 <|im_end|>"}]},
        {"messages": [{"role": "user", "content": "Count."}, {"role": "assistant", "content": "One, two"}]},
        {"messages": [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]},
        {"tools": [{"type": "function", "function": {"name": "ls", "parameters": {"type": "object"}}}]},
    ],
)  # fmt: skip
async def test_a_count_is_exact(split, fields):
    body = ask(max_tokens=1, **fields)
    assert (
        await split.count(body, thinking=False) == (await call(split, body, thinking=False))["usage"]["prompt_tokens"]
    )


async def test_it_tells_its_size_and_tools_and_refuses_tools_without_jinja(http, split):
    info = await split.discover("any name")
    assert info.parameters > 1000 and info.tools is not None
    with running("-c", WINDOW, "--no-jinja", "--chat-template", "chatml") as port:
        await until_ready(plain := server_at(http, port))
        tools = [{"type": "function", "function": {"name": "ls", "parameters": {"type": "object"}}}]
        assert (await failure(plain, ask(tools=tools), stream=True, agent=True)).code == "NO_TOOLS"


async def test_a_schema_is_kept_to(split):
    schema = {"type": "object", "properties": {"sky": {"enum": ["blue", "grey"]}}, "required": ["sky"]}
    form = {"type": "json_schema", "json_schema": {"name": "sky", "schema": schema | {"additionalProperties": False}}}
    answer = await call(split, saying("What colour is the sky?", response_format=form))
    assert json.loads(answer["choices"][0]["message"]["content"]) in ({"sky": "blue"}, {"sky": "grey"})


async def test_every_choice_is_counted(split):
    answer = await call(split, saying("Tell a story.", n=3, max_tokens=4, ignore_eos=True))
    assert (len(answer["choices"]), answer["usage"]["completion_tokens"]) == (3, 12)


async def test_hanging_up_stops_the_model(http, split, split_port):
    async def slot():
        async with http.get(f"http://127.0.0.1:{split_port}/slots") as response:
            return (await response.json())[2]

    async def steps():
        async with http.get(f"http://127.0.0.1:{split_port}/metrics") as response:
            return float(re.search(r"^llamacpp:n_decode_total (.+)", await response.text(), re.MULTILINE)[1])

    before = await steps()
    parts = split.complete(saying("Tell a story.", max_tokens=200, ignore_eos=True, id_slot=2), stream=True)
    await anext(parts)
    assert (await slot())["is_processing"]
    await parts.aclose()
    async with asyncio.timeout(120):
        while (await slot())["is_processing"]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert 0 < await steps() - before < 200
