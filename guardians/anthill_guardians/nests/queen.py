"""Queen: reads and changes the files in a nest."""

import asyncio
import heapq
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from anthill.base.disks import is_out_of_space
from anthill.base.errors import AnthillError, Refusal
from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES, FolderEntry, FolderListing
from anthill_guardians.callers import Owner
from anthill_guardians.nests.handles import open_entry, open_folder, sizes
from anthill_guardians.nests.paths import Nest, Nests, Place
from anthill_guardians.sandbox.sandbox import remove

T = TypeVar("T")
MAX_ENTRIES = 100_000
MAX_LISTED = 1000


class Queen:
    def __init__(self, nests: Nests, nest_bytes: int) -> None:
        self.nests = nests
        self._nest_bytes = nest_bytes
        self._staging = nests.folder / "aside"  # on the nests' file system, and out of every command's reach
        self._locks: WeakValueDictionary[Owner, asyncio.Lock] = WeakValueDictionary()

    async def sweep(self) -> None:
        """Clear away what a crash left half written or half deleted."""
        if self._staging.exists():
            await remove(self._staging)

    async def read(self, owner: Owner, path: str) -> str:
        return await self._run_in_thread(owner, path, self._read)

    async def list(self, owner: Owner, path: str) -> FolderListing:
        roots = [PurePosixPath(root.shown) for root in self.nests.of(owner).roots]
        if names := {root.relative_to(path).parts[0] for root in roots if PurePosixPath(path) in root.parents}:
            return FolderListing(entries=[FolderEntry(name=name, type="dir", size=None) for name in sorted(names)])
        return await self._run_in_thread(owner, path, self._list)

    async def write(self, owner: Owner, path: str, text: str) -> None:
        await self._run_locked(owner, path, self._write, _encoded(text))

    async def append(self, owner: Owner, path: str, text: str) -> None:
        await self._run_locked(owner, path, self._append, _encoded(text))

    async def make_folder(self, owner: Owner, path: str) -> None:
        await self._run_locked(owner, path, self._make_folder)

    async def delete(self, owner: Owner, path: str) -> None:
        await remove(await self._run_locked(owner, path, self._move_to_staging))

    async def enter(self, owner: Owner, path: str | None) -> Place:
        """Resolves a command's working folder and creates both roots. None of the three paths goes through a link.

        A full nest is refused here, since a short command ends before the watchdog's first measurement.
        """
        return await self._run_in_thread(owner, path or self.nests.of(owner).workspace.shown, self._enter)

    async def _run_locked(self, owner: Owner, path: str, work: Callable[..., T], *more: Any) -> T:
        async with self._locks.setdefault(owner, asyncio.Lock()):
            return await self._run_in_thread(owner, path, work, *more)

    async def _run_in_thread(self, owner: Owner, path: str, work: Callable[..., T], *more: Any) -> T:
        nest = self.nests.of(owner)
        place = nest.find(path)
        try:
            return await asyncio.to_thread(work, nest, place, *more)
        except FileNotFoundError:
            raise AnthillError(f"There is no {place.shown}.", "FILE_NOT_FOUND", 404) from None
        except OSError as error:
            if is_out_of_space(error):
                raise AnthillError("The disk that holds the nests is full. Free some.", "DISK_FULL", 507) from None
            raise Refusal(f"{place.shown} cannot be used: {error.strerror}") from None

    def _read(self, nest: Nest, place: Place) -> str:
        with (
            open_folder(nest.folder, _parent_parts(place)) as folder,
            open_entry(folder, place.parts[-1], os.O_RDONLY) as fd,
        ):
            content = os.read(fd, MAX_TEXT_BYTES + 1)
        _check_size(len(content))
        return content.decode(errors="replace")

    def _list(self, nest: Nest, place: Place) -> FolderListing:
        entries = []
        with open_folder(nest.folder, place.parts, create=not place.inside) as folder, os.scandir(folder) as found:
            names = heapq.nsmallest(MAX_LISTED + 1, (entry.name for entry in found))
            for name in names[:MAX_LISTED]:
                with suppress(FileNotFoundError):
                    entries.append(_entry(name, os.lstat(name, dir_fd=folder)))
        return FolderListing(entries=entries, truncated=len(names) > MAX_LISTED)

    def _write(self, nest: Nest, place: Place, content: bytes) -> None:
        """A reader sees the old file or the new one, never a part."""
        name, mode, old_size = place.parts[-1], 0o644, 0
        with (
            suppress(FileNotFoundError),
            open_folder(nest.folder, _parent_parts(place)) as folder,
            open_entry(folder, name, os.O_RDONLY) as old,
        ):
            mode, old_size = os.fstat(old).st_mode & 0o777, os.fstat(old).st_size
        if len(content) >= old_size:
            self._check_quota(nest, len(content) - old_size)
        self._staging.mkdir(exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=self._staging) as private,
            open_folder(nest.folder, _parent_parts(place), create=True) as folder,
        ):
            new = Path(private, "new")
            new.write_bytes(content)
            new.chmod(mode)
            os.rename(new, name, dst_dir_fd=folder)

    def _append(self, nest: Nest, place: Place, content: bytes) -> None:
        try:
            with (
                open_folder(nest.folder, _parent_parts(place)) as folder,
                open_entry(folder, place.parts[-1], os.O_WRONLY | os.O_APPEND) as fd,
                os.fdopen(fd, "ab", closefd=False) as file,
            ):
                _check_size(os.fstat(fd).st_size + len(content))
                self._check_quota(nest, len(content))
                file.write(content)
        except FileNotFoundError:
            self._write(nest, place, content)

    def _make_folder(self, nest: Nest, place: Place) -> None:
        self._check_quota(nest, 0)
        with open_folder(nest.folder, place.parts, create=True):
            pass

    def _move_to_staging(self, nest: Nest, place: Place) -> Path:
        """Moves an entry out of the nest, so that no command can change it while it is being removed."""
        if not place.inside:
            raise Refusal(f"{place.shown} itself cannot be deleted; delete what is in it")
        with open_folder(nest.folder, place.parts[:-1]) as folder:
            # Moving a folder needs write permission on it, which `open_entry` restores.
            with suppress(Refusal), open_entry(folder, place.parts[-1], os.O_RDONLY | os.O_DIRECTORY):
                pass
            self._staging.mkdir(exist_ok=True)
            private = Path(tempfile.mkdtemp(dir=self._staging))
            os.rename(place.parts[-1], private / "old", src_dir_fd=folder)
        return private

    def _enter(self, nest: Nest, place: Place) -> Place:
        for wanted in (*nest.roots, place):
            with open_folder(nest.folder, wanted.parts, create=not wanted.inside):
                pass
        self._check_quota(nest, 0)
        return place

    def _check_quota(self, nest: Nest, needed: int) -> None:
        if nest.is_operators:
            return
        entries = 0
        for root in nest.roots:
            with open_folder(nest.folder, root.parts, create=True) as folder:
                for size in sizes(folder):
                    needed, entries = needed + size, entries + 1
                    if needed > self._nest_bytes or entries >= MAX_ENTRIES:
                        limit = f"{self._nest_bytes // 2**20} MiB (ANTHILL_SANDBOX_DISK_MB) or {MAX_ENTRIES:,} files"
                        raise AnthillError(
                            f"A nest holds at most {limit}. Delete something with /queen/delete.", "NEST_FULL", 413
                        )


def _parent_parts(file: Place) -> tuple[str, ...]:
    if not file.inside:
        raise Refusal(f"{file.shown} is a folder; name a file in it")
    return file.parts[:-1]


def _entry(name: str, info: os.stat_result) -> FolderEntry:
    return FolderEntry(
        name=os.fsencode(name).decode(errors="replace"),
        type="dir" if stat.S_ISDIR(info.st_mode) else "file",
        size=info.st_size if stat.S_ISREG(info.st_mode) else None,
    )


def _encoded(text: str) -> bytes:
    try:
        content = text.encode()
    except UnicodeEncodeError:
        raise AnthillError("content: it has half of a surrogate pair, which UTF-8 cannot hold") from None
    _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        cause = f"Queen handles files of at most {MAX_TEXT_BYTES:,} bytes."
        raise AnthillError(f"{cause} Split the file, or use a command.", "TOO_LARGE", 413)
