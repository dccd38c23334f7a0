"""A key's life: it is made, runs a colony, logs a browser in, and is revoked."""

import json
import re

import pytest
from websockets import ConnectionClosed

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.keys import ACTING_HEADER, KeyRequest
from anthill.store.redis import connect
from anthill_kernel.web.keys import store
from tests.harness.model import in_turn
from tests.harness.projects import FIX


def test_the_command_line_runs_a_colony_with_a_key_alone_and_its_link_has_that_keys_rights(
    stack, model, calc, holder, door, log_in
):
    made = stack.command("keys", "create", "--name", "Zoë's laptop", "--owner", "zoe", "--json")
    with_key = {"LIFE_API_SECRET": made["key"], "ANTHILL_URL": stack.url}
    model.script = in_turn(FIX)
    run = stack.build(calc, **with_key)
    assert (run.exit_code, run["status"]) == (0, "verified") and made["key"] not in run.stderr, run

    ticket = stack.command("farm", **with_key).stdout.strip().partition("#login=")[2]
    session = log_in(ticket).json()["token"]
    page = door("dashboard", session).api
    assert made["key"] not in session
    rights = {"role": "operate", "owner": "zoe", "name": "Zoë's laptop", "key_id": made["key_id"]}
    assert page.get("/keys/self").json() == rights
    assert "needs the role admin" in page.get("/keys").json()["detail"]

    costs = page.get("/costs").json()
    assert [colony["colony_id"] for colony in costs["colonies"]["items"]] == [run["colony_id"]]
    assert costs["spend"]["tokens"] == run["tokens"] and costs["day"] is costs["stack"] is costs["operator"] is None

    listed = stack.command("keys", "list").stdout
    assert re.search(f"{made['key_id']}  operate  zoe .* Zoë's laptop", listed) and made["key"] not in listed
    assert stack.command("keys", "revoke", made["key_id"], "--json")["status"] == "revoked"
    assert page.get("/keys/self").json()["error_code"] == "SESSION_ENDED"
    assert [log_in(given).status_code for given in (ticket, made["key"])] == [403, 403]
    assert holder("zoe", "view").kernel.api.get(f"/colonies/{run['colony_id']}").json()["status"] == "verified"


def test_a_key_cannot_reach_the_host_another_service_or_another_keys_rights(stack, holder, door):
    eve, admin = holder("eve", "operate"), holder("root", "admin")
    refused = eve.kernel.api.post("/colonies", json={"task": "Look around", "toolchain": {}}).json()
    assert refused["error_code"] == "ROLE_TOO_LOW"
    for way in (eve.kernel, eve.relay):
        assert way.api.get("/keys/self", headers={ACTING_HEADER: admin.key_id}).json()["key_id"] == eve.key_id
    assert door("kernel", admin.key_id, **{ACTING_HEADER: admin.key_id}).api.get("/keys/self").status_code == 403
    for service in ("guardians", "proxy", "cells", "monitor", "attention"):
        key = eve.key if service == "cells" else admin.key  # it holds no secret, and asks the kernel
        with stack.client(service, key) as client:
            assert client.get("/metrics").status_code == 403
    assert admin.kernel.api.post("/keys", json={"name": "a\nb", "owner": "x", "role": "view"}).status_code == 422


def test_revoking_a_key_ends_its_sockets_and_streams_and_no_others(stack, holder):
    leaver, colleague = holder("kim", "operate"), holder("kim", "view")
    colony = f"/colonies/{leaver.kernel.api.post('/colonies', json={'task': 'Wait'}).json()['colony_id']}"
    with (
        leaver.kernel.socket("/api/v1/ws/events") as events,
        leaver.relay.socket(f"/api/v1{colony}/_farm/feed") as feed,
        leaver.kernel.api.stream("GET", f"{colony}/events") as direct,
        leaver.relay.api.stream("GET", f"{colony}/_farm/feed") as relayed,
        colleague.kernel.socket("/api/v1/ws/events") as other,
    ):
        assert direct.status_code == relayed.status_code == 200
        stack.api.delete(f"/keys/{leaver.key_id}").raise_for_status()
        for socket in (events, feed):
            with pytest.raises(ConnectionClosed):
                while socket.recv(60):
                    pass
        assert events.close_code == 1008
        for stream in (direct, relayed):  # the colony never ends, so only the revocation can end these
            for line in stream.iter_lines():
                assert not line.startswith(": ping"), "it is being kept alive"
        other.send(json.dumps({"type": "subscribe", "colony_id": colony.split("/")[-1]}))
        assert json.loads(other.recv(60))["type"] == "subscribed"
        stack.api.delete(colony).raise_for_status()
        assert "was destroyed" in next(message for message in other if '"error_code"' in message)


async def test_keys_outlive_the_kernel_as_hashes_and_are_limited_in_number(redis_url, monkeypatch):
    monkeypatch.setattr(store, "MAX_KEYS", 1)
    request = KeyRequest(name="CI", role="view", owner="ci")
    async with connect(redis_url) as redis:
        made = await store.KeyStore(redis).create(request, "secret")
        assert made.key[4:] not in str([await redis.hgetall(name) for name in await redis.keys()])
        restarted = store.KeyStore(redis)
        assert (await restarted.recognise(made.key)).key_id == made.key_id
        assert await restarted.recognise(made.key[:-1]) is None
        with pytest.raises(AnthillError, match="at most 1 keys"):
            await restarted.create(request, "secret")
        backup = await restarted.dump()
        await restarted.revoke(made.key_id)
        assert await restarted.adopt(backup) == 0 and await restarted.recognise(made.key) is None
