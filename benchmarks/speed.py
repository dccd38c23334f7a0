"""Benchmarks Anthill's own overhead, with a scripted model.

It times a one-call fix (warm and cold), 8 ants against one, Ctrl-C, one turn, and how busy the model's slots are kept.

python -m benchmarks.speed [latency] [parallel] [interrupt] [turn] [slots]
"""

import re
import signal
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.scale import meter, work
from tests.harness.model import Call, Reply, ScriptedModel, block, in_turn
from tests.harness.projects import CALC, FIX, parts
from tests.harness.stack import PYTEST, Stack, repository, wait_for

TASKS, REPLY_SECONDS = 24, 5
CHECK = "python -m pytest -q"


def timed(stack: Stack, repo: Path, calls: int, *flags: str) -> float:
    """From starting `anthill run` to its exit."""
    started = time.monotonic()
    run = stack.build(repo, *flags, check=CHECK)
    seconds = time.monotonic() - started
    assert (run["status"], run["model_calls"]) == ("verified", calls), run
    return seconds


def latency(scratch: Path, model: ScriptedModel) -> None:
    repo = repository(scratch / "calc", CALC)
    model.script = in_turn(FIX)
    cold = [timed(Stack(Path(tempfile.mkdtemp(dir=scratch)), model.url), repo, 1) for _ in range(5)]
    with Stack(scratch, model.url) as stack:
        warm = [timed(stack, repo, 1) for _ in range(10)]
    for name, times in (("a running stack", warm), ("cold, with an empty home", cold)):
        print(f"One-call fix, {name}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


def parallel(scratch: Path, model: ScriptedModel) -> None:
    files = {}
    for n in range(TASKS):
        files[f"part{n}.py"] = f"def add{n}(x):\n    return x - {n + 1}\n"
        files[f"test_part{n}.py"] = (
            f"from part{n} import add{n}\n\n\ndef test_{n}():\n    assert add{n}(0) == {n + 1}\n"
        )
    repo = repository(scratch / "parts", files)

    def script(call) -> Reply:
        n = int(re.findall(r"def test_(\d+)", call.prompt)[0])
        return Reply(block(f"part{n}.py", f"def add{n}(x):\n    return x + {n + 1}"), seconds=REPLY_SECONDS)

    model.script = script
    with Stack(scratch, model.url) as stack:
        eight, one = (timed(stack, repo, TASKS, "--ants", ants) for ants in ("8", "1"))
    print(f"{TASKS} tasks: 1 ant {one:.1f} s, 8 ants {eight:.1f} s, {one / eight:.2f} times sooner")


def interrupt(scratch: Path, model: ScriptedModel) -> None:
    repo, times = repository(scratch / "parts", parts(4)), []
    with Stack(scratch, model.url) as stack:
        for _ in range(5):
            model.reset()
            model.script = in_turn(Reply(seconds=60))
            process = stack.begin(repo)
            wait_for(lambda: len(model.calls) == 4)
            sent = time.monotonic()
            process.send_signal(signal.SIGINT)
            assert stack.finish(process)["status"] == "stopped"
            times.append(max(call.hung_up for call in model.calls) - sent)
    print(f"Ctrl-C to the last hang-up: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


def _clocked(model: ScriptedModel, seconds: float) -> list[tuple[float, float]]:
    """When each call came, and when it was answered."""
    spans, fix = list[tuple[float, float]](), work.fixer(seconds)

    def script(call: Call) -> Reply:
        reply, now = fix(call), time.monotonic()
        spans.append((now, now + reply.seconds))
        return reply

    model.script = script
    return spans


def turn(scratch: Path, model: ScriptedModel) -> None:
    """One ant, so that nothing hides the time from one reply to the next request."""
    with Stack(scratch, model.url) as stack:
        spans = _clocked(model, 0.2)
        work.follow(stack, work.begin(stack, work.project(2), 1, check=PYTEST))  # what is loaded only once
        for name, check in (("a check that takes no time", work.QUICK), ("pytest beside it", PYTEST)):
            spans.clear()
            before = meter.read(stack)
            each = 1000 / work.follow(stack, work.begin(stack, work.project(48, files=50), 1, check=check)).turns
            cpu = meter.read(stack).since(before).cpu
            gaps = [1000 * (later[0] - earlier[1]) for earlier, later in pairwise(spans)]
            print(f"Reply to request, with {name}: median {statistics.median(gaps):.0f} ms, worst {max(gaps):.0f} ms")
            print(f"  processor time a turn: {cpu.total() * each:.0f} ms ({meter.shares(cpu, each)})")


def slots(scratch: Path, model: ScriptedModel) -> None:
    """From the first request to the last. The tasks are independent, so work is ready all that time."""
    with Stack(scratch, model.url) as stack:
        for count, ants, seconds in ((4, 4, 1), (8, 8, 2), (8, 16, 1)):
            spans, model.props["total_slots"] = _clocked(model, seconds), count
            work.follow(stack, work.begin(stack, work.project(8 * count), ants, check=PYTEST))
            first, last = spans[0][0], spans[-1][0]
            busy = sum(min(end, last) - start for start, end in spans) / (count * (last - first))
            print(f"{count} slots, {ants} ants, replies of about {seconds} s: {busy:.1%} busy")


if __name__ == "__main__":
    for benchmark in (latency, parallel, interrupt, turn, slots):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                benchmark(Path(folder), ScriptedModel())
