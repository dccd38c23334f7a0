"""Where a login link is printed, that it works once, and that logging out ends the session."""

import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from anthill.serving.logins import SESSION_DAYS, TICKET_HOURS, Logins
from tests.harness.archives import members_of
from tests.harness.model import in_turn
from tests.harness.projects import FIX
from tests.harness.stack import SECRET


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def session_for(dashboard, given):
    return dashboard.post("/session", headers=bearer(given)).raise_for_status().json()["token"]


def test_a_run_whose_output_is_piped_prints_the_address_and_no_link(stack, model, calc):
    model.script = in_turn(FIX)
    run = stack.build(calc, FORCE_COLOR="1")
    assert run["status"] == "verified" and "login=" not in run.stdout + run.stderr
    assert f":{stack.port_base + 6}/#/colonies/{run['colony_id']} (`anthill farm` prints a link" in run.stderr


@pytest.mark.parametrize(("ci", "is_a_link"), [("", True), ("true", False)])
def test_a_terminal_gets_a_link_unless_it_is_a_ci_jobs(stack, ci, is_a_link):
    colony_id = stack.api.post("/colonies", json={"task": "Wait", "setup": "false"}).json()["colony_id"]
    ours, theirs = pty.openpty()
    command = [sys.executable, "-P", "-m", "anthill_cli", "attach", colony_id]
    stack.api.post(f"/colonies/{colony_id}/start").raise_for_status()
    with subprocess.Popen(command, env=stack.environment | {"CI": ci}, cwd=stack.folder, stderr=theirs) as process:
        os.close(theirs)
        with open(ours, errors="replace") as terminal:  # noqa: PTH123
            line = next(line for line in terminal if "Watch it" in line)
            process.kill()
    assert ("#login=" in line) is is_a_link


def test_of_many_who_use_one_link_at_once_one_gets_in(stack):
    ticket, other = (Logins(SECRET).ticket(None) for _ in range(2))
    with stack.client("dashboard", None) as dashboard, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: dashboard.post("/session", headers=bearer(ticket)), range(8)))
        assert sorted(answer.status_code for answer in answers) == [200] + [403] * 7
        refusal = dashboard.post("/session", headers=bearer(f"{ticket}=")).json()  # the same signature, padded
        assert refusal["error_code"] == "LINK_USED" and "`anthill farm`" in refusal["detail"]
        assert session_for(dashboard, other) != session_for(dashboard, SECRET)


def test_logging_out_ends_that_session_with_its_sockets_and_streams_and_no_other(stack):
    colony_id = stack.api.post("/colonies", json={"task": "Wait"}).json()["colony_id"]
    url = f"ws://127.0.0.1:{stack.port_base + 6}/api/v1/ws/events"
    with stack.client("dashboard", None) as dashboard:
        leaving, staying = (session_for(dashboard, SECRET) for _ in range(2))
        with (
            connect(url, subprotocols=["anthill", leaving], proxy=None) as socket,
            connect(url, subprotocols=["anthill", staying], proxy=None) as other,
            dashboard.stream("GET", f"/api/v1/colonies/{colony_id}/_farm/feed", headers=bearer(leaving)) as stream,
        ):
            assert stream.status_code == 200
            assert [dashboard.delete("/session", headers=bearer(leaving)).status_code for _ in range(2)] == [204, 204]
            with pytest.raises(ConnectionClosed):
                socket.recv(60)
            for line in stream.iter_lines():
                assert not line.startswith(": ping"), "it is being kept alive"
            other.send('{"type": "ping"}')
            assert "pong" in other.recv(60)
        refusal = dashboard.get("/api/v1/colonies", headers=bearer(leaving))
        assert (refusal.status_code, refusal.json()["error_code"]) == (401, "SESSION_ENDED")
        with pytest.raises(InvalidStatus, match="401"):
            connect(url, subprotocols=["anthill", leaving], proxy=None).close()
        assert dashboard.get("/api/v1/colonies", headers=bearer(staying)).status_code == 200


def test_used_links_and_sessions_outlast_a_restart_expire_and_are_in_no_backup(idle):
    ticket = Logins(SECRET).ticket(None)
    with idle.client("dashboard", None) as dashboard:
        with idle:
            kept, ended = session_for(dashboard, ticket), session_for(dashboard, SECRET)
            dashboard.delete("/session", headers=bearer(ended)).raise_for_status()
            backup = b"".join(members_of(idle.api.get("/admin/backup").content).values())
            assert kept[:32].encode() not in backup and ticket[:32].encode() not in backup
            with idle.redis() as redis:
                hours = sorted(round(redis.ttl(key) / 3600) for key in redis.keys("anthill:logins:*"))
            assert hours == [TICKET_HOURS, SESSION_DAYS * 24]
            idle.supervisor.send_signal(signal.SIGINT)
            said = idle.finish(idle.supervisor).stderr
            assert "The ant farm: " in said and "login=" not in said
        with idle:
            assert dashboard.post("/session", headers=bearer(ticket)).json()["error_code"] == "LINK_USED"
            statuses = [dashboard.get("/api/v1/colonies", headers=bearer(one)).status_code for one in (kept, ended)]
            assert statuses == [200, 401]
