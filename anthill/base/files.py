"""Reads a file up to a limit, and writes one that only its owner can read."""

import os
from pathlib import Path

from anthill.base.errors import AnthillError


def require_within(name: object, size: int, limit: int) -> None:
    if size > limit:
        unit, scale = next(pair for pair in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)) if limit >= pair[1])
        raise AnthillError(f"{name} is over the limit of {limit / scale:g} {unit}.", "TOO_LARGE", 413)


def read_within(path: Path, limit: int) -> bytes:
    """A file that is too large is refused unread. A pipe or a device has no size, so it is read up to the limit."""
    require_within(path, path.stat().st_size, limit)
    with path.open("rb") as file:
        content = file.read(limit + 1)
    require_within(path, len(content), limit)
    return content


def write_private(path: Path, text: str) -> None:
    """Write atomically and durably, with mode 600."""
    part = path.with_name(f"{path.name}.{os.getpid()}.part")
    with open(part, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    part.rename(path)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Make the names in a folder survive a power cut."""
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
