"""A separate process that keeps a stack up while any command uses it, even after the one that started it exits.

Each such command holds a shared lock on guests.lock, and the supervisor waits for the exclusive one.
"""

import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings, load_settings
from anthill_cli.embedded.home import Home
from anthill_cli.embedded.services import as_environment, run_services

_WAKE_TRIES = 100


def start_supervisor(settings: Settings, stack_lock: int) -> None:
    """Returns when the stack is up. The supervisor inherits the lock, and so has it until it ends."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | as_environment(settings),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        pass_fds=[stack_lock],
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    assert process.stdout
    with process.stdout:
        if not (answer := process.stdout.read()):
            raise AnthillError("The stack was ended while it started.", "SERVICE_DOWN")
    if failure := json.loads(answer):
        raise AnthillError(*failure)


def wait_if_last(home: Home) -> None:
    """Called after a command releases the stack. If it was the last user, waits until the stack has stopped."""
    for _ in range(_WAKE_TRIES):
        with home.lock("guests", fcntl.LOCK_EX | fcntl.LOCK_NB) as supervisor_is_waking:
            if not supervisor_is_waking:
                break
        time.sleep(0.02)
    with home.lock("guests", fcntl.LOCK_SH):
        pass


def _supervise() -> None:
    settings = load_settings()
    home, answer = Home(settings.anthill_home), os.dup(1)
    os.dup2(2, 1)

    def report(*failure: str) -> None:
        with suppress(OSError), open(answer, "w") as pipe:  # noqa: PTH123 (a descriptor)
            json.dump(failure, pipe)

    def stop_when_alone() -> None:
        with home.lock("guests", fcntl.LOCK_EX):  # held to the end, so a newcomer waits and starts afresh
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            threading.Event().wait()

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)
    try:
        threading.Thread(target=stop_when_alone, daemon=True).start()
        with run_services(settings, home, lasting=False):
            os.chdir(home.folder)
            if not os.isatty(2):  # whoever reads the starting command's output would wait for us
                with (home.subfolder("logs") / "stack.log").open("w") as log:
                    os.dup2(log.fileno(), 1)
                    os.dup2(log.fileno(), 2)
            report()
            while True:
                signal.pause()
    except AnthillError as error:
        report(str(error), error.code)
    except OSError as error:
        report(f"The stack could not start: {error}.", "SERVICE_DOWN")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _supervise()
    os._exit(0)  # a download's threads would delay the exit, which the last command waits for
