"""These run in order, on one cluster: the app that the first life colony serves is there for the rest."""

import json
import os
import re
import shlex
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path

import httpx2 as httpx
import pytest

from tests.cluster.outside import AGENT_GOAL, HELD, HELD_GOAL, HUB_MODEL, JAVASCRIPT_GOAL
from tests.harness.browser import browsers, new_page
from tests.harness.compose import ROOT
from tests.harness.guardians import call, start_echo
from tests.harness.machine import NORMAL_MACHINE
from tests.harness.projects import CALC, FIXED
from tests.harness.stack import git, repository, wait_for, write

NEEDS_THREE = CALC | {
    "test_calc.py": "from three import THREE\nfrom calc import add\n\n\ndef test_add():\n    assert add(1, 2) == THREE\n",
    "requirements.txt": "--no-index\n--trusted-host package-index\n--find-links http://package-index:8000/\nthree\npytest\n",
}
PORTS = {
    "redis": 6379,
    "kernel": 8001,
    "guardians": 8002,
    "proxy": 8003,
    "monitor": 8005,
    "dashboard": 8006,
    "attention": 8007,
    "traefik": 8001,
}
REACHED = """
import socket, sys
for place in sys.argv[1:]:
    host, port = place.split(":")
    try:
        socket.create_connection((host, int(port)), timeout=2).close()
        print(place)
    except OSError:
        pass
"""


def shell(script, folder=None, **variables):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def places(cluster, *services):
    """Each address that these services have, with the port that they answer on."""
    return [
        f"{network['IPAddress']}:{PORTS.get(service, 8000)}"
        for service in services
        for network in cluster.containers(service)[0]["NetworkSettings"]["Networks"].values()
    ]


def reached(cluster, service, places):
    return cluster.compose("exec", "-T", service, "python", "-c", REACHED, *places).stdout.split()


def held_build(cluster, project):
    """A run whose first model call is under way, and will never be answered."""
    cluster.compose("up", "--detach", "--force-recreate", "scripted-model")
    building = cluster.begin(project, "--ants", "1", goal=HELD_GOAL)
    wait_for(lambda: HELD in cluster.compose("logs", "scripted-model").stdout)
    return building


@pytest.fixture
def life(cluster):
    colony = cluster.client("kernel").post("/init").raise_for_status().json()["experiment"]
    yield
    cluster.api.post(f"/colonies/{colony}/stop").raise_for_status()
    wait_for(lambda: cluster.api.get(f"/colonies/{colony}").json()["status"] != "running")


def test_it_says_where_to_go_next_and_starts_no_llama(cluster):
    assert "Anthill is up at http://localhost:8001" in cluster.compose("logs", "welcome").stdout
    assert not cluster.containers("llama") and len(cluster.secret) >= 32
    assert cluster.client("kernel").get("/health").json()["stack"] == "compose"


def test_attention_routes_by_meaning_with_a_model_that_it_cannot_reach_out_for(cluster):
    attention = cluster.client("attention")
    assert attention.get("/embeddings?wait=600", timeout=None).json()["status"] == "ready"
    nodes = [
        {"id": "login", "need": "check user credentials", "offer": ""},
        {"id": "passwords", "need": "", "offer": "verify passwords for authentication"},
    ]
    routing = attention.post("/route", json={"nodes": nodes}).json()
    assert (routing["embedded"], routing["order"]) == (True, ["passwords", "login"])
    assert {finding["status"] for finding in attention.get("/diagnostics").json()["findings"]} == {"ok"}
    assert reached(cluster, "attention", ["kernel:8001", *places(cluster, "embedding-hub")]) == ["kernel:8001"]


def test_a_build_with_a_dependency_is_verified_from_the_host(cluster, tmp_path):
    project = repository(tmp_path / "calc", NEEDS_THREE)
    run = cluster.build(project)
    assert run["status"] == "verified", run
    assert git(project, "show", f"{run['branch']}:calc.py") == FIXED
    assert {path.lstat().st_uid for path in project.rglob("*")} == {os.getuid()}


def test_an_agent_works_in_the_runner(cluster, tmp_path):
    project = repository(tmp_path / "calc", CALC | {"old.txt": "Old.\n"})
    run = cluster.build(project, "--mode", "agent", goal=AGENT_GOAL)
    assert (run["status"], sorted(run["files"])) == ("verified", ["calc.py", "new.txt", "old.txt"]), run
    assert cluster.events(run, "turn.stepped")[0]["lines"][0].endswith("→ exit 1")


def test_curl_alone_does_the_same(cluster, tmp_path):
    project = repository(tmp_path / "calc", NEEDS_THREE)
    request = {
        "colony_id": "by-curl",
        "task": "Mend add",
        "check": "pytest -q",
        "setup": "pip install -r requirements.txt",
    }
    script = """
        api() { curl -sS --fail-with-body -H "X-Life-Secret: $SECRET" "${@:2}" "http://localhost:8001/api/v1$1"; }
        api /colonies --json "$REQUEST" >&2
        git bundle create - HEAD | api /colonies/by-curl/source -T - >&2
        api /colonies/by-curl/start -X POST >&2
        api /colonies/by-curl/events -N >&2
        api /colonies/by-curl/results/bundle -o ../result.bundle
        git fetch ../result.bundle anthill/by-curl:anthill/by-curl
        api /colonies/by-curl/results
    """
    result = json.loads(shell(script, project, SECRET=cluster.secret, REQUEST=json.dumps(request)))
    assert result["status"] == "verified" and git(project, "show", "anthill/by-curl:calc.py") == FIXED


def test_an_upload_may_be_large_and_take_over_a_minute(cluster, tmp_path):
    def slowly():
        yield archive.read_bytes()
        for _ in range(70):  # an archive may end in any amount of padding
            time.sleep(1)
            yield bytes(7 * 2**20)

    archive = Path(shutil.make_archive(tmp_path / "calc", "tar", write(tmp_path / "calc", CALC)))
    cluster.api.post("/colonies", json={"colony_id": "large", "task": "Nothing"}).raise_for_status()
    answer = cluster.api.put("/colonies/large/source", content=slowly())
    assert answer.status_code == 200, answer.text


def test_the_runner_has_node(cluster, tmp_path):
    files = {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "sum.js": "exports.sum = (a, b) => a - b;\n",
        "sum.test.js": "require('node:test')('sum', () => require('assert').equal(require('./sum').sum(1, 2), 3));\n",
    }
    run = cluster.build(repository(tmp_path / "sum", files), check="npm test", goal=JAVASCRIPT_GOAL)
    assert run["status"] == "verified", run


def in_a_job(cluster, command):
    ran = call(cluster.client("guardians"), "/antking/exec", cmd=command)
    return ran["stdout"] + ran["stderr"]


def test_a_job_has_a_normal_machine_with_current_tools(cluster):
    assert in_a_job(cluster, f"cd /tmp; python -c {shlex.quote(NORMAL_MACHINE)}") == "normal\n"
    script = """
        set -e; cd /var/tmp; [ "$(pwd -P)" = /tmp ]
        echo 'int main(){}' >a.cc; make -s a CXXFLAGS=-fsanitize=address; ./a
        for tool in npm corepack uv gcc pkg-config git redis-server postgres; do $tool --version >/dev/null; done
        hostname -i; node -p 'parseInt(process.versions.node) >= 22'
    """
    assert in_a_job(cluster, script).split() == ["127.0.1.1", "true"]


def test_jobs_share_no_port_and_no_tmp_with_each_other_or_with_an_app(cluster):
    guardians = cluster.client("guardians")
    port = start_echo(guardians, "private")["port"]
    both = f"""
import os, socket, time
assert not os.listdir("/tmp") and socket.socket().connect_ex(("127.0.0.1", {port}))
open("/tmp/left", "x")
(server := socket.socket()).bind(("127.0.0.1", {port})); server.listen()
open(f"holds-{{os.urandom(8).hex()}}", "x")
while sum(name.startswith("holds-") for name in os.listdir()) < 2: time.sleep(0.05)
client = socket.create_connection(server.getsockname()); server.accept()[0].close()
print("alone")
"""
    job = partial(in_a_job, cluster)
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(job, [f"python -c {shlex.quote(both)}"] * 2)) == ["alone\n"] * 2
    assert job(f"python -c {shlex.quote(both)}") == "alone\n"  # where one of them ran
    call(guardians, "/wiseoldant/stop", name="private")


def test_a_setup_can_compile_in_tmp(cluster, calc):
    setup = "cd /tmp && echo 'int main(){}' | gcc -xc - && chmod 600 a.out && ! ./a.out && chmod +x a.out && ./a.out"
    run = cluster.build(calc, "--setup", setup, check="/opt/anthill/bin/pytest -q")
    assert run["status"] == "verified", run


def test_a_killed_cell_runtime_loses_no_turn(cluster, calc):
    def is_playing(container):
        health = subprocess.check_output(["docker", "exec", container["Id"], "curl", "-s", "127.0.0.1:8004/health"])
        return json.loads(health)["active_cells"]

    building = held_build(cluster, calc)
    (colony,) = [one["colony_id"] for one in cluster.api.get("/colonies").json()["items"] if one["status"] == "running"]
    with cluster.api.stream("GET", f"/colonies/{colony}/events") as events:  # Traefik holds none back
        assert any("turn.opened" in line for line in islice(events.iter_lines(), 50))
    replicas = cluster.containers("cell-runtime")
    (playing,) = filter(is_playing, replicas)
    subprocess.run(["docker", "kill", playing["Id"]], check=True)
    run = cluster.finish(building)
    cluster.up()
    assert len(replicas) == 4 and run["status"] == "verified", run
    assert len(cluster.events(run, "turn.opened")) == 1
    assert [turn["kind"] for turn in cluster.events(run, "turn.ended")] == ["answered"]


def test_a_run_rides_out_a_restart_of_every_service(cluster, calc):
    building = held_build(cluster, calc)
    cluster.compose("restart", "kernel", "guardians", "proxy", "redis", "runner", "installer")
    run = cluster.finish(building)
    cluster.up()
    assert run["status"] == "verified", run


def test_the_runner_reaches_neither_redis_nor_the_proxy(cluster):
    targets = [*places(cluster, "redis", "proxy"), "redis:6379", "proxy:8003"]
    assert reached(cluster, "proxy", targets) == targets
    assert reached(cluster, "runner", targets) == []


def test_the_installer_reaches_its_index_and_no_service(cluster):
    assert reached(cluster, "installer", ["package-index:8000", *places(cluster, *PORTS)]) == ["package-index:8000"]


@pytest.mark.parametrize("service", ["guardians", "monitor", "attention"])
def test_only_those_that_use_redis_reach_it(cluster, service):
    assert reached(cluster, service, ["kernel:8001", *places(cluster, "redis")]) == ["kernel:8001"]


def test_redis_wants_its_password_and_keeps_every_write(cluster):
    assert "NOAUTH" in cluster.compose("exec", "-T", "redis", "redis-cli", "dbsize", check=False).stdout
    ask = (
        "REDISCLI_AUTH=$(cat /run/anthill/redis/password) redis-cli config get appendonly appendfsync maxmemory-policy"
    )
    assert {"yes", "always", "noeviction"} <= set(
        cluster.compose("exec", "-T", "redis", "sh", "-c", ask).stdout.split()
    )


def test_the_proxy_reaches_a_server_on_the_host(cluster, tmp_path):
    address = cluster.compose("exec", "-T", "proxy", "getent", "hosts", "host.docker.internal").stdout.split()[0]
    with ThreadingHTTPServer((address, 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        place = f"host.docker.internal:{server.server_port}"
        assert reached(cluster, "proxy", [place]) == [place]
        server.shutdown()


def test_a_life_colony_serves_an_app_through_traefik(cluster, life):
    kernel = cluster.client("kernel")
    (app, *_) = wait_for(
        lambda: [one for one in kernel.get("/state").json()["projects"] if one["status"] == "served"], 180
    )
    assert app["url"] == f"http://localhost/svc/{app['name']}/"
    assert "<form" in httpx.get(app["url"]).raise_for_status().text
    assert httpx.get(f"{app['url']}double?number=21").json() == {"result": 42}
    assert httpx.get("http://localhost/queen/ls").status_code == 404


def test_ant_colonys_curl_lines_work_as_written(cluster, life):
    assert json.loads(shell("curl http://localhost:8005/status")).keys() >= {"monitor", "colony", "runtime"}
    cells = json.loads(shell("curl http://localhost:8001/cells"))
    assert cells and all(name == cell["cell_id"] for name, cell in cells.items())
    assert "cell_created" in {event["type"] for event in json.loads(shell("curl http://localhost:8001/events"))}
    assert json.loads(shell("curl http://localhost:8005/metrics"))["checks"] > 0


def test_the_welcomes_link_opens_the_farm_with_its_socket_through_traefik(cluster, life):
    link = re.findall(r"http://\S+#login=\S+", cluster.compose("logs", "welcome").stdout)[-1]
    with browsers() as launch:
        page = new_page(launch(webgl=False))
        page.goto(link)
        with page.expect_websocket() as opening:
            page.locator(".colonies li", has=page.get_by_text("Life", exact=True)).first.click()
        page.get_by_role("button", name="Pause", exact=True).click()
        page.get_by_role("button", name="Resume").click()
        page.get_by_role("button", name="Pause", exact=True).wait_for()
        assert not opening.value.is_closed()
        page.get_by_role("link", name="Apps").click()
        assert page.get_by_role("link", name="/svc/").first.get_attribute("href").startswith("http://localhost/svc/")


@pytest.mark.parametrize("url", ["8001/cells", "8004/cells", "8005/status", "8005/prometheus/api/v1/targets"])
def test_a_summary_is_not_open_to_a_web_page_that_points_its_name_here(cluster, url):
    assert httpx.get(f"http://localhost:{url}").status_code == 200
    assert httpx.get(f"http://localhost:{url}", headers={"Host": "page.example"}).status_code in (403, 404)


@pytest.mark.parametrize("part", [[], ["services"], ["cells"], ["logs"], ["test"], ["board"]], ids=str)
def test_diag_works_from_inside(cluster, part):
    assert json.loads(cluster.compose("run", "--rm", "diag", *part, "--json").stdout)


def test_prometheus_scrapes_every_target_and_every_series_that_an_alert_reads(cluster, life):
    def ask(path):
        return httpx.get(f"http://localhost:8005/prometheus/api/v1/{path}").raise_for_status().json()["data"]

    wait_for(lambda: [target["health"] for target in ask("targets")["activeTargets"]] == ["up"] * 10, 120)
    wanted = set(re.findall(r"anthill_\w+", (ROOT / "infra/prometheus/alerts.yml").read_text()))
    wait_for(lambda: wanted <= set(ask("label/__name__/values")))
    wait_for(lambda: {rule["health"] for group in ask("rules")["groups"] for rule in group["rules"]} == {"ok"})


def test_everything_survives_down_and_up(cluster, calc):
    def stored():
        return cluster.secret, cluster.events(run), cluster.api.get(f"/colonies/{run['colony_id']}/results/patch").text

    run = cluster.build(calc)
    before, (app, *_) = stored(), cluster.client("guardians").get("/wiseoldant/services").json()
    cluster.compose("down")
    cluster.up()
    assert stored() == before and "+    return a + b" in before[2]
    wait_for(lambda: httpx.get(app["url"]).status_code == 200)


def test_redis_comes_back_by_itself_after_a_power_cut(cluster, calc):
    run = cluster.build(calc)
    before = cluster.events(run)
    cluster.compose("kill", "redis")
    add_zeros = "head -c 4096 /dev/zero >> $(ls /data/appendonlydir/*.incr.aof | tail -n 1)"
    cluster.compose("run", "--rm", "--no-deps", "--entrypoint", "sh", "redis", "-c", add_zeros)
    shell(f"docker start {cluster.compose('ps', '--all', '--quiet', 'redis').stdout}")  # as a reboot does, without init
    wait_for(lambda: "4096 of them zeros" in cluster.compose("logs", "redis").stdout)
    cluster.up()
    assert cluster.events(run) == before


def test_a_run_with_other_settings_is_refused_and_one_with_the_same_is_not(cluster, calc):
    own = {"OPENAI_BASE_URL": "http://127.0.0.1:8080/v1", "ANTHILL_DAY_MAX_USD": "1", "ANTHILL_CHECK_TIMEOUT": "9"}
    refused = cluster.build(calc, **own)["failure"]
    assert refused["code"] == "SETTINGS_DIFFER" and all(name in refused["detail"] for name in own)
    same = {name: cluster.settings[name] for name in ("OPENAI_BASE_URL", "CELL_MODEL", "MAX_POPULATION")}
    assert cluster.build(calc, **same, ANTHILL_MODELS=str(ROOT / "config/models.yaml"))["status"] == "verified"


def test_off_loopback_a_given_secret_guards_the_summaries_too(cluster):
    # Only the services are told so: Traefik keeps its ports on loopback.
    cluster.configure(ANTHILL_BIND="0.0.0.0", LIFE_API_SECRET="given-by-the-user")
    cluster.compose("up", "--wait", "kernel", "monitor")
    for url in ("8001/cells", "8005/metrics", "8005/prometheus/api/v1/targets"):
        assert httpx.get(f"http://localhost:{url}").status_code == 403
        assert httpx.get(f"http://localhost:{url}", headers={"X-Life-Secret": "given-by-the-user"}).status_code == 200
    cluster.up()


@pytest.mark.skipif("ANTHILL_TEST_GGUF" not in os.environ, reason="ANTHILL_TEST_GGUF names no model file")
def test_with_no_server_of_your_own_llama_downloads_its_model_once_and_answers(cluster):
    def ask():
        request = {"model": HUB_MODEL, "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 8}
        answer = cluster.client("proxy").post("/v1/chat/completions", json=request)
        assert answer.status_code == 200, answer.text
        return answer.json()["usage"]["completion_tokens"]

    cluster.up(OPENAI_BASE_URL="", LLAMA_MODEL=HUB_MODEL, HF_ENDPOINT="http://model-hub:8000/")
    assert ask() > 0
    cluster.compose("stop", "model-hub")
    cluster.compose("up", "--detach", "--force-recreate", "--no-deps", "llama")
    assert ask() > 0
    cluster.up()
    assert not cluster.containers("llama")
