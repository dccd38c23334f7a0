"""Wiseoldant and /svc/, with real services."""

import re
import signal
import subprocess
from contextlib import suppress

import httpx2 as httpx
import psutil
import pytest

from tests.harness.compose import ROOT
from tests.harness.guardians import call, refused, start_echo
from tests.harness.stack import SECRET, Stack, wait_for

pytestmark = pytest.mark.needs("bwrap")


@pytest.fixture
def browser(guarded):
    with guarded.client("apps", secret=None) as client:
        yield client


def listed(client):
    with suppress(httpx.TransportError):
        return {service["name"]: service for service in client.get("/wiseoldant/services").json()}
    return {}


def in_nests(stack):
    return [process for process in stack.processes() if "/nests/" in process.info["cwd"]]


def test_a_service_answers_as_soon_as_it_is_started_and_is_gone_once_stopped(ant, browser, guarded):
    started = start_echo(ant, "shop", description="<b>Sells</b>")
    assert (started["status"], started["external_path"], started["port"]) == ("started", "/svc/shop/", 3000)
    assert httpx.get(started["url"], trust_env=False).json()["path"] == "/"
    assert start_echo(ant, "shop") == started | {"status": "already_running"}
    view = listed(ant)["shop"]
    assert (view["running"], view["cell_id"], view["description"]) == (True, ant.grant.ant_id, "<b>Sells</b>")
    for index in ("/", "/svc/"):
        assert '<a href="/svc/shop/">shop</a> &lt;b&gt;Sells' in browser.get(index).text
    assert call(ant, "/wiseoldant/logs", name="shop")["lines"][0] == "listening"
    assert len(call(ant, "/wiseoldant/logs?lines=1", name="shop")["lines"]) == 1
    assert [call(ant, "/wiseoldant/stop", name="shop")["status"] for _ in range(2)] == ["stopped", "not_running"]
    assert call(ant, "/wiseoldant/logs", name="shop") == {"status": "not_found", "name": "shop", "lines": []}
    assert (browser.get("/svc/shop/").status_code, listed(ant), in_nests(guarded)) == (404, {}, [])


def test_a_service_that_never_answers_is_not_started_and_leaves_nothing(ant, guarded):
    for cmd, timeout, cause in (
        ("echo $((6*7)); exit 3", 30, "exited with code 3"),
        ("echo 42; sleep 99", 2, "did not answer"),
    ):
        problem = refused(ant, "/wiseoldant/start", 422, name="dud", cmd=cmd, timeout=timeout)
        assert problem["error_code"] == "SERVICE_FAILED" and cause in problem["detail"]
        assert problem["detail"].endswith("Its log ends: 42")
        assert (listed(ant), in_nests(guarded), list(guarded.home.glob("run/*/*"))) == ({}, [], [])
    refused(ant, "/wiseoldant/start", 404, name="dud", cmd="true", cwd="/data/workspace/none")
    refused(ant, "/wiseoldant/start", 422, name="../dud", cmd="true")


def test_a_service_may_listen_on_the_ipv6_loopback(ant):
    if not any(address.address == "::1" for address in psutil.net_if_addrs()["lo"]):
        pytest.skip("this host has no IPv6")
    started = call(ant, "/wiseoldant/start", name="six", cmd="python3 -S -m http.server $PORT -b ::1", cwd="")
    assert httpx.get(started["url"], trust_env=False).status_code == 200


def test_names_ports_and_places_are_held_by_their_owners(ant, new_ant, operator):
    sister, stranger = new_ant(), new_ant(colony="elsewhere")
    start_echo(ant, "one", port=4000)
    assert refused(sister, "/wiseoldant/start", 409, name="one", cmd="true")["error_code"] == "NAME_TAKEN"
    assert refused(sister, "/wiseoldant/start", 409, name="two", cmd="true", port=4000)["error_code"] == "PORT_TAKEN"
    for route in ("stop", "logs"):
        refused(sister, f"/wiseoldant/{route}", 403, name="one")
    start_echo(stranger, "two")
    start_echo(operator, "three")
    assert refused(ant, "/wiseoldant/start", 429, name="four", cmd="true")["error_code"] == "TOO_MANY_SERVICES"
    assert [list(listed(client)) for client in (sister, stranger, operator)] == [
        ["one"],
        ["two"],
        ["one", "two", "three"],
    ]
    assert 'anthill_services{state="running"} 3.0' in operator.get("/metrics").text
    refused(stranger, "/nurse/get", 404, url=listed(ant)["one"]["url"])
    assert call(operator, "/wiseoldant/stop", name="one")["status"] == "stopped"


def test_a_crashed_service_is_restarted_and_a_crash_loop_gives_up_its_place(ant, operator, browser):
    start_echo(ant, "frail")
    assert browser.get("/svc/frail/crash").status_code == 502
    wait_for(lambda: (view := listed(ant)["frail"])["restarts"] == 1 and view["running"])
    call(ant, "/queen/write", path="/data/workspace/frail/echo.py", content="raise SystemExit('broken')")
    browser.get("/svc/frail/crash")
    start_echo(ant, "a")
    start_echo(ant, "b")
    wait_for(lambda: "give_up" in operator.get(f"/audit?cell_id={ant.grant.ant_id}").text)
    assert (listed(ant)["frail"]["running"], listed(ant)["frail"]["restarts"]) == (False, 5)
    assert call(ant, "/wiseoldant/logs", name="frail")["lines"][-1] == "broken"
    assert browser.get("/svc/frail/").status_code == 502 and "frail" not in browser.get("/").text
    assert 'anthill_services{state="crashed"} 1.0' in operator.get("/metrics").text
    start_echo(ant, "c")
    call(ant, "/wiseoldant/stop", name="c")
    assert start_echo(ant, "frail")["status"] == "started"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_services_come_back_after_the_guardians_do(ant, guarded, browser, ending):
    before = start_echo(ant, "lasting")
    old = in_nests(guarded)
    (guardians := guarded.service("anthill_guardians")).send_signal(ending)
    wait_for(lambda: not guardians.is_running())
    after = wait_for(lambda: (view := listed(ant).get("lasting", {})).get("running") and view)
    assert (after["port"], after["cell_id"], browser.get("/svc/lasting/").status_code) == (
        before["port"],
        ant.grant.ant_id,
        200,
    )
    assert not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in old)


def test_requests_reach_an_app_without_its_prefix_or_anyone_s_credentials(ant, browser):
    start_echo(ant, "echo")
    private = {"X-Life-Secret": SECRET, "Authorization": f"Bearer {SECRET}", "Cookie": "session=1"}
    response = browser.post("/svc/echo/a%2Fb?c=%20", content="x" * 300_000, headers=private | {"X-Own": "1"})
    seen = response.json()
    assert (seen["path"], len(seen["body"]), seen["headers"]["x-forwarded-prefix"]) == (
        "/a%2Fb?c=%20",
        300_000,
        "/svc/echo",
    )
    assert "x-own" in seen["headers"] and not {name.lower() for name in private} & seen["headers"].keys()
    assert response.headers["x-own"] == "kept"
    assert not {"set-cookie", "service-worker-allowed", "clear-site-data"} & response.headers.keys()
    assert re.fullmatch(r"sandbox( allow-(?!same-origin)\S+)+", response.headers["content-security-policy"])
    assert browser.get("/svc/echo/sw.js", headers={"Service-Worker": "script"}).status_code == 403
    assert browser.options("/svc/echo/", headers={"Origin": "null"}).headers["access-control-allow-origin"] == "null"
    assert browser.get("/svc/echo?q=1").headers["location"] == "/svc/echo/?q=1"
    assert browser.get("/svc/echo/moved").headers["location"] == "/svc/echo/new"
    assert browser.post("/svc/echo/", content=b"x" * (2**24 + 1)).status_code == 413
    assert [browser.get(path).status_code for path in ("/svc/none/", "/health", "/audit")] == [404] * 3
    with browser.stream("GET", "/svc/echo/endless") as endless:
        assert "/endless" in next(endless.iter_lines())


def test_nurse_reaches_a_service_through_its_socket(ant):
    started = start_echo(ant, "near")
    hosts = ("localhost", "127.0.0.1", "guardians", "cell-runtime")
    for url in (*(f"http://{host}:{started['port']}/" for host in hosts), started["url"]):
        fetched = call(ant, "/nurse/get", url=f"{url}moved")
        assert fetched["status_code"] == 200 and '"path": "/new"' in fetched["body"]


def test_without_a_private_network_nothing_is_served_and_the_fix_is_named(tmp_path, model):
    with Stack(tmp_path, model.url, ANTHILL_BUBBLEWRAP="false") as stack, stack.client("guardians") as operator:
        problem = refused(operator, "/wiseoldant/start", 501, name="x", cmd="true")
        assert problem["error_code"] == "CANNOT_SERVE" and "ANTHILL_BUBBLEWRAP" in problem["detail"]
        serving = operator.get("/diagnostics").json()["findings"][1]
        assert serving["status"] == "warning" and serving["fix"] in problem["detail"]
        ran = call(operator, "/antking/exec", cmd="echo 1 >/data/memory/a; cat /data/memory/a; pwd")
        assert ran["stdout"] == "1\n/data/workspace\n"


@pytest.mark.needs("curl")
def test_the_walk_through_in_the_docs(guarded, operator, browser):
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs/guardians.md").read_text(), re.DOTALL)[1]
    for written, real in (("http://127.0.0.1:8002", operator.base_url), ("http://127.0.0.1:8008", browser.base_url)):
        script = script.replace(written, str(real).rstrip("/"))
    ran = subprocess.run(
        ["bash", "-e", "-c", script], env=guarded.environment, cwd=guarded.folder, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    for expected in (
        '"stdout":"15 index.html',
        '"status":"started"',
        "\n<h1>Hello</h1>\n",
        '"body":"<h1>Hello',
        '"operation":"stop"',
    ):
        assert expected in ran.stdout
