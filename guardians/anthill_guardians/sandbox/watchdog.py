"""Measures a job's processes, memory, CPU time and disk use against its limits."""

import os
import time
from contextlib import suppress

import psutil

from anthill.contracts.guardians.checks import Limit
from anthill_guardians.sandbox.isolation import Job, Limits

_MAX_FILES = 300_000
_REST, _LONGEST_REST_SECONDS = 9, 1.0
"""After measuring the disk, it rests nine times as long as that took, to leave the processor to the job."""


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
    def __init__(self, leader: int, job: Job, limits: Limits) -> None:
        self._leader = leader
        self._job = job
        self._limits = limits
        self._cpu_seconds = -1.0
        self._rest_until = 0.0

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
        if (started := time.monotonic()) < self._rest_until:
            return None
        idle, self._cpu_seconds = cpu_seconds == self._cpu_seconds, cpu_seconds
        if idle:  # an idle job has written nothing, and its folders may be slow to measure
            return None
        folders = [str(self._job.root), *(self._job.writable if self._job.measured else [])]
        is_too_big = are_too_big(folders, self._limits.disk_bytes)
        self._rest_until = time.monotonic() + min(_REST * (time.monotonic() - started), _LONGEST_REST_SECONDS)
        return "disk" if is_too_big else None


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
