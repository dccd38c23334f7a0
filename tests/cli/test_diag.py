"""`anthill diag`, against a stack that is well and against each way in which it can be ill."""

import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.harness.model import Reply, ScriptedModel, in_turn
from tests.harness.stack import Stack, wait_for, write

SERVICES = ["kernel", "guardians", "proxy", "cells", "monitor", "dashboard", "attention"]
APP = """
import os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(int(sys.argv[1]))
        self.end_headers()

    def do_POST(self):
        open("doomed", "w").close()
        os._exit(1)

if os.path.exists("doomed"):
    sys.exit("it cannot go on")
print("\\n".join(f"line {number} \\x1b[2J[bold]" for number in range(40)), flush=True)
HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()
"""


def found(run, status):
    return {
        finding["name"]: f"{finding['detail']} {finding['fix']}"
        for finding in run["findings"]
        if finding["status"] == status
    }


@pytest.fixture(scope="module")
def own_model():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture(scope="module")
def own(tmp_path_factory, own_model):
    """These tests leave crashed services and a life colony behind."""
    with Stack(tmp_path_factory.mktemp("diag"), own_model.url) as stack:
        yield stack


@pytest.fixture
def stranger():
    """Somebody else's server, which keeps the headers that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.heard.append(dict(self.headers))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.answer)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.answer = b'{"status": "ok"}'
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_healthy_stack_is_found_from_its_home_and_calls_no_model(own, own_model, stranger, tmp_path):
    write(
        tmp_path, {".env": f"KERNEL_URL={stranger.url}", "nvidia-smi": "#!/bin/sh\necho 'RTX, 9, 20000 MiB, 24564 MiB'"}
    )
    (tmp_path / "nvidia-smi").chmod(0o755)
    elsewhere = {"LIFE_API_SECRET": "", "ANTHILL_PORT_BASE": "", "PROXY_URL": stranger.url, "PATH": str(tmp_path)}
    calls = len(own_model.calls)
    run = own.command("diag", "--json", cwd=tmp_path, **elsewhere)
    assert (run.exit_code, run["ok"], run["stack"], len(own_model.calls)) == (0, True, "embedded", calls), run
    well = found(run, "ok")
    assert {*SERVICES, "model server", "model", "slots", "embeddings", "vectors"} <= well.keys() and "redis" in map(
        str.lower, well
    ), run
    assert "8,192 tokens, reported" in well["window"] and "RTX, 9, 20000 MiB of 24564 MiB free" in well["gpu"]
    assert not stranger.heard


def test_with_nothing_running_it_says_so_once_and_starts_nothing(idle):
    run = idle.command("diag")
    assert (run.exit_code, run.stdout.count("FAULT"), idle.home.exists()) == (1, 1, False), run
    assert "anthill up" in run.stdout and "docker compose up" in run.stdout
    run = idle.command("diag", "servises")
    assert run.exit_code == 1 and "services, cells, logs, test, board" in run.stderr, run


def test_without_the_secret_it_checks_health_and_says_how_to_get_it(own, idle):
    run = idle.command("diag", "--json", ANTHILL_URL=own.url, LIFE_API_SECRET="")
    assert run.exit_code == 0 and set(SERVICES) <= found(run, "ok").keys(), run
    assert "ANTHILL_HOME" in found(run, "warning")["secret"] and "model" not in found(run, "ok")
    run = idle.command("diag", "--json", ANTHILL_URL=own.url, LIFE_API_SECRET="wrong")
    assert (run.exit_code, list(found(run, "fault"))) == (1, ["secret"]), run


def test_a_hung_service_and_a_stranger_on_a_port_are_faults_and_the_rest_is_checked(own, stranger):
    (monitor := own.service("anthill_monitor")).suspend()
    try:
        run = own.command("diag", "--json", KERNEL_URL=own.url, PROXY_URL=stranger.url)
    finally:
        monitor.resume()
    faults = found(run, "fault")
    assert (run.exit_code, set(faults)) == (1, {"proxy", "monitor"}), run
    assert "did not answer" in faults["monitor"] and str(own.home / "logs" / "monitor.log") in faults["monitor"]
    assert "not as Anthill's proxy" in faults["proxy"] and [
        len(stranger.heard),
        "X-Life-Secret" in stranger.heard[0],
    ] == [1, False]


def test_the_fixes_suit_a_kernel_that_says_it_is_in_compose(idle, stranger):
    stranger.answer = b'{"service": "kernel", "stack": "compose"}'
    run = idle.command("diag", "--json", KERNEL_URL=stranger.url)
    fix = found(run, "fault")["cells"]
    assert (run.exit_code, run["stack"]) == (1, "compose"), run
    assert "unreachable" in fix and "docker compose restart cell-runtime" in fix and "anthill up" not in fix


def test_a_model_server_that_is_down(own, own_model):
    own_model.shutdown()
    own_model.socket.close()
    try:
        run = own.command("diag")
    finally:
        own_model.socket = socket.create_server(own_model.server_address)
        Thread(target=own_model.serve_forever, daemon=True).start()
    assert (run.exit_code, run.stdout.count("FAULT")) == (1, 1), run
    assert all(words in run.stdout for words in ("unreachable", "OPENAI_BASE_URL", "restart `anthill up`")), run


def test_the_views_of_services(own):
    guardians = own.client("guardians")
    try:
        for name, status in (("well", 404), ("ill", 500), ("doomed", 200)):
            guardians.post("/queen/write", json={"path": f"/data/workspace/{name}/app.py", "content": APP})
            request = {"name": name, "cmd": f"python3 app.py {status}", "cwd": f"/data/workspace/{name}"}
            guardians.post("/wiseoldant/start", json=request).raise_for_status()
        own.client("apps").post("/svc/doomed/")
        wait_for(lambda: "cannot go on" in guardians.post("/wiseoldant/logs", json={"name": "doomed"}).text)

        run = own.command("diag", "services")
        assert run.exit_code == 1 and "2 running, 1 crashed" in run.stdout and "| it cannot go on" in run.stdout, run
        run = own.command("diag", "test", "--json")
        assert (run.exit_code, list(found(run, "ok"))) == (1, ["/svc/well/"]), run
        assert "answered 500" in found(run, "fault")["/svc/ill/"] and "/svc/doomed/" in found(run, "fault")
        run = own.command("diag", "logs", "well")
        assert (run.exit_code, run.stdout.count("  | ")) == (0, 30) and "[bold]" in run.stdout, run
        assert "\x1b" not in run.stdout
        assert [len(lines) for lines in own.command("diag", "logs", "--json")["logs"].values()] == [10] * 3
        assert "no service called" in found(own.command("diag", "logs", "absent", "--json"), "fault")["logs"]
    finally:
        for name in ("well", "ill", "doomed"):
            guardians.post("/wiseoldant/stop", json={"name": name})


def test_the_views_of_a_life_colony(own, own_model):
    own_model.script, kernel = in_turn(Reply(seconds=600)), own.client("kernel")
    colony = kernel.post("/init").json()
    try:
        kernel.post("/board", json={"message": "Build a clock \x9b2J"}).raise_for_status()
        wait_for(lambda: own_model.calls)
        run = own.command("diag", "cells")
        assert run.exit_code == 0 and f"{colony['cell_id']}  health 100  cycle 0" in run.stdout, run
        run = own.command("diag", "board")
        assert run.exit_code == 0 and "operator  Build a clock" in run.stdout and "\x9b" not in run.stdout, run
    finally:
        own.api.post(f"/colonies/{colony['experiment']}/stop")
