"""Each kind of isolation. Every file, port and process that a command reaches for here is the test's own."""

import asyncio
import os
import shlex
import signal
import socket
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2 as httpx
import psutil
import pytest

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.contracts.guardians.trees import CommandRequest
from anthill.contracts.guardians.workspaces import Preparation
from anthill.contracts.turn.grants import Grant
from anthill_guardians.agent_trees import registry
from anthill_guardians.diagnostics import diagnose
from anthill_guardians.environments import Environments
from anthill_guardians.runner.places import places
from anthill_guardians.runner.remote import Remote
from anthill_guardians.sandbox import child
from anthill_guardians.sandbox.host import Host
from anthill_guardians.sandbox.isolation import Isolation, Job, Limits, Service
from anthill_guardians.sandbox.sandbox import Sandbox, empty, open_sandbox
from anthill_guardians.sandbox.service import MAX_LOG_BYTES
from anthill_guardians.workspace import Workspace, WorkspaceContext
from tests.harness.machine import NEIGHBOUR, NORMAL_MACHINE
from tests.harness.runner import Runner
from tests.harness.stack import wait_for

LIMITS = Limits(memory_bytes=400 * 2**20, disk_bytes=50 * 2**20, processes=32, output_bytes=2**20)
NAME = "a long name/" * 10


@pytest.fixture(scope="module")
def tools():
    return find_toolchain(os.environ)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with Runner(tmp_path_factory.mktemp("runner") / "runner.sock", size=2) as runner:
        yield runner


WITH_LOOPBACK = [
    pytest.param(isolation, marks=pytest.mark.needs("bwrap")) for isolation in ("bubblewrap and Landlock", "runner")
]
with_loopback = pytest.mark.parametrize("sandbox", WITH_LOOPBACK, indirect=True)


@pytest.fixture(params=[*WITH_LOOPBACK, "Landlock only"])
async def sandbox(request, tmp_path):
    if request.param == "runner":
        await empty(tmp_path / "trees")
        sandbox = Sandbox(tmp_path / "trees", Remote("runner", request.getfixturevalue("runner").socket), LIMITS)
        assert await sandbox.isolation_fault() is None
        return sandbox
    sandbox = await open_sandbox(tmp_path / "trees", LIMITS, bubblewrap=request.param == "bubblewrap and Landlock")
    if request.param == "bubblewrap and Landlock" and not sandbox.can_serve:
        pytest.skip("this host does not let bubblewrap start")
    return sandbox


@pytest.fixture
def run(sandbox, tools):
    async def run(command, timeout=60, readable=(), **more):
        async with sandbox.folder() as root:
            return await sandbox.run(Job(command, root, timeout, tools.variables, [*tools.readable, *readable], **more))

    return run


def python(code):
    return f"python -c {shlex.quote(code)}"


async def test_agents_trees_work_and_the_idlest_makes_room_for_a_new_one(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "MAX_TREES", 2)
    context = WorkspaceContext(tmp_path / "colonies", sandbox, Environments(tmp_path / "environments", sandbox), 60)
    workspace, trees = Workspace(context, "colony"), registry.AgentTrees(context)
    commits = dict.fromkeys("abc", await workspace.import_source(None))
    await workspace.prepare(Preparation(commit=commits["a"], setup=None, toolchain=None))

    async def step(name, command):
        grant = Grant(
            colony_id="colony", ant_id="a", turn_id="t", commit="", actions=[], max_total_tokens=1, conversation=name
        )
        request = CommandRequest(commit=commits[name], command=command, max_characters=1000)
        result = await trees.use(grant, 1, request.commit, lambda tree, stop: tree.run(request, "Step", stop))
        commits[name] = result.commit
        return result.output

    for name in "abac":
        assert await step(name, f"echo {name} >{name}; touch .coverage; git status --short") == f"?? {name}\n"
    assert len(list(sandbox.scratch.iterdir())) == 2
    assert await step("a", "ls -A") == ".coverage\n.git\na\n"
    assert await step("b", "ls -A") == ".git\nb\n"


@pytest.mark.parametrize("sandbox", WITH_LOOPBACK[:1], indirect=True)
async def test_a_link_left_in_tmp_does_not_move_a_mount_point(sandbox):
    with tempfile.TemporaryDirectory(dir="/tmp") as tool:
        (Path(tool) / "bin").mkdir()
        async with sandbox.folder() as root:
            (root / "tmp" / Path(tool).name).symlink_to("elsewhere")
            (root / "tmp/elsewhere").mkdir()
            ran = await sandbox.run(Job(f"ls {tool} /tmp/elsewhere", root, 60, readable=[f"{tool}/bin"]))
    assert (ran.exit_code, ran.stdout.count("bin\n")) == (0, 1)


@pytest.mark.parametrize("sandbox", WITH_LOOPBACK[:1], indirect=True)
async def test_a_link_in_the_place_of_tmp_is_not_mounted(sandbox, tmp_path):
    (tmp_path / "private").touch()
    async with sandbox.folder() as root:
        for name in ("tmp", "shm"):
            (root / name).rmdir()
            (root / name).symlink_to(tmp_path)
        ran = await sandbox.run(Job("ls /tmp /dev/shm", root, 60))
    assert ran.exit_code == 0 and "private" not in ran.stdout


async def test_a_command_can_use_its_tree_and_its_tools(run):
    ran = await run("mkdir a && echo hi >a/b && mv a/b c && cat c >$TMPDIR/d && " + python("print(open('c').read())"))
    assert (ran.exit_code, ran.stdout.strip()) == (0, "hi"), ran


@pytest.mark.parametrize("how", ["its caller is cancelled", "its guardian dies"])
async def test_bubblewrap_is_not_left_behind_while_it_is_still_starting(tmp_path, how):
    """Its stand-in has forked, and neither half has asked to die with its parent yet."""
    (slow := tmp_path / "bwrap").write_text("#!/bin/sh\nsleep 600 & touch forked; wait")
    slow.chmod(0o755)
    (tree := tmp_path / "tree").mkdir()
    listener = child.Listener()
    starting = asyncio.create_task(
        child.start(listener, Job("true", tmp_path, 60), Isolation(str(slow), 0), LIMITS, {})
    )
    for _ in range(2):  # one turn of the loop to ask for it, and one to spawn it
        await asyncio.sleep(0)
    wait_for((tree / "forked").exists)
    if how == "its caller is cancelled":
        starting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asyncio.wait_for(starting, 60)
    else:
        (transport := await starting).get_pipe_transport(0).close()
        await asyncio.wait_for(listener.closed.wait(), 60)
        transport.close()
    wait_for(lambda: str(tree) not in [process.info["cwd"] for process in psutil.process_iter(["cwd"])])


async def test_files_outside_cannot_be_read_and_tools_cannot_be_changed(run, tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    (tool := tmp_path / "tool").write_text("a tool")
    tool.chmod(0o644)
    attempts = f"cat {secret} {tool}; echo x >{tool}; chmod 777 {tool}; rm {tool}; ls {tmp_path}; echo x >{secret}"
    ran = await run(attempts, readable=[str(tool)])
    assert "a tool" in ran.stdout and "hunter2" not in ran.stdout and "secret" not in ran.stdout
    assert (tool.read_text(), tool.stat().st_mode & 0o777, secret.read_text()) == ("a tool", 0o644, "hunter2")


async def test_our_ports_and_sockets_cannot_be_reached(run, sandbox, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with socket.create_server(("127.0.0.1", 0)) as port, socket.create_server(path, family=socket.AF_UNIX):
        targets = {socket.AF_INET: port.getsockname()}
        if not isinstance(sandbox.executor, Remote):  # a runner has none of ours, and its own are tested below
            targets[socket.AF_UNIX] = path
        for family, address in targets.items():
            ran = await run(
                python(f"import socket; print('trying'); socket.socket({int(family)}).connect({address!r})")
            )
            assert ran.stdout == "trying\n" and ran.exit_code == 1, ran


async def test_there_is_a_loopback_only_with_bubblewrap_or_a_runner(run, sandbox):
    ran = await run(
        python("import socket as s; a = s.create_server(('127.0.0.1', 0)); s.create_connection(a.getsockname())")
    )
    assert (ran.exit_code == 0) == sandbox.can_serve


async def test_other_processes_cannot_be_signalled_or_read(run):
    ours = await asyncio.create_subprocess_exec("sleep", "600", env={"KEY": "hunter2"})
    ran = await run(f"cat /proc/{ours.pid}/environ; env; kill -9 {ours.pid}")
    ours.terminate()
    assert await ours.wait() == -signal.SIGTERM
    assert "PATH=" in ran.stdout and "hunter2" not in ran.stdout


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("while :; do :; done", "time"),
        ("yes", "output"),
        ("for i in $(seq 200); do sleep 61.5 & done; wait", "processes"),
        ("for i in $(seq 40); do head -c 10M /dev/zero >$i; done; sleep 60", "disk"),
        (python("import os, time; os.fork(); os.fork(); a = b'x' * 200_000_000; time.sleep(60)"), "memory"),
    ],
    ids=lambda value: value[:9],
)
async def test_a_limit_stops_it(run, command, limit, tmp_path):
    assert (await run(command, timeout=1 if limit == "time" else 50)).limit == limit
    assert not list((tmp_path / "trees").iterdir())


async def test_one_huge_file_or_fork_storm_is_refused_outright(run):
    assert (await run("head -c 100M /dev/zero >big")).exit_code != 0
    storm = await run(python("import os, time\nfor _ in range(5000):\n    os.fork() or (time.sleep(60), os._exit(0))"))
    assert storm.limit == "processes" or "BlockingIOError" in storm.stderr


async def test_nothing_outlives_the_command(run, tmp_path):
    assert (await run("(setsid sleep 600 || sleep 600) >/dev/null 2>&1 & sleep 0.2")).exit_code == 0
    left = [process for process in psutil.process_iter(["cwd"]) if str(tmp_path) in (process.info["cwd"] or "")]
    assert not psutil.wait_procs(left, timeout=60)[1]


async def test_a_job_can_have_another_folder_and_lower_limits(run, tmp_path):
    (nest := tmp_path / "nest").mkdir()
    filled = await run(f"cd {nest}; for i in 1 2 3; do head -c 20M /dev/zero >$i; done; sleep 60", writable=[str(nest)])
    assert filled.limit == "disk" and (nest / "1").stat().st_size == 20 * 2**20
    assert (await run("while :; do :; done", timeout=600, cpu_seconds=1)).limit == "time"
    assert "MemoryError" in (await run(python("b'x' * 10**8"), memory_bytes=64 * 2**20)).stderr


@with_loopback
async def test_a_job_has_a_normal_machine(run):
    ran = await run(python(NORMAL_MACHINE))
    assert ran.stdout == "normal\n", ran.stderr


@pytest.mark.parametrize("sandbox", WITH_LOOPBACK[:1], indirect=True)
async def test_a_job_knows_its_host_and_its_home(run):
    code = "import os, pwd, socket as s; print(s.gethostbyname(s.gethostname()), pwd.getpwuid(os.getuid()).pw_dir == os.environ['HOME'])"
    assert (await run(f"ls / .. >/dev/null && {python(code)}")).stdout == "127.0.1.1 True\n"


@with_loopback
async def test_two_jobs_hold_one_port_at_once_and_share_nothing(sandbox, tools):
    async with sandbox.folder() as first, sandbox.folder() as second:
        jobs = [
            asyncio.create_task(sandbox.run(Job(python(NEIGHBOUR), root, 120, tools.variables, tools.readable)))
            for root in (first, second)
        ]
        listening = [root / "tree/listening" for root in (first, second)]
        await asyncio.to_thread(wait_for, lambda: all(map(Path.exists, listening)) or any(job.done() for job in jobs))
        found = (await diagnose(sandbox, first)).findings[0]
        assert found.status == ("warning" if isinstance(sandbox.executor, Remote) else "ok")  # it waits for no runner
        for file in listening:
            file.unlink(missing_ok=True)
        assert [(ran.stdout, ran.stderr) for ran in await asyncio.gather(*jobs)] == [("alone\n", "")] * 2


@with_loopback
async def test_a_job_leaves_nothing_for_the_next_but_the_tmp_that_it_keeps(sandbox, run):
    litter = "mkdir $TMPDIR/a; touch $TMPDIR/a/b /dev/shm/c; ipcmk -M 99; setsid sleep 600 & chmod 500 $TMPDIR/a"
    async with sandbox.folder() as root:
        assert (await sandbox.run(Job(litter, root, 60, keep_tmp=True))).exit_code == 0
        left = await run("ls -d $TMPDIR/a /dev/shm/*; tail -n +2 /proc/sysvipc/shm; grep -lx sleep /proc/*/comm")
        assert left.stdout == ""
        assert (await sandbox.run(Job("ls $TMPDIR/a", root, 60))).stdout == "b\n"


async def test_modes_change_in_the_tree_and_by_no_path_outside(run, tmp_path):
    (tool := tmp_path / "tool").touch(0o600)
    ours = "echo 'echo ran' >a; chmod 750 a; cp -p a b; tar c b | tar xp -C ..; ../b; stat -c %a ../b"
    theirs = f"ln -s {tool} link; ln {tool} hard; chmod 777 link hard {tool} /dev/fd/3 /proc/self/fd/3 3<{tool}"
    by_descriptor = python(f"import os; os.fchmod(os.open('{tool}', 0), 0o777)")
    ran = await run(f"{ours}; {theirs}; {by_descriptor}", readable=[str(tool)])
    assert (ran.stdout, tool.stat().st_mode & 0o777) == ("ran\n750\n", 0o600), ran.stderr


@pytest.mark.parametrize("bubblewrap", [pytest.param(True, marks=pytest.mark.needs("bwrap")), False])
async def test_files_move_between_folders_with_landlocks_first_version(tmp_path, tools, monkeypatch, bubblewrap):
    monkeypatch.setattr("anthill_guardians.sandbox.landlock.abi_version", lambda: 1)  # as on Ubuntu 22.04
    sandbox = await open_sandbox(tmp_path / "trees", LIMITS, bubblewrap=bubblewrap)
    (outside := tmp_path / "outside").write_text("theirs")
    moves = f"""
import os
os.makedirs("a/b"); open("a/b/c", "w").close()
os.replace("a/b/c", "d"); os.link("d", "a/e"); os.rename("a/b/", "f", dst_dir_fd=os.open(".", 0))
for old, new in (("{outside}", "taken"), ("d", "{outside}"), ("d", "{outside}2")):
    for move in (os.rename, os.link):
        try: move(old, new)
        except OSError: pass
os.truncate("d", 1)
try: os.truncate("{outside}", 1)
except OSError: pass
print(*sorted(os.listdir() + os.listdir("a")))
"""
    async with sandbox.folder() as root:
        ran = await sandbox.run(Job(python(moves), root, 60, tools.variables, [*tools.readable, str(outside)]))
    assert (ran.stdout, outside.read_text(), list(tmp_path.glob("outside?"))) == ("a d e f\n", "theirs", []), ran


@pytest.mark.needs("gcc")
@with_loopback
async def test_a_program_that_it_builds_runs_with_sanitizers(run):
    ran = await run("echo 'int main(){return 7;}' | gcc -fsanitize=address -xc - -o $TMPDIR/a && $TMPDIR/a")
    assert (ran.exit_code, ran.stderr) == (7, "")


@pytest.mark.parametrize("sandbox", WITH_LOOPBACK[1:], indirect=True)
async def test_a_job_can_neither_order_nor_stop_a_runner(run, runner):
    place = places(runner.socket)[0]
    order = f"""
import os, socket
os.chdir("{place.parent}")
(runner := socket.socket(socket.AF_UNIX)).connect("{place.name}")
runner.sendall(b"0" * 32 + b'\\n{{"kind": "hello"}}\\n')
print(runner.recv(99))
"""
    ran = await run(f"cat {place}.key /proc/1/environ; kill -STOP 1; prlimit -p 1 -n9 && echo set; {python(order)}")
    assert ran.stdout == "b''\n", ran


@asynccontextmanager
async def serving(sandbox, tools, command, writable=()):
    pids = []
    service = Service(
        command, 3456, sandbox.socket_path(NAME), sandbox.log(NAME), tools.variables, tools.readable, [*writable]
    )
    task = asyncio.create_task(sandbox.serve(service, pids.append))
    try:
        await asyncio.to_thread(wait_for, lambda: task.done() or (pids and service.log.exists()))
        yield service, task
    finally:
        task.cancel()
        await asyncio.wait([task])
    assert len(pids) == 1


@with_loopback
async def test_a_service_answers_at_its_socket_and_may_finish_when_stopped(sandbox, tools, tmp_path):
    (nest := tmp_path / "nest").mkdir()
    (nest / "big").write_bytes(big := os.urandom(2**20))
    (nest / "serve.py").write_text(
        "import http.server as h, os, signal, sys, time\n"
        "signal.signal(signal.SIGTERM, lambda *_: (time.sleep(0.3), print('tidied'), sys.exit()))\n"
        "print('waiting')\n"
        "while not os.path.exists('go'): time.sleep(0.02)\n"
        "server = h.HTTPServer(('127.0.0.1', 3456), h.SimpleHTTPRequestHandler)\n"
        "print('listening')\n"
        "server.serve_forever()\n"
    )
    async with (
        serving(sandbox, tools, f"cd {nest}; python -u serve.py; true", [str(nest)]) as (service, _),
        httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(uds=str(service.socket_path)), timeout=60) as client,
    ):
        with pytest.raises((httpx.NetworkError, httpx.RemoteProtocolError)):
            await client.get("http://service/big")
        (nest / "go").touch()
        await asyncio.to_thread(wait_for, lambda: "listening" in service.log.read_text())
        replies = await asyncio.gather(*(client.get("http://service/big") for _ in range(4)))
        assert [reply.content for reply in replies] == [big] * 4
    assert service.log.read_text().endswith("tidied\n")
    assert not list((tmp_path / "trees").iterdir())


@with_loopback
async def test_a_service_cannot_touch_its_socket_or_log_and_its_log_is_bounded(sandbox, tools, tmp_path):
    flood = "head -c 1200K /dev/zero"
    socket_path, log = sandbox.socket_path(NAME).resolve(), sandbox.log(NAME)
    attempts = f"head -c 1 {log} || echo unread; rm -f {socket_path} {log}; echo x >{tmp_path}/run/x"
    async with serving(sandbox, tools, f"{flood}; {attempts}; exit 7") as (service, task):
        assert (await task).exit_code == 7
    assert service.socket_path.is_socket() and not (tmp_path / "run/x").exists()
    assert service.log.stat().st_size <= MAX_LOG_BYTES and "unread" in service.log.read_text()


@pytest.mark.parametrize("sandbox", ["Landlock only"], indirect=True)
async def test_services_are_refused_with_landlock_only(sandbox):
    with pytest.raises(AnthillError, match="Services cannot run here"):
        await sandbox.serve(Service("true", 3456, sandbox.socket_path("a"), sandbox.log("a")), print)


async def test_the_self_test_notices_when_there_is_no_isolation(tmp_path):
    assert "read a file" in await Sandbox(tmp_path, Host(Isolation(None, 0), tmp_path), LIMITS).isolation_fault()


async def test_with_no_isolation_nothing_runs(tmp_path, monkeypatch):
    monkeypatch.setattr("anthill_guardians.sandbox.landlock.abi_version", lambda: 0)  # stands in for an old kernel
    with pytest.raises(AnthillError, match=r"No sandbox works here.*no Landlock.*ANTHILL_BUBBLEWRAP"):
        await open_sandbox(tmp_path / "trees", LIMITS, bubblewrap=False)
