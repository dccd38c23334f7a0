"""Projects whose tests need Redis or PostgreSQL, and name them in anthill.yaml."""

import socket

import pytest

from tests.harness.agents import SUBMIT
from tests.harness.model import calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST

pytestmark = pytest.mark.needs("bwrap")

PING = """import socket

def test_cache():
    with socket.create_connection(("localhost", {port})) as cache:
        cache.sendall(b"INCR runs\\r\\n")
        assert cache.recv(16) == b":1\\r\\n"
"""
SHOP = """
check: psql "$DATABASE_URL" -q -v ON_ERROR_STOP=1 -f schema.sql && test "$(psql -Atc 'TABLE total')" = 5
services:
  postgres: {user: Shop-owner, password: "p@ss word", database: café}
"""
SCHEMA = "CREATE TABLE item AS VALUES (2), (3);\nCREATE VIEW total AS SELECT max(column1) FROM item;\n"


@pytest.mark.needs("redis-server")
def test_a_test_that_needs_redis_gets_its_own_on_the_port_that_the_users_has(stack, model):
    with socket.create_server(("127.0.0.1", 0)) as users_own:
        port = users_own.getsockname()[1]
        described = f"check: {PYTEST}\nservices:\n  redis:\n    port: {port}\n"
        model.script = in_turn(FIX)
        run = play(stack, CALC | {"test_cache.py": PING.format(port=port), "anthill.yaml": described}, check=None)
        users_own.setblocking(False)
        with pytest.raises(BlockingIOError):
            users_own.accept()
    assert (run.status, run["passing"], run["model_calls"]) == ("verified", 2, 1), run


@pytest.mark.needs("psql")
def test_the_check_and_each_of_an_agents_commands_get_a_new_postgresql(stack, model):
    ask = (
        "psql -q -v ON_ERROR_STOP=1 -f schema.sql && psql -Atc 'SELECT current_user, current_database(), * FROM total'"
    )
    model.script = in_turn(
        calling(tool("bash", command=ask)),
        calling(tool("edit", path="schema.sql", old_string="max(", new_string="sum("), tool("bash", command=ask)),
        calling(SUBMIT),
    )
    run = play(stack, {"anthill.yaml": SHOP, "schema.sql": SCHEMA}, check=None, mode="agent")
    assert (run.status, run["files"]) == ("verified", ["schema.sql"]), run
    assert "each of your commands: postgres on port 5432." in model.calls[0].prompt
    assert "Shop-owner|café|3" in model.calls[1].prompt and "Shop-owner|café|5" in model.calls[2].prompt


def test_a_service_that_cannot_start_ends_the_colony_before_any_call(stack, model):
    run = play(stack, CALC | {"anthill.yaml": "services:\n  queue: {command: no-such-queue, port: 5672}\n"})
    assert (run["failure"]["code"], run["model_calls"]) == ("CHECK_CANNOT_RUN", 0)
    assert "queue on port 5672" in run["summary"] and "no-such-queue: command not found" in run["summary"]
