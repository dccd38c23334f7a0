"""Where the runners of a pool listen: each at the pool's path and a number, with its key in a file beside it.

A job can connect to any socket that it can name, but Landlock keeps it from reading a key.
"""

import fcntl
import itertools
import os
import secrets
from contextlib import suppress
from pathlib import Path


def claim(pool: Path) -> tuple[Path, str]:
    """The first socket that no living runner has, which is ours until we exit, and its new key."""
    pool.parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        place = pool.with_name(f"{pool.name}.{number}")
        descriptor = os.open(_key_file(place), os.O_RDWR | os.O_CREAT, 0o600)
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        os.close(descriptor)
    key = secrets.token_hex(16)
    os.write(descriptor, key.encode())
    return place, key


def places(pool: Path) -> list[Path]:
    """Some may be of runners that have gone."""
    return sorted(file.with_suffix("") for file in pool.parent.glob(f"{pool.name}.*.key"))


def key_of(place: Path) -> str:
    return _key_file(place).read_text()


def _key_file(place: Path) -> Path:
    return place.with_name(f"{place.name}.key")
