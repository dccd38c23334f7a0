"""Benchmarks the dashboard's ant farm on a long run with many ants: load time, and the cost of a frame.

python -m benchmarks.farm [--events 100000] [--ants 2048] [--seconds 30]

The log is made up, and written straight into a real stack's Redis. Chromium draws in software.
"""

import argparse
import asyncio
import json
import re
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from anthill.events.colony import ColonyEnded, Ending
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_kernel.kernel import SCENE_FOLDS
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony
from anthill_kernel.views.scene.scenes import Scenes
from tests.harness.browser import browsers, link_to, new_page
from tests.harness.logs import made_up_log
from tests.harness.stack import Stack

LOADS = 5


async def write_run(stack, colony_id, length, ants):
    """Writes a made-up log, with the snapshot and the scenes that the kernel would store during a run."""
    options = dict(re.findall(r"(\w+) (.*)", (stack.home / "redis/redis.conf").read_text()))
    async with connect(f"redis://:{options['requirepass']}@127.0.0.1:{options['port']}") as redis:
        log, events = EventLog(redis, stack.home / "bodies"), made_up_log(colony_id, length - 1, ants)
        for start in range(0, len(events), 1000):
            await log.append(events[start : start + 1000])
        colony = await Colony.load(log, colony_id, {"build": BuildState})
        ending = Ending(status="stopped", summary="The made-up log ends here.")
        await colony.record(ColonyEnded(ending=ending, spend=colony.state.spend), cause=None)
        began = time.process_time()
        # One event short, so that the viewer has the most events to fold after the last stored scene.
        await Scenes(redis, log, SCENE_FOLDS).at(colony_id, length - 1)
        print(f"{colony_id}: storing its scenes took {(time.process_time() - began) / length * 1e6:.0f} µs an event")


def load(browser, stack, colony_id, length):
    """With an empty cache: the seconds from following the link until the panels have been painted."""
    page = new_page(browser)
    page.add_init_script(f"""
        window.painted = new Promise(resolve => new MutationObserver((_, observer) => {{
            if (!document.querySelector('.lines li[data-seq="{length}"]')) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
        }}).observe(document, {{childList: true, subtree: true}}))""")
    page.goto(link_to(stack, colony_id))
    return page, page.evaluate("painted") / 1000


def watch(page, seconds):
    """Replays from a fifth of the way in. Times are the main thread's own, since drawing in software preempts it."""
    tools, canvas = page.context.new_cdp_session(page), page.locator("canvas[data-frames]")
    canvas.wait_for()
    print(f"  the meadow is drawn after {page.evaluate('performance.now()') / 1000:.1f} s")
    slider = page.get_by_label("Rewind", exact=True)
    slider.fill(str(int(slider.get_attribute("max")) // 5))
    page.get_by_role("button", name="Replay", exact=True).click()
    page.wait_for_timeout(8000)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def sample():
        metrics = {one["name"]: one["value"] for one in tools.send("Performance.getMetrics")["metrics"]}
        return int(canvas.get_attribute("data-frames")), metrics["ScriptDuration"], metrics["Timestamp"]

    before = sample()
    page.context.browser.start_tracing(page=page, categories=["devtools.timeline"])
    page.wait_for_timeout(seconds * 1000)
    frames, script, span = (after - was for after, was in zip(sample(), before, strict=True))
    trace = json.loads(page.context.browser.stop_tracing())["traceEvents"]
    ticks = sorted((one.get("tdur", 0) / 1000 for one in trace if one["name"] == "FireAnimationFrame"), reverse=True)
    drawing = ticks[:frames]  # the other ticks only ask whether the last frame is done
    print(
        f"  80 events a second: {frames} frames in {span:.0f} s, {canvas.get_attribute('data-draw-calls')} draw calls"
    )
    print(f"  script for a frame: median {statistics.median(drawing):.1f} ms, mean {statistics.mean(drawing):.1f} ms")
    print(f"  all script, panels included: {script / span:.1%} of the time")


def soak(page, length):
    tools, slider = page.context.new_cdp_session(page), page.get_by_label("Rewind", exact=True)
    page.get_by_label("Replay speed").select_option("64")
    for tenth in range(3, 11):
        while int(slider.input_value()) < length * tenth // 10:
            page.wait_for_timeout(1000)
        tools.send("HeapProfiler.collectGarbage")
        print(
            f"  event {slider.input_value():>6}: heap {tools.send('Runtime.getHeapUsage')['usedSize'] / 2**20:.1f} MiB"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--ants", type=int, default=2048)
    parser.add_argument("--seconds", type=int, default=30)
    given = parser.parse_args()
    runs = {"few": (given.events // 10, 4), "crowd": (given.events, given.ants)}
    with TemporaryDirectory() as folder, Stack(Path(folder), "http://127.0.0.1:9/v1") as stack:
        for colony_id, size in runs.items():
            asyncio.run(write_run(stack, colony_id, *size))
        stack.client("dashboard").get("/health")
        with browsers() as launch:
            for webgl in (False, True):
                browser, times = launch(webgl), []
                for _ in range(LOADS):
                    page, seconds = load(browser, stack, "crowd", given.events)
                    page.context.close()
                    times.append(seconds)
                print(f"Loading, WebGL {webgl}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")
            for colony_id, (length, ants) in runs.items():
                print(f"{ants} ants:")
                watch(page := load(browser, stack, colony_id, length)[0], given.seconds)
                if colony_id == "crowd":
                    soak(page, length)
                page.context.close()


if __name__ == "__main__":
    main()
