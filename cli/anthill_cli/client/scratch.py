"""Gives a command a temporary folder, and names the disk when a write finds it full."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from anthill.base.disks import free_bytes, git_is_out_of_space, is_out_of_space, mount_of
from anthill.base.errors import AnthillError

_PLENTY = 2**30
"""A disk with this much free is not the one that was full."""


@contextmanager
def scratch_folder(*others: Path | None) -> Iterator[Path]:
    """`others` are the folders that the block also writes to."""
    with (
        naming_a_full_disk(Path(gettempdir()), *filter(None, others)),
        TemporaryDirectory(prefix="anthill-") as scratch,
    ):
        yield Path(scratch)


@contextmanager
def naming_a_full_disk(*folders: Path) -> Iterator[None]:
    """Neither a failed write nor git says where it was, so it is taken to be the fullest of `folders`."""
    try:
        yield
    except (OSError, AnthillError) as error:
        from_git = isinstance(error, AnthillError) and error.code == "GIT_FAILED" and git_is_out_of_space(str(error))
        if not (from_git or is_out_of_space(error)):
            raise
        folder = min(folders, key=free_bytes).absolute()
        if (free := free_bytes(folder)) > _PLENTY and len(folders) > 1:
            raise
        disk = f"The disk of {folder}, mounted at {mount_of(folder)}, is full: its {free // 2**20:,} MiB are too little"
        fix = "Free some, or set TMPDIR to another folder" if folder == Path(gettempdir()) else "Free some"
        raise AnthillError(f"{disk}. {fix}.", "DISK_FULL") from None
