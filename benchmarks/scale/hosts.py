"""Multi-host run: cell runtimes on two other hosts share two back ends, and one host is cut off during its turns.

python -m benchmarks.scale.hosts [SECONDS_CUT_OFF]

The hosts are network namespaces, inside one that is made for the run, so the machine's own network is not touched.
It needs `ip`, `unshare` and `nsenter`.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.scale import work
from tests.harness.stack import Stack, wait_for

_HERE = "10.77.0.1"
_TASKS, _SLOTS, _REPLY_SECONDS = 32, 4, 3
_METRICS = (
    "import sys, urllib.request as u; print(u.build_opener(u.ProxyHandler({})).open(sys.argv[1]).read().decode())"
)


def _run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass(frozen=True)
class Host:
    enter: list[str]
    """The prefix that runs a command in this host's network namespace."""
    port: int = 8004
    cable: str = ""

    def count(self, metric: str) -> int:
        text = _run(*self.enter, sys.executable, "-c", _METRICS, f"http://127.0.0.1:{self.port}/metrics")
        return int(re.findall(rf"^anthill_turns_{metric} (\d+)", text, re.MULTILINE)[0])

    def plug(self, *, connected: bool) -> None:
        """Off the bridge its packets just vanish, and neither side is told."""
        _run("ip", "link", "set", self.cable, *(["master", "lan"] if connected else ["nomaster"]))


@contextmanager
def _host(number: int, stack: Stack) -> Iterator[Host]:
    """Set up as docs/scaling.md says: with a copy of cells.env, and nothing else of the stack's."""
    (folder := stack.folder / f"host{number}").mkdir()
    shutil.copy(stack.home / "cells.env", folder)
    environment = {"HOME": str(folder)} | {
        name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ
    }
    with subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE) as holder:
        wait_for(lambda: Path(f"/proc/{holder.pid}/comm").read_text() == "cat\n")
        host = Host(["nsenter", f"--target={holder.pid}", "--net"], cable=f"cable{number}")
        _run(*f"ip link add {host.cable} up master lan type veth peer eth0 netns {holder.pid}".split())
        for step in ("link set lo up", "link set eth0 up", f"address add 10.77.0.{number + 1}/24 dev eth0"):
            _run(*host.enter, "ip", *step.split())
        command = [*host.enter, sys.executable, "-P", "-m", "anthill_cli", "cell-runtime", "cells.env"]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(command, cwd=folder, env=environment, stderr=log) as cells,
        ):
            try:
                wait_for(lambda: ":8004" in _run(*host.enter, "ss", "-ltn") or cells.poll() is not None, 120)
                assert cells.poll() is None, (folder / "log").read_text()
                yield host
            finally:
                cells.kill()


def measure(folder: Path, seconds: float) -> None:
    for step in ("link set lo up", "link add lan up type bridge", f"address add {_HERE}/24 dev lan"):
        _run("ip", *step.split())
    models = [work.model_with(_SLOTS, work.fixer(_REPLY_SECONDS)) for _ in range(2)]
    models_file = (
        f"backends: {{second: {{url: '{models[1].url}'}}}}\nmodels: {{both: {{backends: [default, second]}}}}\n"
    )
    (folder / "models.yaml").write_text(f"{models_file}tiers: {{balanced: both}}\n")
    stack = Stack(folder, models[0].url, ANTHILL_CELLS_BIND=_HERE, ANTHILL_MODELS=str(folder / "models.yaml"))
    with stack, ExitStack() as others:
        hosts = [Host([], stack.port_base + 4), *(others.enter_context(_host(number, stack)) for number in (1, 2))]
        lost = hosts[2]

        def report(title: str, colony_id: str) -> None:
            result, calls = work.follow(stack, colony_id), [len(model.calls) for model in models]
            turns_run = [host.count("played_total") for host in hosts]
            print(f"{title}: {result.status} in {result.turns} turns; calls to each back end {calls}; ", end="")
            print(f"turns run so far by the stack's own runtime and the two others {turns_run}")
            assert (result.status, result.turns, sum(calls)) == ("verified", _TASKS, _TASKS)
            assert all(calls) and all(turns_run[:2])
            for model in models:
                model.calls.clear()

        colony_id = work.begin(stack, work.project(_TASKS), 2 * _SLOTS)
        wait_for(lambda: lost.count("played_total") and lost.count("playing"), 180)
        lost.plug(connected=False)
        cut, held = time.monotonic(), lost.count("playing")
        report(f"One host cut off with {held} turns in hand", colony_id)
        time.sleep(max(0, cut + seconds - time.monotonic()))
        lost.plug(connected=True)
        reconnected = time.monotonic()
        wait_for(lambda: not lost.count("playing"), 180)
        before = lost.count("played_total")
        while True:
            report(f"After {reconnected - cut:.0f} s it is back", work.begin(stack, work.project(_TASKS), 2 * _SLOTS))
            if lost.count("played_total") > before:
                break
            assert time.monotonic() < reconnected + 180, "it never took a turn again"
        print(f"It had run a turn again within {time.monotonic() - reconnected:.0f} s")


if __name__ == "__main__":
    if "--inside" not in sys.argv:
        as_root = ["--map-root-user"] if os.geteuid() else []
        os.execvp("unshare", ["unshare", "--net", *as_root, *sys.orig_argv, "--inside"])
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), float(sys.argv[1]) if sys.argv[2:] else 60)
