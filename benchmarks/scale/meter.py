"""Measures the CPU time and memory of a stack's services. Checks run in the sandbox, and are not counted."""

import re
import time
from collections import Counter
from dataclasses import dataclass

import psutil

from tests.harness.stack import Stack


@dataclass(frozen=True)
class Usage:
    """By service. `git` stands for all that the guardians started and waited for."""

    wall: float
    cpu: Counter[str]
    megabytes: Counter[str]

    def since(self, earlier: "Usage") -> "Usage":
        return Usage(self.wall - earlier.wall, self.cpu - earlier.cpu, self.megabytes)


def read(stack: Stack) -> Usage:
    supervisor, cpu, megabytes = psutil.Process(stack.supervisor.pid), Counter[str](), Counter[str]()
    for process in (supervisor, *supervisor.children()):
        name = "supervisor" if process is supervisor else _name(process)
        times = process.cpu_times()
        cpu[name] += times.user + times.system
        cpu["git" if name == "guardians" else name] += times.children_user + times.children_system
        megabytes[name] += process.memory_info().rss / 2**20
    return Usage(time.monotonic(), cpu, megabytes)


def shares(figures: Counter[str], scale: float = 1) -> str:
    return ", ".join(f"{name} {value * scale:.1f}" for name, value in figures.most_common() if value * scale >= 0.05)


def _name(process: psutil.Process) -> str:
    found = re.search(r"-m anthill_(\w+)", " ".join(process.cmdline()))
    return found[1] if found else "redis"
