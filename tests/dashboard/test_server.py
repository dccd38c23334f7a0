"""Who gets through the dashboard's server, and the feeds behind it."""

import json
import time

import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect

from anthill.serving.logins import TICKET_HOURS, Logins
from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, WRONG
from tests.harness.stack import SECRET


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def ticket(link):
    return link.partition("login=")[2].strip()


def test_only_a_fresh_link_or_the_secret_buys_a_session_and_only_for_its_own_page(stack, monkeypatch):
    dashboard = stack.client("dashboard", None)
    link = stack.command("farm").stdout
    assert link.startswith(f"{str(dashboard.base_url).rstrip('/')}/#login=") and SECRET not in link
    session = dashboard.post("/session", headers=bearer(ticket(link))).json()["token"]
    assert dashboard.get("/api/v1/colonies", headers=bearer(session)).json() == stack.api.get("/colonies").json()
    accented = bearer(session) | {"Idempotency-Key": "clé".encode()}
    assert (
        "idempotency-key" in dashboard.post("/api/v1/colonies", json={"task": "x"}, headers=accented).json()["detail"]
    )
    assert "script-src 'self'" in dashboard.get("/").headers["content-security-policy"]

    with monkeypatch.context() as earlier:
        then = time.time() - TICKET_HOURS * 3600 - 60
        earlier.setattr(time, "time", lambda: then)
        stale = ticket(Logins(SECRET).link(""))
    for given in (stale, session, ticket(Logins("another").link("")), "x"):
        assert dashboard.post("/session", headers=bearer(given)).status_code == 403
    for headers in (
        {},
        bearer(ticket(link)),
        bearer(session) | {"Origin": "http://127.0.0.1:1"},
        bearer(session) | {"Host": "rebound.example"},
    ):
        assert dashboard.get("/api/v1/colonies", headers=headers).status_code == 403
    assert stack.client("kernel", session).get("/api/v1/colonies").status_code == 403

    url = f"ws://127.0.0.1:{stack.port_base + 6}/api/v1/ws/events"
    with connect(url, subprotocols=["anthill", session], proxy=None) as socket:
        socket.send('{"type": "ping"}')
        assert json.loads(socket.recv()) == {"type": "pong"}
    for options in (
        {},
        {"subprotocols": ["anthill", "x"]},
        {"subprotocols": ["anthill", session], "origin": "http://127.0.0.1:1"},
    ):
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, proxy=None, **options).close()


def test_the_socket_resumes_by_id_and_a_reader_who_sleeps_through_a_run_misses_nothing(stack, model):
    model.script = in_turn(WRONG, FIX)
    url = f"{stack.url.replace('http', 'ws')}/api/v1/ws/events"
    with pytest.raises(InvalidStatus, match="403"):
        connect(url, proxy=None).close()
    run = play(stack, CALC)
    with connect(url, additional_headers={"X-Life-Secret": SECRET}, proxy=None, max_queue=1) as socket:

        def ask(**wish):
            socket.send(json.dumps(wish))
            return json.loads(socket.recv())

        assert ask(type="subscribe", colony_id="nobody")["error_code"] == "COLONY_NOT_FOUND"
        assert ask(type="subscribe", colony_id=run.id, after=-1)["detail"].startswith("after:")
        assert ask(type="subscribe", colony_id=run.id, after=5) == {"type": "subscribed", "colony_id": run.id}
        assert [json.loads(socket.recv()) for _ in run.log[5:]] == run.log[5:]
        assert ask(type="unsubscribe", colony_id=run.id)["type"] == "unsubscribed"

        other = stack.api.post(f"/colonies/{run.id}/baseline").json()["colony_id"]
        assert ask(type="subscribe", colony_id=other)["type"] == "subscribed"
        whole = stack.events({"colony_id": other})  # by SSE, to its end, while the socket is not read
        assert [json.loads(socket.recv())["payload"] for _ in whole] == whole
