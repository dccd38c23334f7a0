import subprocess
import sys
from contextlib import ExitStack

import aiohttp
import pytest
from aiohttp import web

from anthill_cli.embedded.children import is_listening
from tests.harness.stack import Stack, wait_for
from tests.proxy.providers.replay import Replay


@pytest.fixture
def start_proxy(tmp_path, model, redis_url):
    """Starts the proxy alone, which is quicker than a stack, and gives the operator's client."""
    with ExitStack() as running:

        def start(**settings):
            stack = Stack(tmp_path, model.url, ANTHILL_REDIS_URL=redis_url, PROXY_LOG_DIR=str(tmp_path), **settings)
            process = subprocess.Popen([sys.executable, "-m", "anthill_proxy"], env=stack.environment)
            running.callback(process.wait)
            running.callback(process.kill)
            client = running.enter_context(stack.client("proxy"))
            wait_for(lambda: is_listening(client.base_url.port) or process.poll() is not None)
            client.process = process
            return client

        yield start


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
async def replay(http):
    replay = Replay(http)
    runner = web.ServerRunner(web.Server(replay.handle, handler_cancellation=True), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    replay.root = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield replay
    await runner.cleanup()
