"""Commands that sleep, which hold a run at a known place until a test ends them."""

from contextlib import suppress

import psutil

from tests.harness.stack import wait_for


def sleepers(stack):
    return [process for process in stack.processes() if process.info["name"] == "sleep"]


def finish_waking(stack, process, but):
    """Waits for the run, and ends each `sleep` that its commands start from now on."""

    def has_ended():
        for sleeper in set(sleepers(stack)) - set(but):
            with suppress(psutil.NoSuchProcess):
                sleeper.terminate()
        return process.poll() is not None

    wait_for(has_ended, 300)
    return stack.finish(process)
