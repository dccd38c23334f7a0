import itertools

import pytest

from anthill.contracts.turn.grants import Grant, GrantSigner
from tests.harness.stack import SECRET, Stack

EVERYTHING = ["read", "search", "run", "write", "serve", "fetch"]
LIMITS = {
    "ANTHILL_SANDBOX_DISK_MB": "16",
    "ANTKING_TIMEOUT": "10",
    "ANTKING_MAX_OUTPUT": "2000",
    "ANTKING_MAX_CPU_SECONDS": "1",
    "ANTKING_MAX_MEM_BYTES": str(200 * 2**20),
    "WISEOLDANT_MAX_SERVICES": "3",
    "NURSE_ALLOWLIST": "127.0.0.0/30,localhost",
    "NURSE_TIMEOUT": "3",
    "NURSE_MAX_RESPONSE": "5000",
}
_NUMBERS = itertools.count()


@pytest.fixture(scope="package")
def guarded(tmp_path_factory, model_server):
    """A stack whose limits are low enough to be reached."""
    with Stack(tmp_path_factory.mktemp("guarded"), model_server.url, **LIMITS) as stack:
        yield stack


@pytest.fixture
def operator(guarded):
    with guarded.client("guardians") as client:
        yield client
        for service in client.get("/wiseoldant/services").json():
            client.post("/wiseoldant/stop", json={"name": service["name"]})


@pytest.fixture
def new_ant(guarded, operator):
    """Makes clients that hold a turn's token. They share a new colony, unless another is named."""
    own_colony, clients = f"colony-{next(_NUMBERS)}", []

    def make(actions=EVERYTHING, colony=own_colony, commit="0" * 40):
        ant_id = f"ant-{next(_NUMBERS)}"
        grant = Grant(
            colony_id=colony, ant_id=ant_id, turn_id="turn-1", commit=commit, actions=actions, max_total_tokens=1
        )
        clients.append(client := guarded.client("guardians", secret=None))
        client.headers["Authorization"] = f"Bearer {GrantSigner(SECRET).sign(grant)}"
        client.grant = grant
        return client

    yield make
    for client in clients:
        client.close()


@pytest.fixture
def ant(new_ant):
    return new_ant()
