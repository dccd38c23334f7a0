"""Measures a stack's CPU and memory: idle, with many ants, as each dimension grows, and over a long run.

python -m benchmarks.scale [idle] [crowd] [growth] [long]

Each starts a stack of its own, with the embedding model if that is installed, and a scripted language model.
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.scale import meter, work
from tests.harness import city
from tests.harness.model import ScriptedModel
from tests.harness.stack import Stack

USUAL = {"ants": 4, "tasks": 24, "files": 100}
EVENTS = 100_000
_IDLE_SECONDS = 20


@contextmanager
def _stack(model: ScriptedModel, embeddings: str = "") -> Iterator[Stack]:
    """A stack that has run one colony, so that one-time loading is not charged to the first case."""
    with (
        tempfile.TemporaryDirectory() as home,
        Stack(Path(home), model.url, ANTHILL_EMBEDDING_MODEL=embeddings) as stack,
    ):
        stack.client("attention").get("/embeddings?wait=600", timeout=None).raise_for_status()
        stack.client("dashboard").get("/health").raise_for_status()
        work.follow(stack, work.begin(stack, work.project(2), 2))
        yield stack


def _memory(usage: meter.Usage) -> str:
    return f"{usage.megabytes.total():.0f} MB ({meter.shares(usage.megabytes)})"


def _idle_cpu(stack: Stack) -> str:
    before = meter.read(stack)
    time.sleep(_IDLE_SECONDS)
    used = meter.read(stack).since(before)
    return f"{used.cpu.total() / used.wall:.1%} of a core ({meter.shares(used.cpu, 100 / used.wall)})"


def idle() -> None:
    with _stack(work.model_with(8, work.fixer())) as stack:
        print(f"Idle: {_idle_cpu(stack)}; {_memory(meter.read(stack))}")


def crowd() -> None:
    model = work.model_with(64, work.fixer(0.5))
    with _stack(model) as stack:
        for colonies, ants, tasks in ((1, 512, 512), (20, 26, 26)):
            before = meter.read(stack)
            ids = [work.begin(stack, work.project(tasks), ants) for _ in range(colonies)]
            with ThreadPoolExecutor(colonies) as pool:
                results = list(pool.map(lambda colony_id: work.follow(stack, colony_id), ids))
            used, turns = meter.read(stack).since(before), sum(result.turns for result in results)
            print(f"{colonies} x {ants} ants, {tasks} tasks each: {dict(Counter(each.status for each in results))}")
            print(f"  {turns} turns in {used.wall:.1f} s, {1000 * used.cpu.total() / turns:.0f} ms of processor each")
            print(f"  ({meter.shares(used.cpu, 1000 / turns)}); {_memory(used)}")
        print(f"Idle afterwards: {_idle_cpu(stack)}")


def growth() -> None:
    """The wrong replies of `events` make a longer log for the same tasks."""
    model = work.model_with(8, work.fixer())
    cases = {"usual": USUAL} | {name: USUAL | {name: 10 * value} for name, value in USUAL.items()}
    with _stack(model, "off") as stack:
        for name, size in (cases | {"events": USUAL}).items():
            model.script = work.fixer(misses=12 if name == "events" else 0)
            before = meter.read(stack)
            result = work.follow(stack, work.begin(stack, work.project(size["tasks"], size["files"]), size["ants"]))
            used = meter.read(stack).since(before)
            print(f"{name}: {size}, {result}: {used.wall:.1f} s, {used.cpu.total():.2f} s of processor", end=" ")
            print(f"({meter.shares(used.cpu)}); {used.megabytes.total() - before.megabytes.total():+.0f} MB")


def long() -> None:
    """A build and a small city in turn. The city cannot afford to talk, so its ticks are the quickest events."""
    model = work.model_with(8, work.fixer())
    with _stack(model) as stack:
        events, first = Counter[str](), meter.read(stack)
        while True:
            used = meter.read(stack).since(first)
            print(f"{dict(events)}, {used.cpu.total():.0f} s of processor: {_memory(used)}", flush=True)
            if events.total() >= EVENTS:
                return
            model.calls.clear()
            model.script = work.fixer()
            events["build"] += work.follow(stack, work.begin(stack, work.project(24), 4)).events
            town = city.begin(stack, ticks=9_500, citizens=1, budget_constraints={"max_total_tokens": 1000})
            while stack.api.get(f"/colonies/{town}").json()["status"] == "running":
                time.sleep(1)
            events["city"] += work.follow(stack, town).events


if __name__ == "__main__":
    benchmarks: tuple[Callable[[], None], ...] = (idle, crowd, growth, long)
    for benchmark in benchmarks:
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
