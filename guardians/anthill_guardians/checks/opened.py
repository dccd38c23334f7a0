"""Sees which of a tree's files a command opens. A check that opens none of the project's code never got to it."""

import asyncio
import posixpath
from collections.abc import Awaitable, Collection
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

from anthill.contracts.guardians.checks import CheckResult

MAX_OPENED = 2000


async def with_opened(check: Awaitable[CheckResult], folder: Path, paths: Collection[str]) -> CheckResult:
    """Awaits `check`. If it reports no test, its result names what it opened, as far as that can be known."""
    watcher, watched = await asyncio.to_thread(_watch, folder, paths)
    try:
        result = await check
        events = watcher.read(timeout=0) if watcher and not result.has_tests else None
    finally:
        if watcher:  # closing waits for the kernel, for some 10 ms
            asyncio.get_running_loop().run_in_executor(None, watcher.close)
    # A folder was removed, or there were too many events to keep.
    if events is None or any(event.mask & (flags.IGNORED | flags.Q_OVERFLOW) for event in events):
        return result
    opened = sorted({posixpath.join(watched[event.wd], event.name) for event in events}.intersection(paths))
    return result.model_copy(update={"opened": opened if len(opened) <= MAX_OPENED else None})


def _watch(folder: Path, paths: Collection[str]) -> tuple[INotify | None, dict[int, str]]:
    with suppress(OSError):  # the user has too many watchers or watches
        watcher = INotify()
        try:
            names = (name for name in set(map(posixpath.dirname, paths)) if (folder / name).is_dir())
            return watcher, {watcher.add_watch(folder / name, flags.OPEN): name for name in names}
        except OSError:
            watcher.close()
    return None, {}
