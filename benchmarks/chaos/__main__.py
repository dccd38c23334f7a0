"""Injects faults into builds on a real stack, with a scripted model, and compares them with undisturbed builds.

python -m benchmarks.chaos [kills|stops|disk|outage|slow|flaky] [--seed N] [--kills N] [--seconds N]

`disk` mounts a tmpfs, so run it under `unshare --mount --map-root-user`. The exit code is 1 if an invariant was broken.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from benchmarks.chaos import faults, kills
from benchmarks.chaos.batch import HUNG_SECONDS, Batch
from benchmarks.chaos.builds import BUILDS, IMPATIENT, LINGERING, PARTS, Build
from benchmarks.chaos.evidence import Evidence, within
from benchmarks.chaos.invariants import RESUME_SECONDS, breaches
from tests.harness.model import ScriptedModel
from tests.harness.stack import Stack

_BATCHES = {"flaky": 10, "stops": 20}


def builds_for(options: argparse.Namespace) -> list[Build]:
    match options.fault:
        case "slow":
            return [build.with_test(f"time.sleep({options.seconds})") for build in (PARTS, IMPATIENT)]
        case "flaky":
            return [PARTS.with_test("assert os.urandom(1)[0] % 3")]
        case "kills":
            return [*BUILDS, LINGERING]
    return list(BUILDS)


def disturb(stack: Stack, model: ScriptedModel, options: argparse.Namespace) -> Iterator[Evidence]:
    rng, wanted = random.Random(options.seed), builds_for(options)
    strikes = kills.plan_kills(rng, options.kills) if options.fault == "kills" else []
    number = 0
    while strikes or number < _BATCHES.get(options.fault, 1):
        batch = Batch(stack, model, f"batch{(number := number + 1)}", wanted)
        if options.fault == "disk":
            faults.fill_disk(batch, rng, options.seconds)
        if options.fault == "stops":
            faults.stop_stack(batch, rng)
        if options.fault == "outage":
            faults.take_model_away(batch, options.seconds)
        kills.strike(batch, rng, strikes)
        yield batch.finish(HUNG_SECONDS + 2 * options.seconds * (options.fault == "slow"))


def run(folder: Path, options: argparse.Namespace) -> list[str]:
    model, found, seen = ScriptedModel(), list[str](), list[Evidence]()
    with Stack(folder, model.url) as stack:
        wanted = [replace(build, variables={"CALM": "1"}) for build in builds_for(options)]
        undisturbed = Batch(stack, model, "calm", wanted).finish()
        endings = {colony.build: colony.ending for colony in undisturbed.colonies}
        assert [ending["status"] for ending in endings.values()] == [build.ends for build in wanted], endings
        assert not (wrong := list(breaches(undisturbed, endings, RESUME_SECONDS))), wrong
        for evidence in disturb(stack, model, options):
            seen.append(evidence)
            found += (new := list(breaches(evidence, endings, RESUME_SECONDS)))
            times = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in evidence.recoveries)
            print(f"Batch {len(seen)}: {times or 'ended'}", *new, sep="\n  ", flush=True)
            if evidence.unfinished:  # it would disturb the next batch's bill
                break
    if not within(10, lambda: not stack.processes()):
        found.append(f"left behind by a stack that was stopped: {stack.processes()}")
    summarize(seen)
    return found


def summarize(seen: list[Evidence]) -> None:
    colonies = [colony for evidence in seen for colony in evidence.colonies]
    events = Counter(event["payload"]["type"] for colony in colonies for event in colony.log)
    endings = dict(Counter(colony.result["status"] for colony in colonies))
    print(f"{len(colonies)} builds {endings}, the longest of {max(c.result['seconds'] for c in colonies):.0f} s")
    print(f"{events.total()} events, {events['merged']} merges, {events['flaky.found']} tests found flaky")
    print(f"{sum(evidence.model_calls for evidence in seen)} model calls")
    times = defaultdict[str, list[float]](list)
    for name, seconds in (recovery for evidence in seen for recovery in evidence.recoveries):
        times["two in a row" if " and " in name else name].append(seconds)
    for name, each in sorted(times.items()):
        print(f"{name}: {len(each)} times, resumed in {statistics.median(each):.1f} s, at worst {max(each):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    kinds = ["kills", "stops", "disk", "outage", "slow", "flaky"]
    parser.add_argument("fault", nargs="?", default="kills", choices=kinds)
    parser.add_argument("--seed", type=int, default=1, help="decides the victims and the moments")
    parser.add_argument("--kills", type=int, default=120)
    parser.add_argument("--seconds", type=float, default=300, help="of the full disk, the outage or the slow check")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    with ExitStack() as mounted:
        if options.fault == "disk":
            (home := folder / "disk").mkdir()
            mounted.enter_context(faults.small_disk(home))
            mounted.callback(shutil.copytree, home, folder / "kept", symlinks=True)
        found = run(home if options.fault == "disk" else folder, options)
    if found:
        sys.exit("\n".join([f"{len(found)} breaches. The stack's home is kept in {folder}.", *found]))
    shutil.rmtree(folder)
    print("No breach.")


if __name__ == "__main__":
    main()
