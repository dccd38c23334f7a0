"""Backing services start inside each job, and stay out of its result."""

import asyncio
import os
import shutil
from contextlib import asynccontextmanager

import pytest

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.project_file import ProjectFile
from anthill_guardians.backing import scripts
from anthill_guardians.backing.backing import Backing
from anthill_guardians.backing.needs import may_use_services
from anthill_guardians.runner.remote import Remote
from anthill_guardians.sandbox.isolation import Job, Limits
from anthill_guardians.sandbox.sandbox import Sandbox, empty, open_sandbox
from tests.harness.runner import Runner

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.needs("redis-server")]
LIMITS = Limits(memory_bytes=2**30, disk_bytes=2**30, processes=64)
BASE, CHANGED = "base", "changed"


@pytest.fixture
async def sandbox(request, tmp_path):
    if getattr(request, "param", None) != "runner":
        yield await open_sandbox(tmp_path / "trees é", LIMITS, bubblewrap=True)
        return
    await empty(tmp_path / "trees")
    with Runner(tmp_path / "runner/pool", as_user=True) as runner:
        yield Sandbox(tmp_path / "trees", Remote("runner", runner.socket), LIMITS)


@pytest.fixture
def start(sandbox, tmp_path):
    """Declares services, and returns a function that runs a command beside them."""

    @asynccontextmanager
    async def job(command, timeout=60, path=os.defpath):
        async with sandbox.folder() as root:
            yield Job(command, root, timeout, {"PATH": path}, [str(tmp_path / "bin")])

    async def start(services, **options):
        backing = Backing(sandbox, tmp_path)
        async with job("true", **options) as first:
            await backing.prepare(ProjectFile.parse("file", f"services: {services}".encode()).backing(), BASE, first)

        async def run(command, commit=BASE, asked=None, timeout=60, marker=None):
            async with job(command, timeout) as one:
                if marker:
                    (one.root / "tree" / marker).touch()
                return await backing.run(one, commit, asked=asked)

        return run

    return start


async def test_each_job_has_its_own_and_its_result_is_the_commands_alone(start):
    run = await start("""{redis: {password: "it's $a/b"}}""")
    count = """redis-cli --no-auth-warning -a "it's \\$a/b" incr visits; echo $REDIS_URL >&2; wait; exit 3"""
    for ran in [*await asyncio.gather(run(count), run(count)), await run(count)]:
        assert (ran.exit_code, ran.limit, ran.stdout) == (3, None, "1\n")
        assert ran.stderr == "redis://:it%27s%20%24a%2Fb@127.0.0.1:6379/0\n"
    assert "syntax error" in (await run("echo (")).stderr


@pytest.mark.needs("psql")
@pytest.mark.parametrize("sandbox", ["runner"], indirect=True)
async def test_in_composes_runner_a_job_finds_nothing_of_the_last(start):
    run = await start("[redis, postgres]")
    for _ in range(2):
        ran = await run("redis-cli incr visits; psql -c 'CREATE TABLE once ()'")
        assert ran.stdout == "1\nCREATE TABLE\n", ran


async def test_the_command_keeps_its_own_time_limit(start):
    ran = await (await start("[redis]"))("sleep 600", timeout=0.1)
    assert (ran.limit, ran.stderr) == ("time", "")


async def test_a_command_that_only_looks_at_files_starts_none(start):
    run = await start("[redis]")
    assert "start" not in (await run("ls ../backing", asked="ls ../backing")).stdout
    assert (await run("redis-cli ping", asked="redis-cli ping")).stdout == "PONG\n"


def test_which_commands_may_use_them():
    assert not any(map(may_use_services, ["ls -la", "grep -rn 'a|b' . 2>&1 | head", "cd src && git diff; cat a >b\n"]))
    doubtful = ["pytest", "ls;make", "ls\nmake", "cat $(make)", "find . -exec sh {} +", "ls | xargs sh", "echo '"]
    assert all(map(may_use_services, [*doubtful, "git bisect run make", "A=1 make", "ls&&(make)", "ls # ; make"]))


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("no-such-server", "a program is missing (bash: line 1: no-such-server: command not found). Install its"),
        ("echo no licence for --token=abcdef123; exit 4", "it exited with 4 (no licence for --token=[hidden])"),
        ("sleep 600", "it did not listen within 1 s. In anthill.yaml, `port` must be"),
    ],
)
async def test_one_that_cannot_start_says_why(start, monkeypatch, command, said):
    if "sleep" in command:
        monkeypatch.setattr(scripts, "START_SECONDS", 1)
    with pytest.raises(AnthillError) as raised:
        await start(f"{{api: {{port: 7000, command: '{command}'}}}}")
    assert raised.value.code == "CHECK_CANNOT_RUN" and f"api on port 7000 cannot start: {said}" in str(raised.value)


async def test_valkey_stands_for_redis_and_a_missing_one_is_named(start, tmp_path):
    (programs := tmp_path / "bin").mkdir()
    for name in ("bash", "sleep", "tail"):
        (programs / name).symlink_to(shutil.which(name))
    with pytest.raises(AnthillError, match=r"Neither redis-server nor valkey-server is on PATH.*package redis-server"):
        await start("[redis]", path=str(programs))
    (programs / "valkey-server").symlink_to(shutil.which("redis-server"))
    await start("[redis]", path=str(programs))


async def test_a_change_that_breaks_the_projects_own_server_fails_only_its_job(start):
    run = await start("{api: {port: 7000, command: 'test ! -e broken && redis-server --port $PORT'}}")
    ran = await run("echo ran", CHANGED, marker="broken")
    assert (ran.exit_code, ran.stdout) == (1, "") and "api on port 7000 cannot start: it exited with 1" in ran.stderr
    with pytest.raises(AnthillError):
        await run("echo ran", BASE, marker="broken")


async def test_none_starts_without_a_loopback(tmp_path):
    backing = Backing(await open_sandbox(tmp_path / "trees", LIMITS, bubblewrap=False), tmp_path)
    services = ProjectFile.parse("file", b"services: [redis]").backing()
    with pytest.raises(AnthillError, match=r"no loopback of their own.*anthill diag"):
        await backing.prepare(services, BASE, Job("true", tmp_path, 60))
