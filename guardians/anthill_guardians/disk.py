"""A full disk is named as such. It must never pass for a failing test, a conflict or a broken set-up."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anthill.errors import Setback

NO_SPACE = "No space left on device"
RESERVE_MIB = 32


def require_room(folder: Path) -> None:
    there = next(place for place in (folder, *folder.parents) if place.exists())
    if shutil.disk_usage(there).free < RESERVE_MIB * 2**20:
        raise disk_full()


def disk_full() -> Setback:
    return Setback(f"The disk of ANTHILL_HOME has less than {RESERVE_MIB} MiB free. Free some.", "DISK_FULL", 507)


@contextmanager
def with_room(folder: Path) -> Iterator[None]:
    """However the block ends, that does not count if the disk is full by then."""
    require_room(folder)
    try:
        yield
    except Exception:
        require_room(folder)
        raise
    require_room(folder)
