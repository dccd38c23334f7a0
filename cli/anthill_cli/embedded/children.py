"""Runs child processes, restarts them when they crash, and kills them when this process dies."""

import ctypes
import math
import os
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from anthill.base.errors import AnthillError

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 3
_RESTART_SECONDS = 0.5
_WARN_EVERY_SECONDS = 600
_MAX_LOG_BYTES = 10 * 2**20


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: dict[str, str],
        folder: Path,
        logs: Path,
        inherits: Sequence[int] = (),
    ) -> None:
        self.name = name
        self._log = logs / f"{name}.log"
        self._start: Callable[..., subprocess.Popen[Any]] = partial(
            subprocess.Popen,
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            pass_fds=inherits,
            start_new_session=True,  # Ctrl-C is for us; we stop the colony first, and then them
            preexec_fn=_die_with_parent(),
        )
        self._process: subprocess.Popen[Any] | None = None
        self._was_ready = False
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        # The signal that a child gets when its parent dies is tied to the thread, so that thread has to last.
        self._monitor = threading.Thread(target=self._keep_running, daemon=True)
        self._monitor.start()

    def wait_until(self, ready: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not ready():
            if not self._monitor.is_alive() or time.monotonic() > deadline:
                said = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise AnthillError(f"The {self.name} did not start: {said[:400]} (more in {self._log})", "SERVICE_DOWN")
            time.sleep(0.02)
        self._was_ready = True

    def interrupt(self) -> None:
        with self._starting:
            self._stopping.set()
        self._signal(signal.SIGTERM)

    def stop(self) -> None:
        if not self._stopping.is_set():
            self.interrupt()
        self._monitor.join(_GRACE_SECONDS)
        self._signal(signal.SIGKILL)
        self._monitor.join()

    def _keep_running(self) -> None:
        self._run()
        warned = -math.inf
        while self._was_ready and not self._stopping.wait(_RESTART_SECONDS):
            if time.monotonic() > warned + _WARN_EVERY_SECONDS:
                warned = time.monotonic()
                self._warn_of_restart()
            self._run()

    def _warn_of_restart(self) -> None:
        with suppress(OSError):
            is_full = shutil.disk_usage(self._log).free < 2**20  # and then its log cannot say so
            cause = "The disk is full; work continues when you free some." if is_full else f"See {self._log}."
            os.write(2, f"The {self.name} stopped, and is being started again. {cause}\n".encode(errors="replace"))

    def _run(self) -> None:
        too_long = self._log.exists() and self._log.stat().st_size > _MAX_LOG_BYTES
        with self._starting, self._log.open("wb" if too_long else "ab") as log:
            if self._stopping.is_set():
                return
            self._process = self._start(stdout=log, stderr=log)
        self._process.wait()

    def _signal(self, number: int) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)


class OnDemand(Child):
    """Socket activation: we hold its port, so only its callers wait for it. If `lazy`, the first one starts it."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: dict[str, str],
        folder: Path,
        logs: Path,
        port: int,
        lazy: bool,
    ) -> None:
        self._lazy = lazy
        self._port = socket.create_server(("127.0.0.1", port))
        self._port.setblocking(False)
        self._wake_reader, self._wake_writer = socket.socketpair()
        command = [*command, "--socket", str(self._port.fileno()), *(["--lazy"] if lazy else [])]
        super().__init__(name, command, environment, folder, logs, [self._port.fileno()])

    def interrupt(self) -> None:
        super().interrupt()
        self._wake_writer.close()

    def _keep_running(self) -> None:
        with self._port, self._wake_reader:
            if not self._lazy:
                self._run()
            while not self._stopping.is_set():
                select.select([self._port, self._wake_reader], [], [])
                self._run()
                with suppress(BlockingIOError):  # if it could not start, its callers learn so now
                    while True:
                        self._port.accept()[0].close()
                self._stopping.wait(_RESTART_SECONDS)


def _die_with_parent() -> Callable[[], object]:
    prctl = ctypes.CDLL(None).prctl  # looked up before the fork, after which little is safe
    return lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
