"""A short chaos run, and proof that its checker notices each kind of damage. benchmarks/chaos has the long ones."""

import copy
import math
import random
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.chaos import faults, kills
from benchmarks.chaos.batch import Batch
from benchmarks.chaos.builds import BUILDS, LINGERING, PARTS
from benchmarks.chaos.evidence import leftovers
from benchmarks.chaos.invariants import breaches
from tests.harness.compose import ROOT
from tests.harness.model import ScriptedModel
from tests.harness.stack import Stack, wait_for

WANTED = [PARTS, LINGERING]


def endings_of(evidence):
    return {colony.build: colony.ending for colony in evidence.colonies}


def test_builds_end_as_they_would_have_whatever_is_killed(idle, model):
    chance, strikes, seen = random.Random(1), [(victim,) for victim in kills.ON_THE_PATH], []
    with idle as stack:
        calm = Batch(stack, model, "calm", WANTED).finish()
        while strikes:
            batch = Batch(stack, model, f"batch{len(seen)}", WANTED)
            kills.strike(batch, chance, strikes)
            seen.append(batch.finish())
            assert not list(breaches(seen[-1], endings_of(calm), math.inf))  # how soon is for the benchmark to say
        assert [ending["status"] for ending in endings_of(calm).values()] == ["verified"] * 2
        assert sum(len(evidence.recoveries) for evidence in seen) == len(kills.ON_THE_PATH)

        (tree := stack.home / "trees/stray").mkdir()
        with subprocess.Popen(["cat"], cwd=tree, stdin=subprocess.PIPE) as stray:
            assert leftovers(stack) == [f"process {stray.pid}: cat", "trees/stray"]
    wait_for(lambda: not stack.processes())
    assert_that_damage_is_noticed(calm)


def assert_that_damage_is_noticed(sound):
    def merge(colony):
        return next(event["payload"] for event in colony.log if event["type"] == "merged")

    for breach, damage in [
        ("another ending", lambda _, colony: colony.result.update(status="stalled")),
        ("another ending", lambda _, colony: colony.commits.append((colony.commits.pop()[0], "another tree"))),
        ("events lost", lambda _, colony: colony.log.pop()),
        ("events lost", lambda _, colony: colony.log[3].update(ts=0)),
        ("merge lost", lambda _, colony: colony.commits.pop()),
        ("merged twice", lambda _, colony: merge(colony)["candidate_ids"].extend(merge(colony)["candidate_ids"][:1])),
        ("merged twice", lambda _, colony: colony.commits.insert(1, ("empty", colony.commits[0][1]))),
        ("its client was told", lambda _, colony: colony.ledger.update(model_calls=0)),
        ("spend lost", lambda evidence, _: vars(evidence).update(model_calls=10**6)),
        ("charged twice", lambda evidence, _: vars(evidence).update(billed_tokens=1)),
        ("never ended", lambda evidence, _: evidence.unfinished.append("a colony")),
        ("left behind", lambda evidence, _: evidence.leftovers.append("a tree")),
        ("slow to resume", lambda evidence, _: evidence.recoveries.append(("kernel", 21))),
    ]:
        damage(evidence := copy.deepcopy(sound), evidence.colonies[0])
        assert breach in "\n".join(breaches(evidence, endings_of(sound), 20))
    assert not list(breaches(sound, endings_of(sound), 20))


def test_a_redis_that_forgets_what_it_acknowledged_is_caught(idle, model):
    with idle as stack:
        batch = Batch(stack, model, "batch", WANTED)
        wait_for(lambda: not batch.at_work, 300)
        stack.supervisor.kill()
        wait_for(lambda: not stack.processes())
        (file,) = (stack.home / "redis").glob("*/*.incr.aof")
        written, end = file.read_bytes(), b"\r\nEXEC\r\n"
        file.write_bytes(written[: written.index(end, written.index(b'"batch-1-parts","seq":8')) + len(end)])
        stack.__enter__()
        wait_for(lambda: stack.api.get("/colonies/batch-1-parts/results").is_success, 300)
        evidence = batch.finish()
    found = "\n".join(breaches(evidence, endings_of(evidence), math.inf))
    assert "events lost" in found and "merge lost" in found and "spend lost" in found, found


@pytest.mark.early
@pytest.mark.needs("unshare")
def test_builds_wait_while_the_disk_is_full(tmp_path):
    """It mounts a small disk, so it runs in a mount namespace of its own."""
    command = ["unshare", "--mount", "--map-root-user", sys.executable, "-m", __name__, tmp_path]
    inside = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert inside.returncode == 0, inside.stderr


def build_on_a_disk_that_fills(folder, model):
    with faults.small_disk(folder), Stack(folder, model.url) as stack:
        calm = Batch(stack, model, "calm", BUILDS).finish()
        batch = Batch(stack, model, "batch", BUILDS)
        faults.fill_disk(batch, random.Random(1), seconds=3)
        disturbed = batch.finish()
    assert [ending["status"] for ending in endings_of(calm).values()] == [build.ends for build in BUILDS]
    assert disturbed.recoveries, "the disk was never full"
    for evidence in (calm, disturbed):
        assert not (found := list(breaches(evidence, endings_of(calm), math.inf))), found
    wait_for(lambda: not stack.processes())


if __name__ == "__main__":
    with closing(ScriptedModel()) as server:
        build_on_a_disk_that_fills(Path(sys.argv[1]), server)
