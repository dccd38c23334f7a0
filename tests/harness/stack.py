"""Anthill as a user runs it: the real command, with its own home and ports."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2 as httpx
import psutil
import redis

from anthill.base.settings import APPS_PORT_OFFSET, PORT_OFFSETS

SECRET = "test-secret"
API_KEY = "sk-test-provider-key"
_AT_WORK = ("queued", "running", "paused")
# The plug-ins of our own environment would double its time, and some of pytest's own add a fifth.
_UNUSED = "-p no:cacheprovider -p no:doctest -p no:faulthandler -p no:threadexception -p no:unraisableexception"
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q {_UNUSED} -p anthill_probe"


def wait_for(condition, seconds=60):
    deadline, pause = time.monotonic() + seconds, 0.01
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause := min(1.25 * pause, 0.15))  # asking takes processor time from what is waited for
    return found


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout.decode()


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def repository(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    git(write(folder, files), "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", "Start")
    return folder


def _free_port_base():
    while True:
        base = random.SystemRandom().randrange(20_000, 32_000, 10)  # below the ports that the system hands out
        try:
            for offset in range(1, 9):
                socket.create_server(("127.0.0.1", base + offset)).close()
        except OSError:
            continue
        return base


@dataclass
class Run:
    exit_code: int
    stdout: str
    stderr: str

    def __getitem__(self, key):
        return json.loads(self.stdout)[key]

    def __repr__(self):
        return f"exit {self.exit_code}\n{self.stderr}\n{self.stdout}"


class Stack:
    def __init__(self, folder, model_url, **settings):
        self.folder = folder
        self.home = folder / "anthill home é"
        self.port_base = _free_port_base()
        self.url = f"http://127.0.0.1:{self.port_base + 1}"
        ours = ("ANTHILL_", "OPENAI_", "CELL_", "LIFE_", "PYTEST_", "QDRANT_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "ANTHILL_HOME": str(self.home),
            "ANTHILL_PORT_BASE": str(self.port_base),
            "OPENAI_BASE_URL": model_url,
            "OPENAI_API_KEY": API_KEY,
            "LIFE_API_SECRET": SECRET,
            "ANTHILL_EMBEDDING_MODEL": "off",  # torch would cost every stack 10 s and 400 MB
            **settings,
        }
        self.api = httpx.Client(base_url=f"{self.url}/api/v1", headers={"X-Life-Secret": SECRET}, timeout=120)
        self.supervisor = None
        self._commands = []
        self._settled = set()

    def client(self, service, secret=SECRET):
        """For one service's own routes, or with "apps" for /svc/."""
        port = self.port_base + {**PORT_OFFSETS, "apps": APPS_PORT_OFFSET}[service]
        headers = {"X-Life-Secret": secret} if secret else {}
        return httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120)

    def redis(self):
        options = dict(line.split(" ", 1) for line in (self.home / "redis/redis.conf").read_text().splitlines())
        return redis.Redis("127.0.0.1", int(options["port"]), password=options["requirepass"], retry=None)

    def __enter__(self):
        (self.home / "stack.json").unlink(missing_ok=True)
        self.supervisor = self.spawn("up")
        wait_for(lambda: (self.home / "stack.json").exists() or self.supervisor.poll() is not None, 120)
        assert self.supervisor.poll() is None, self.finish(self.supervisor)
        return self

    def __exit__(self, *_):
        self.supervisor.send_signal(signal.SIGINT)
        self.finish(self.supervisor)

    def spawn(self, *arguments, cwd=None, stdin=False, **settings):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "anthill_cli", *map(str, arguments)],
            env=self.environment | settings,
            cwd=cwd or self.folder,
            stdin=subprocess.PIPE if stdin else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._commands.append(process)
        return process

    def settle(self):
        """Ends the commands and colonies that a test left running, which would take the next test's replies."""
        for process in self._commands:
            if process is not self.supervisor and process.poll() is None:
                process.kill()
                process.wait()
        self._commands.clear()
        total = wait_for(self._count_colonies)["total"]
        for offset in range(0, total, 10):  # newest first, as far as those of earlier tests
            page = self.api.get("/colonies", params={"limit": 10, "offset": offset}).json()["items"]
            for colony in page:
                if colony["status"] in _AT_WORK:
                    self._stop(f"/colonies/{colony['colony_id']}")
            seen = {(colony["colony_id"], colony["created_at"]) for colony in page}
            known, self._settled = seen <= self._settled, self._settled | seen
            if known:
                break

    def _count_colonies(self):
        with suppress(httpx.TransportError):  # the kernel is restarting
            answer = self.api.get("/colonies?limit=1")
            return answer.is_success and answer.json()

    def _stop(self, path):
        self.api.post(f"{path}/stop")
        wait_for(lambda: self.api.get(path).json()["status"] not in _AT_WORK, 180)

    def finish(self, process, seconds=300):
        try:
            stdout, stderr = process.communicate(timeout=seconds)
        finally:
            process.kill()
        return Run(process.returncode, stdout, stderr)

    def command(self, *arguments, **options):
        return self.finish(self.spawn(*arguments, **options))

    def begin(self, repo, *flags, check=PYTEST, goal="Make the tests pass", **options):
        given = [*(["--repo", repo] if repo else []), *(["--check", check] if check else [])]
        return self.spawn("run", goal, *given, "--json", *flags, **options)

    def build(self, *arguments, **options):
        return self.finish(self.begin(*arguments, **options))

    def events(self, run, kind=None):
        """The payloads in an ended colony's log."""
        lines = self.api.get(f"/colonies/{run['colony_id']}/events").text.split("\n")
        payloads = [json.loads(line.removeprefix("data:"))["payload"] for line in lines if line.startswith("data:")]
        return [payload for payload in payloads if kind in (None, payload["type"])]

    def processes(self):
        """Everything that runs for this stack's home, found by where it runs."""
        return [
            process
            for process in psutil.process_iter(["cwd", "name", "status"])
            if str(self.home) in (process.info["cwd"] or "") and process.info["status"] != psutil.STATUS_ZOMBIE
        ]

    def service(self, name):
        children = psutil.Process(self.supervisor.pid).children()
        return next(child for child in children if name in " ".join(child.cmdline()))
