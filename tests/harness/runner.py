"""A pool of runners as Compose confines them, with bubblewrap in the place of each container."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from anthill_guardians.runner.places import places
from anthill_guardians.sandbox.sockets import address_of
from tests.harness.stack import wait_for

_CONTAINER = ["bwrap", "--die-with-parent", "--bind", "/", "/", "--dev", "/dev", "--cap-drop", "ALL"]
_CONTAINER += ["--unshare-pid", "--as-pid-1", "--proc", "/proc", "--unshare-ipc"]


class Runner:
    def __init__(self, pool, *flags, size=1, network=False, as_user=False, **variables):
        self.socket = pool
        container = [*_CONTAINER, *([] if network else ["--unshare-net"])]
        container += ["--unshare-user", "--uid", "65534"] * as_user  # as in Compose, even if the tests run as root
        self.environment = {"PATH": os.environ["PATH"], **variables}
        if subprocess.run([*container, "true"], capture_output=True).returncode:
            pytest.skip("this host does not let bubblewrap start")
        self.commands = []
        for number in range(size):  # /tmp itself holds the tests' files
            (tmp := pool.with_name(f"tmp{number}")).mkdir(parents=True, exist_ok=True)
            program = [sys.executable, "-P", "-m", "anthill_guardians.runner", str(pool), "--tmp", str(tmp), *flags]
            self.commands.append([*container, *program])

    def start(self):
        self.processes = [subprocess.Popen(command, env=self.environment, cwd="/") for command in self.commands]
        wait_for(lambda: self._has_lost_one() or self.listening() == len(self.commands))
        assert not self._has_lost_one()
        return self

    def listening(self):
        count = 0
        for place in places(self.socket):
            with suppress(OSError), socket.socket(socket.AF_UNIX) as runner, address_of(place) as address:
                runner.connect(address)
                count += 1
        return count

    def running(self, name):
        """The processes of that name in any of the containers."""
        found = []
        for container in self.processes:
            for process in psutil.Process(container.pid).children(recursive=True):
                with suppress(psutil.Error):
                    found += [process] * (process.name() == name)
        return found

    def kill(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        wait_for(lambda: not self.listening())

    def _has_lost_one(self):
        return any(process.poll() is not None for process in self.processes)

    __enter__, __exit__ = start, kill
