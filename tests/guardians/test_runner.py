"""The runner and the installer: losing either end, what each refuses, and set-up commands that nobody gave."""

import asyncio
import json
import os
import shlex
import socket
import subprocess
import sys

import psutil
import pytest

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill_guardians.runner.connect import open_site_sandboxes
from anthill_guardians.runner.container import Container
from anthill_guardians.runner.places import key_of, places
from anthill_guardians.sandbox.isolation import Job, Service
from tests.harness.guardians import call, refused, start_echo
from tests.harness.model import in_turn
from tests.harness.packages import repack, wheel
from tests.harness.projects import BROKEN, CALC, FIX
from tests.harness.runner import Runner
from tests.harness.stack import SECRET, Stack, repository, wait_for, write

needs_bwrap = pytest.mark.needs("bwrap")


async def connected(runner, home):
    return (await open_site_sandboxes(Settings(anthill_home=home, anthill_runner=runner.socket)))[0]


def sleepers(runner):
    return runner.running("sleep")


@needs_bwrap
async def test_jobs_and_services_die_with_the_guardians(tmp_path):
    guardians = """
import asyncio
from anthill.base.settings import Settings
from anthill_guardians.runner.connect import open_site_sandboxes
from anthill_guardians.sandbox.isolation import Job, Service
async def main():
    sandbox, _ = await open_site_sandboxes(Settings())
    service = Service("trap '' TERM; sleep 600", 3456, sandbox.socket_path("a"), sandbox.log("a"))
    async with sandbox.folder() as root:
        await asyncio.gather(sandbox.serve(service, id), sandbox.run(Job("sleep 600", root, 600)))
asyncio.run(main())
"""
    with Runner(tmp_path / "run/runner.sock", size=2) as runner:
        environment = {"ANTHILL_HOME": str(tmp_path), "ANTHILL_RUNNER": str(runner.socket)}
        process = await asyncio.create_subprocess_exec(sys.executable, "-P", "-c", guardians, env=environment)
        try:
            wait_for(lambda: len(sleepers(runner)) == 2)
        finally:
            process.kill()
            await process.wait()
        wait_for(lambda: not sleepers(runner))
        assert runner.listening() == 2


@needs_bwrap
async def test_losing_the_runner_is_no_fault_of_a_job_and_ends_a_service(tmp_path):
    with Runner(tmp_path / "run/runner.sock", size=2) as runner:
        sandbox = await connected(runner, tmp_path)
        async with sandbox.folder() as root:
            job = asyncio.create_task(sandbox.run(Job("sleep 600", root, 600)))
            service = asyncio.create_task(
                sandbox.serve(Service("sleep 600", 3456, sandbox.socket_path("a"), sandbox.log("a")), id)
            )
            await asyncio.to_thread(wait_for, lambda: len(sleepers(runner)) == 2)
            runner.kill()
            with pytest.raises(AnthillError, match="The runner stopped during a job") as lost:
                await job
        assert lost.value.status == 503 and (await service).exit_code != 0
        assert "does not answer" in await sandbox.isolation_fault()


@needs_bwrap
async def test_the_copy_of_a_cancelled_jobs_tmp_does_not_go_on_into_the_next_job(tmp_path):
    (write(tmp_path / "bin", {"cp": "#!/bin/sh\nexec sleep 600\n"}) / "cp").chmod(0o755)
    with Runner(tmp_path / "run/runner.sock", PATH=f"{tmp_path}/bin:{os.environ['PATH']}") as runner:
        sandbox = await connected(runner, tmp_path)
        async with sandbox.folder() as root:
            (root / "tmp/large").touch()
            job = asyncio.create_task(sandbox.run(Job("true", root, 600)))
            await asyncio.to_thread(wait_for, lambda: sleepers(runner))
            job.cancel()
            await asyncio.wait([job])
            (root / "tmp/large").unlink()
            assert (await sandbox.run(Job("grep -lx sleep /proc/*/comm; echo ran", root, 60))).stdout == "ran\n"


@needs_bwrap
def test_a_runner_refuses_to_start_with_a_network(tmp_path):
    if not any("up" in stats.flags and "loopback" not in stats.flags for stats in psutil.net_if_stats().values()):
        pytest.skip("this host has no network")
    (command,) = Runner(tmp_path / "runner.sock", network=True).commands
    assert "network_mode: none" in subprocess.run(command, capture_output=True, text=True, timeout=120).stderr


def test_a_runner_refuses_to_start_where_it_is_not_alone(tmp_path):
    with pytest.raises(AnthillError, match="init: false"):
        Container(tmp_path)


@pytest.fixture(scope="module")
def site(tmp_path_factory, model_server):
    """A stack with a runner, and an installer whose only registry is a folder."""
    folder = tmp_path_factory.mktemp("site")
    wheels = repack(wheel(folder / "wheels", "three", "1", {"three.py": "THREE = 3\n"}), "pytest")
    stack = Stack(folder, model_server.url)
    stack.runner = Runner(stack.home / "run/runner.sock", size=2)
    stack.installer = Runner(
        stack.home / "setup/installer.sock", "--installer", UV_OFFLINE="1", PIP_FIND_LINKS=str(wheels)
    )
    stack.environment |= {"ANTHILL_RUNNER": str(stack.runner.socket), "ANTHILL_INSTALLER": str(stack.installer.socket)}
    with stack.runner, stack.installer, stack:
        yield stack


@needs_bwrap
@pytest.mark.needs("uv")
def test_a_build_gets_its_dependencies_from_its_manifests(site, model, tmp_path):
    test = "import socket, calc, three\ndef test_add():\n    socket.create_server(('127.0.0.1', 0)).close()\n    assert calc.add(1, 2) == three.THREE\n"
    repo = repository(tmp_path / "repo", {"calc.py": BROKEN, "test_calc.py": test, "requirements.txt": "three\n"})
    model.script = in_turn(FIX)
    run = site.build(repo, check="python -m pytest --version && pytest -q")
    assert (run["status"], run["files"]) == ("verified", ["calc.py"]), run
    assert "a container for each job" in site.client("guardians").get("/health").json()["sandbox"]


@needs_bwrap
def test_an_inferred_setup_that_fails_says_what_it_ran(site, model, tmp_path):
    repo = repository(
        tmp_path / "repo", CALC | {"package.json": '{"dependencies": {"a": "file:a"}}', "package-lock.json": "{"}
    )
    detail = site.build(repo)["failure"]["detail"]
    assert "`(npm ci" in detail and "--setup overrides it" in detail and not model.calls


@needs_bwrap
def test_a_check_that_loses_its_runner_runs_again_on_a_fresh_tree(site, model, tmp_path):
    go = tmp_path / "go"  # a job may learn that a file exists
    check = f"mkdir once && {{ test -e {go} || sleep 600; }} && pytest -q"
    model.script = in_turn(FIX)
    process = site.begin(repository(tmp_path / "repo", CALC), check=check)
    wait_for(lambda: sleepers(site.runner))
    site.runner.kill()
    go.touch()
    site.runner.start()
    run = site.finish(process)
    assert (run["status"], run["model_calls"]) == ("verified", 1), run


@needs_bwrap
@pytest.mark.parametrize(
    ("which", "setup", "cause"), [("runner", True, "no network"), ("installer", False, "only set-up")]
)
def test_each_refuses_the_other_kind_of_job_and_nonsense(site, tmp_path, monkeypatch, which, setup, cause):
    job = {"command": "true", "root": str(tmp_path), "timeout": 1, "setup": setup}
    order = {"kind": "run", "job": job, "limits": {"memory_bytes": 2**30, "disk_bytes": 2**20, "processes": 8}}
    path = places(getattr(site, which).socket)[0]
    monkeypatch.chdir(path.parent)
    for sent, said in ((json.dumps(order), cause), ("{", "cannot read")):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path.name)
            connection.sendall(f"{key_of(path)}\n{sent}\n".encode())
            assert said in json.loads(connection.makefile().readline())["cause"]


def commit_to(operator, colony, files, parent=None):
    parent = parent or operator.put(f"/workspaces/{colony}/empty").json()["commit"]
    return call(operator, f"/workspaces/{colony}/commits", parent=parent, files=files, message="A")["commit"]


def prepare(operator, colony, commit, setup=None):
    return operator.put(f"/workspaces/{colony}/environment", json={"commit": commit, "setup": setup, "toolchain": None})


def output_of(site, colony, commit, cmd):
    grant = Grant(colony_id=colony, ant_id="a", turn_id="t", commit=commit, actions=["run"], max_total_tokens=1)
    with site.client("guardians", secret=None) as ant:
        ant.headers["Authorization"] = f"Bearer {GrantSigner(SECRET).sign(grant)}"
        ran = call(ant, "/antking/exec", cmd=cmd)
    return ran["stdout"] + ran["stderr"]


@needs_bwrap
@pytest.mark.needs("npm")
def test_what_an_inferred_setup_built_is_not_kept(site):
    package = {"scripts": {"prepare": "mkdir dist; echo old >dist/a.js"}, "dependencies": {"d": "file:d"}}
    with site.client("guardians") as operator:
        commit = commit_to(operator, "npm", {"package.json": json.dumps(package), "d/package.json": "{}"})
        assert (answer := prepare(operator, "npm", commit)).status_code == 200, answer.text
    assert output_of(site, "npm", commit, "ls").split() == ["d", "node_modules", "package.json"]
    assert not [*site.home.glob("environments/*/tree/dist"), *site.home.glob("environments/*/home/.npm")]


@needs_bwrap
def test_a_failed_setup_leaves_nothing_and_any_list_of_requirements_renews_one(site):
    before = set(site.home.glob("environments/*"))
    with site.client("guardians") as operator:
        first = commit_to(operator, "renewed", {"dev-requirements.txt": "a"})
        assert prepare(operator, "renewed", first, "exit 1").json()["error_code"] == "SETUP_FAILED"
        assert set(site.home.glob("environments/*")) == before
        for commit in (first, commit_to(operator, "renewed", {"dev-requirements.txt": "b"}, first)):
            assert prepare(operator, "renewed", commit, "cp *.txt seen").status_code == 200
    assert output_of(site, "renewed", commit, "cat seen") == "b"


# It can neither learn the names of other jobs' sockets as they are made, nor make one where others could name it.
SOCKETS = """
import ctypes, socket, sys
libc = ctypes.CDLL(None)
for folder in ("trees", "run/doors"):
    print(libc.inotify_add_watch(libc.inotify_init(), f"{sys.argv[1]}/{folder}".encode(), 0x100), end=" ")
try: socket.socket(socket.AF_UNIX).bind("own.sock")
except PermissionError: print("refused")
"""


@needs_bwrap
def test_a_service_is_private_and_never_takes_the_last_runner(site):
    with site.client("guardians") as operator:
        port = start_echo(operator, "a")["port"]
        assert "refused" in call(operator, "/antking/exec", cmd=f": >/dev/tcp/127.0.0.1/{port}")["stderr"]
        assert (
            call(operator, "/antking/exec", cmd=f"python -c {shlex.quote(SOCKETS)} {site.home}")["stdout"]
            == "-1 -1 refused\n"
        )
        assert "ANTHILL_RUNNERS" in refused(operator, "/wiseoldant/start", 429, name="b", cmd="sleep 600")["detail"]
        call(operator, "/wiseoldant/stop", name="a")


@needs_bwrap
def test_services_wait_for_a_runner_that_is_away_and_new_ones_are_refused(site):
    with site.client("guardians") as operator:
        start_echo(operator, "kept")
        site.runner.kill()
        try:
            for name in ("new", "kept"):
                problem = refused(operator, "/wiseoldant/start", 503, name=name, cmd="true", timeout=0.1)
                assert problem["error_code"] == "RUNNER_DOWN"
        finally:
            site.runner.start()
        (view,) = wait_for(lambda: [view for view in operator.get("/wiseoldant/services").json() if view["running"]])
        assert (view["name"], view["restarts"]) == ("kept", 1)
        call(operator, "/wiseoldant/stop", name="kept")
