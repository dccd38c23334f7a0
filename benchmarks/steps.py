"""Benchmarks what Anthill adds to an agent's step, in a real run with a scripted model.

A step is timed from the model's reply to its next request, less the time that its command takes in a bare shell.

python -m benchmarks.steps [PROJECT_FOLDER]
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.scale import meter
from tests.harness.model import AGENT_PROPS, Call, Reply, ScriptedModel, calling, tool
from tests.harness.stack import Stack, repository

REPEATS = 15
PAGE = "".join(f"line_{number} = {number}\n" for number in range(100))
FILES = {"steps/check.sh": "test -e steps/done\n"} | {f"steps/page{number}.py": PAGE for number in range(REPEATS)}
# No two calls are the same, or the ant would count as stalled.
STEPS: dict[str, tuple[str, dict[str, str]]] = {
    "read": ("read", {"path": "steps/page#.py"}),
    "search": ("search", {"pattern": "def absent_#"}),
    "edit": ("edit", {"path": "steps/page#.py", "old_string": "line_7 =", "new_string": "seven ="}),
    "command": ("bash", {"command": "echo #"}),
    "command that changes a file": ("bash", {"command": "echo >>steps/page#.py"}),
    "command of 0.3 s": ("bash", {"command": "sleep 0.3; echo #"}),
}


def own_seconds(command: str, project: Path) -> float:
    times = []
    for _ in range(5):
        started = time.monotonic()
        subprocess.run(["bash", "-c", command], cwd=project, check=True, capture_output=True)
        times.append(time.monotonic() - started)
    return min(times)


def measure(scratch: Path, source: Path | None) -> None:
    if source:
        shutil.copytree(source, scratch / "project", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    project, model = repository(scratch / "project", FILES), ScriptedModel()
    calls = [tool("bash", command="true")]  # it waits for the checkout
    for name, arguments in STEPS.values():
        calls += [tool(name, **{k: v.replace("#", str(n)) for k, v in arguments.items()}) for n in range(REPEATS)]
    asked, replied, cpu = list[float](), list[float](), list[Counter[str]]()

    def script(call: Call) -> Reply:
        asked.append(time.monotonic())
        if call.number % REPEATS == 1:
            cpu.append(meter.read(stack).cpu)
        last = [tool("write", path="steps/done", content=""), tool("submit", summary="Done.")]
        reply: Reply = calling(*(calls[call.number : call.number + 1] or last))
        replied.append(time.monotonic())
        return reply

    model.script, model.props = script, AGENT_PROPS
    with Stack(scratch, model.url) as stack:
        run = stack.build(project, "--mode", "agent", check="sh steps/check.sh")
    assert (run["status"], len(asked)) == ("verified", len(calls) + 1), run
    gaps = [later - earlier for earlier, later in zip(replied, asked[1:], strict=False)]
    print(f"{source or 'A small project'}: the first step, with the checkout, took {1000 * gaps[0]:.0f} ms")
    for at, (title, (_, arguments)) in enumerate(STEPS.items()):
        own = own_seconds(arguments["command"].replace("#", "0"), project) if "command" in arguments else 0
        added = [1000 * (gap - own) for gap in gaps[1 + at * REPEATS :][:REPEATS]]
        used = cpu[at + 1] - cpu[at]
        print(f"  {title}: median {statistics.median(added):.0f} ms, best {min(added):.0f}, worst {max(added):.0f}")
        print(f"    processor time: {used.total() * 1000 / REPEATS:.0f} ms ({meter.shares(used, 1000 / REPEATS)})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), Path(sys.argv[1]) if sys.argv[1:] else None)
