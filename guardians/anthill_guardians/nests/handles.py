"""Opens files in a nest one path component at a time, by descriptor, so that a symlink race cannot escape the nest.

A command may swap any name for a link or a pipe at any moment. So each name is pinned with O_PATH and O_NOFOLLOW,
which follows nothing and waits for nothing, and only what was pinned is then looked at and opened.
"""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from anthill.base.errors import Refusal

_MEASURED_DEPTH = 64


@contextmanager
def open_folder(base: Path, parts: Sequence[str], *, create: bool = False) -> Iterator[int]:
    base.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        folder = os.open(base, os.O_RDONLY | os.O_DIRECTORY)
        held.callback(os.close, folder)
        for name in parts:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=folder)
            folder = held.enter_context(open_entry(folder, name, os.O_RDONLY | os.O_DIRECTORY))
        yield folder


@contextmanager
def open_entry(folder: int, name: str, flags: int) -> Iterator[int]:
    """Opens a regular file, or with O_DIRECTORY a folder. Restores owner permissions that a command removed."""
    with ExitStack() as held:
        pinned = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
        held.callback(os.close, pinned)
        mode, wants_folder = os.fstat(pinned).st_mode, bool(flags & os.O_DIRECTORY)
        if stat.S_ISLNK(mode):
            raise Refusal(f"{name!r} is a link, and links are not followed; name its target")
        if not (stat.S_ISDIR if wants_folder else stat.S_ISREG)(mode):
            raise Refusal(f"{name!r} is not a {'folder' if wants_folder else 'regular file'}")
        proc_path = Path(f"/proc/self/fd/{pinned}")
        needed = stat.S_IRWXU if wants_folder else stat.S_IWUSR if flags & os.O_WRONLY else stat.S_IRUSR
        if mode & needed != needed:
            proc_path.chmod(stat.S_IMODE(mode) | needed)
        opened = os.open(proc_path, flags)
        held.callback(os.close, opened)
        yield opened


def sizes(folder: int, depth: int = _MEASURED_DEPTH) -> Iterator[int]:
    """The bytes of each entry under a folder."""
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError, Refusal):  # it is changing under us
                facts = entry.stat(follow_symlinks=False)
                yield facts.st_blocks * 512
                if depth and stat.S_ISDIR(facts.st_mode):
                    with open_entry(folder, entry.name, os.O_RDONLY | os.O_DIRECTORY) as inner:
                        yield from sizes(inner, depth - 1)
