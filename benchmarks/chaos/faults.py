"""Faults other than killing a process: a full disk, a model server outage, and a stack that is stopped."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.chaos.batch import Batch
from benchmarks.chaos.evidence import within

_DISK_MB = 256


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_DISK_MB}m", "chaos", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_disk(batch: Batch, rng: random.Random, seconds: float) -> None:
    """Fills the disk repeatedly. A few blocks may be left, so that small writes succeed and larger ones fail."""
    ballast = batch.stack.folder / "ballast"
    assert shutil.disk_usage(ballast.parent).total <= _DISK_MB * 2**20, "this is not the small disk"
    while batch.wait_for_random_moment(rng):
        with ballast.open("wb", buffering=0) as file:
            with suppress(OSError):
                while file.write(bytes(2**20)):
                    pass
            os.truncate(ballast, max(0, file.tell() - rng.choice([0, 0, 2**13, 2**15, 2**17])))
        time.sleep(seconds)
        if not batch.time_recovery(f"a disk that was full for {seconds:g} s", ballast.unlink):
            return
        seconds = min(seconds, 5)


def take_model_away(batch: Batch, seconds: float) -> None:
    """Waits until every build has reached the model, since one that starts with no model server fails at once."""
    within(seconds, lambda: all(client.open_turns() or len(client.heard) > 8 for client in batch.at_work))
    batch.model.close()
    time.sleep(seconds)
    batch.time_recovery(f"a model server that was gone for {seconds:g} s", batch.model.reopen)


def stop_stack(batch: Batch, rng: random.Random) -> None:
    """Stops and starts it repeatedly: by Ctrl-C, or by TERM for all its processes, as a machine's shutdown does."""
    stack = batch.stack

    def restart() -> None:
        everyone = psutil.Process(stack.supervisor.pid).children(recursive=True) if how == "a shutdown" else []
        stack.supervisor.send_signal(signal.SIGTERM if everyone else signal.SIGINT)
        for process in everyone:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        stack.finish(stack.supervisor)
        stack.__enter__()

    while batch.wait_for_random_moment(rng):
        if not batch.time_recovery(how := rng.choice(["Ctrl-C", "a shutdown"]), restart):
            return
