"""Benchmarks the log's bodies: what a build with 32 rejections stores, and how long a step takes to keep.

python -m benchmarks.bodies [--tests 5000]

A scripted model makes wrong edits on a real stack, until its task has used up its attempts. The colony's bodies are
then put into Redis, as format 1 kept them, to measure that too, and the migration.
"""

import argparse
import asyncio
import gzip
import inspect
import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from anthill.contracts.turn.models import Message
from anthill.contracts.turn.turns import Step
from anthill.store.event_log import EventLog, colony_key
from anthill.store.redis import connect
from anthill_kernel.operations.body_migration import move_bodies
from tests.harness.model import ScriptedModel, block
from tests.harness.play import play
from tests.harness.projects import BROKEN
from tests.harness.society import only
from tests.harness.stack import Stack

REJECTIONS, STEPS, STEP_CHARACTERS = 32, 300, 8000
# Its own runner, which reports every test in each trial. pytest would be asked for the task's tests alone.
RUNNER = """\
import sys
from calc import add

failed = add(1, 2) != 3
cases = [f'<testcase classname="tests.test_calc" name="test_add">{failed * "<failure>not 3</failure>"}</testcase>']
for n in range(1, int(sys.argv[1])):
    cases.append(f'<testcase classname="tests.test_module_{n // 50}" name="test_handles_case_{n}"/>')
open("report.xml", "w").write(f"<testsuite>{''.join(cases)}</testsuite>")
sys.exit(failed)
"""


def build(stack, model, tests):
    model.script = lambda call: block("calc.py", f"def add(a, b):\n    return -{call.number}")
    project, check = {"calc.py": BROKEN, "run_tests.py": RUNNER}, f"python run_tests.py {tests}"
    run = play(stack, project, check=check, strategy="best_of_n", max_rounds=None, mechanisms=only())
    assert len(run.events("candidate.rejected")) == REJECTIONS, run
    return run.id


async def megabytes_in(redis, colony_id):
    keys = await redis.keys(colony_key(colony_id, "*"))
    return sum([await redis.memory_usage(key, samples=0) for key in keys]) / 1e6


async def measure(stack, colony_id):
    options = dict(line.split(" ", 1) for line in (stack.home / "redis/redis.conf").read_text().splitlines())
    async with connect(f"redis://:{options['requirepass']}@127.0.0.1:{options['port']}") as redis:
        log, folder = EventLog(redis, stack.home / "bodies"), stack.home / "bodies" / colony_id
        on_disk = sum(file.stat().st_blocks * 512 for file in folder.iterdir()) / 1e6
        print(f"Now: {await megabytes_in(redis, colony_id):.2f} MB of Redis, and {on_disk:.2f} MB of files")

        texts = {file.stem: gzip.decompress(file.read_bytes()) for file in folder.iterdir()}
        await redis.hset(colony_key(colony_id, "bodies"), mapping=texts)
        shutil.rmtree(folder)
        print(f"As format 1 kept them: {await megabytes_in(redis, colony_id):.2f} MB of Redis")
        started = time.perf_counter()
        await move_bodies(redis, log.bodies)
        print(f"Moving those {len(texts)} bodies to disk: {time.perf_counter() - started:.2f} s")

        code, times = inspect.getsource(argparse), []
        cpu = time.process_time()
        for start in range(0, 100 * STEPS, 100):
            step = Step(messages=[Message(role="tool", content=code[start : start + STEP_CHARACTERS])], commit="")
            started = time.perf_counter()
            await log.put_body(colony_id, step)
            times.append(1000 * (time.perf_counter() - started))
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"Keeping a step of {STEP_CHARACTERS:,} characters: median {median:.1f} ms, p95 {slow:.1f} ms")
        print(f"Of that, on the processor: {1000 * (time.process_time() - cpu) / STEPS:.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=5000)
    options, model = parser.parse_args(), ScriptedModel()
    try:
        with TemporaryDirectory() as folder, Stack(Path(folder), model.url) as stack:
            asyncio.run(measure(stack, build(stack, model, options.tests)))
    finally:
        model.close()


if __name__ == "__main__":
    main()
