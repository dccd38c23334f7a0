"""Measures a job's processes, memory, CPU time and disk use against its limits."""

import os
import shutil
import time
from contextlib import suppress

import psutil

from anthill.contracts.guardians.checks import Limit
from anthill_guardians.sandbox.isolation import Isolation, Job, Limits

_MAX_FILES = 300_000
_WALK_SECONDS = 2


def process_tree(leader: int) -> list[psutil.Process]:
    """The leader, its descendants and its process group. Parents come before their children."""
    processes: list[psutil.Process] = []
    with suppress(psutil.Error):
        processes = [psutil.Process(leader), *psutil.Process(leader).children(recursive=True)]
    for pid in psutil.pids():  # without a namespace, orphans are no longer its children
        with suppress(psutil.Error, OSError):
            if os.getpgid(pid) == leader:
                processes.append(psutil.Process(pid))
    return list(dict.fromkeys(processes))


class Watchdog:
    def __init__(self, leader: int, job: Job, limits: Limits, isolation: Isolation) -> None:
        self._leader = leader
        self._job = job
        self._limits = limits
        self._cpu_seconds = -1.0
        self._folders = [str(job.root), *(job.writable if job.measured else [])]
        self._folders += [isolation.container_tmp] if isolation.container_tmp else []
        self._walked_at, self._free_bytes = time.monotonic(), _free_bytes(self._folders)

    def limit_passed(self) -> Limit | None:
        processes = process_tree(self._leader)
        if len(processes) > self._limits.processes:
            return "processes"
        memory, cpu_seconds = 0, 0.0
        for process in processes:
            with suppress(psutil.Error):
                memory += process.memory_info().rss
                cpu_seconds += sum(process.cpu_times()[:4])  # with the children that it has waited for
        if memory > self._limits.memory_bytes:
            return "memory"
        if self._job.cpu_seconds and cpu_seconds > self._job.cpu_seconds:
            return "time"
        # Walking a large tree is slow. An idle job has written nothing, and a fast writer shows in the free space.
        now, free = time.monotonic(), _free_bytes(self._folders)
        is_due = now - self._walked_at > _WALK_SECONDS or self._free_bytes - free > self._limits.disk_bytes // 16
        if cpu_seconds == self._cpu_seconds or not is_due:
            return None
        self._cpu_seconds, self._walked_at, self._free_bytes = cpu_seconds, now, free
        return "disk" if are_too_big([*self._folders], self._limits.disk_bytes) else None


def _free_bytes(folders: list[str]) -> int:
    with suppress(OSError):
        return sum(shutil.disk_usage(folder).free for folder in folders)
    return 0


def are_too_big(folders: list[str], bytes_left: int) -> bool:
    files = 0
    while folders and bytes_left > 0 and files <= _MAX_FILES:
        with suppress(OSError), os.scandir(folders.pop()) as entries:  # it is changing under us
            for entry in entries:
                files += 1
                bytes_left -= entry.stat(follow_symlinks=False).st_blocks * 512
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return bytes_left <= 0 or files > _MAX_FILES
