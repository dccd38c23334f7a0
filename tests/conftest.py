import os
import shutil

import hypothesis
import pytest
import redis

from anthill_cli.embedded.home import Home
from anthill_cli.embedded.redis_server import RedisServer
from tests.harness.model import AGENT_PROPS, ScriptedModel
from tests.harness.projects import CALC
from tests.harness.stack import Stack, repository

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
hypothesis.settings.load_profile("seeded")

# Tests' own servers listen there. 127.0.0.1 counts only with a port, which is not known yet.
ALLOWLISTS = dict.fromkeys(["ANTHILL_GIT_ALLOWLIST", "ANTHILL_WEBHOOK_ALLOWLIST"], "127.0.0.2")
LOW_LIMITS = {"ANTHILL_SANDBOX_DISK_MB": "400", "ANTHILL_SANDBOX_MEMORY_MB": "1024", "ANTHILL_MODEL_WAIT": "3"}
COSTLY_STACKS = ("running_embedding_stack", "life_stack", "site", "guarded", "own", "browser")


def pytest_addoption(parser):
    parser.addoption("--fuzz-examples", type=int, default=4, help="how many requests Schemathesis sends to each route")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly stack go to one worker. Long work comes first, so that the workers end together."""
    for item in items:
        if name := next((name for name in COSTLY_STACKS if name in item.fixturenames), None):
            item.add_marker(pytest.mark.xdist_group(name))

    def place(item):
        group, early = item.get_closest_marker("xdist_group"), item.get_closest_marker("early")
        uses = item.fixturenames
        return not group, group.args if group else (), not early, "idle" not in uses, "stack" not in uses

    items.sort(key=place)


@pytest.fixture(scope="session")
def model_server():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def model(model_server):
    model_server.reset()
    return model_server


@pytest.fixture
def agent(model):
    """The scripted model, on a server for which `auto` chooses the agent mode."""
    model.props = AGENT_PROPS
    return model


@pytest.fixture(scope="session")
def running_stack(tmp_path_factory, model_server):
    folder = tmp_path_factory.mktemp("stack")
    (servers := folder / "mcp.yaml").touch()
    with Stack(folder, model_server.url, ANTHILL_MCP_SERVERS=str(servers), **LOW_LIMITS, **ALLOWLISTS) as stack:
        stack.client("attention").get("/health").raise_for_status()  # the stack does not wait for it
        yield stack


@pytest.fixture
def stack(running_stack, model):
    """Shared between tests, as a user's stack is between runs."""
    yield running_stack
    running_stack.settle()


@pytest.fixture(scope="session")
def running_embedding_stack(tmp_path_factory, model_server):
    with Stack(tmp_path_factory.mktemp("embeddings"), model_server.url, ANTHILL_EMBEDDING_MODEL="") as stack:
        state = stack.client("attention").get("/embeddings?wait=600", timeout=None).json()
        assert state["status"] == "ready", state
        yield stack


@pytest.fixture
def embedding_stack(running_embedding_stack, model):
    """With the real embedding model."""
    yield running_embedding_stack
    running_embedding_stack.settle()


@pytest.fixture
def idle(tmp_path, model):
    """A home of its own, with nothing running."""
    stack = Stack(tmp_path, model.url)
    yield stack
    for process in stack.processes():
        process.kill()


@pytest.fixture
def calc(tmp_path):
    return repository(tmp_path / "calc", CALC)


@pytest.fixture(autouse=True)
def skips_are_for_laptops(request):
    """CI installs every tool, so a test that would skip there is a test that is not run."""
    for marker in request.node.iter_markers("needs"):
        for program in marker.args:
            if shutil.which(program) is None:
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("redis"))
    server = RedisServer(home)
    server.wait_until(server.answers, 60)
    yield server
    server.stop()


@pytest.fixture
def redis_url(redis_server):
    with redis.Redis.from_url(redis_server.url) as client:
        client.flushall()
    return redis_server.url
