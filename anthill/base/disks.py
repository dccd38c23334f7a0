"""Detects a full disk, so that it is never mistaken for a failing test, a broken set-up or a service that is down."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anthill.base.errors import TransientError

RESERVE_MIB = 32
"""Left free in ANTHILL_HOME, so that Redis can go on writing."""
NO_SPACE = "No space left on device"
_GIT_MESSAGES = (NO_SPACE, "Disk quota exceeded", "Out of diskspace")


def is_out_of_space(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def git_is_out_of_space(said: str) -> bool:
    return any(words in said for words in _GIT_MESSAGES)


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(next(place for place in (folder, *folder.parents) if place.exists())).free


def mount_of(folder: Path) -> Path:
    folder = folder.resolve()
    return next(place for place in (folder, *folder.parents) if place.is_mount())


def require_room(folder: Path, needed: int = 0) -> None:
    """`folder` lies in ANTHILL_HOME, and `needed` bytes are about to be written there."""
    if free_bytes(folder) - needed < RESERVE_MIB * 2**20:
        raise disk_full(folder)


def disk_full(folder: Path) -> TransientError:
    disk = f"The disk of ANTHILL_HOME, mounted at {mount_of(folder)}, is full"
    return TransientError(f"{disk}: this would leave less than {RESERVE_MIB} MiB free. Free some.", "DISK_FULL", 507)


@contextmanager
def with_room(folder: Path) -> Iterator[None]:
    """Raise DISK_FULL if the disk is full before or after the block, whether or not the block raised."""
    require_room(folder)
    try:
        yield
    except Exception:
        require_room(folder)
        raise
    require_room(folder)
