"""Prompts, replies and check results, which are too large for events: a gzip file for each, named by its hash."""

import asyncio
import gzip
import hashlib
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from anthill.base.disks import RESERVE_MIB, disk_full, free_bytes, is_out_of_space
from anthill.base.errors import AnthillError
from anthill.base.files import sync_folder

T = TypeVar("T")
BODY_NAME = re.compile(r"[0-9a-f]{32}")
_OWNER = re.compile(r"\.?[A-Za-z0-9_-]{1,128}")
"""A colony's id or, with a dot, an import under way."""
_THREADS = 8
_LEAST_FREE_BYTES = RESERVE_MIB * 2**19
"""Half of the reserve. A colony that waits for the disk can then still end its turns, and Redis has the other half."""
_WHERE = "ANTHILL_HOME/bodies (in Compose, the volume `bodies`)"
_RESTORE = "Copy it back, or remove the colony and restore it from a backup."


class Bodies:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._threads = ThreadPoolExecutor(_THREADS, "bodies")  # its own, so that a step never waits behind parsing
        self._changes: dict[Future[Any], str] = {}

    async def put(self, colony_id: str, texts: Sequence[bytes]) -> list[str]:
        """Returns their names, once they would survive a power cut."""
        size = len(texts) // _THREADS + 1  # the disk commits concurrent syncs together
        shares = [texts[at : at + size] for at in range(0, len(texts), size)]
        written = await asyncio.gather(*(self._change(colony_id, _write, share) for share in shares))
        return [name for names in written for name in names]

    async def get(self, colony_id: str, name: str) -> bytes:
        if not BODY_NAME.fullmatch(name):
            raise AnthillError(f"Colony {colony_id} has no body {name[:64]!r}.", "BODY_NOT_FOUND", 404)
        return await asyncio.wrap_future(self._threads.submit(_read, self._folder_of(colony_id), name))

    async def names(self, colony_id: str) -> set[str]:
        return await asyncio.wrap_future(self._threads.submit(_names, self._folder_of(colony_id)))

    async def texts(self, colony_id: str) -> AsyncIterator[bytes]:
        for name in sorted(await self.names(colony_id)):
            yield await self.get(colony_id, name)

    async def discard(self, colony_id: str, names: set[str]) -> None:
        await self._change(colony_id, _discard, names & await self.names(colony_id))

    async def adopt(self, colony_id: str, stage: str) -> None:
        """Give the colony the bodies of an import. Safe to repeat."""
        await self._change(colony_id, _adopt, self._folder_of(stage))

    async def erase(self, colony_id: str) -> None:
        await self._change(
            colony_id, _erase, [one for one, owner in self._changes.copy().items() if owner == colony_id]
        )

    async def _change(self, colony_id: str, change: Callable[[Path, Any], T], argument: object) -> T:
        future = self._threads.submit(change, self._folder_of(colony_id), argument)
        self._changes[future] = colony_id
        future.add_done_callback(self._changes.pop)
        try:
            return await asyncio.wrap_future(future)
        except OSError as error:
            if is_out_of_space(error):
                raise disk_full(self.folder) from None
            cause = f"The kernel cannot write to {_WHERE}: {error.strerror}."
            raise AnthillError(f"{cause} Make it a folder that the stack's user owns.", "NOT_SAVED", 507) from None

    def _folder_of(self, colony_id: str) -> Path:
        if not _OWNER.fullmatch(colony_id):
            raise AnthillError(f"{colony_id[:64]!r} is not a colony's id.")
        return self.folder / colony_id


def body_name(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:32]


def not_found(colony_id: str, name: str) -> AnthillError:
    cause = f"Colony {colony_id} has no body {name!r}. If its log names that one, it was lost from {_WHERE}."
    return AnthillError(f"{cause} {_RESTORE}", "BODY_NOT_FOUND", 404)


def _file(folder: Path, name: str) -> Path:
    return folder / f"{name}.gz"


def _write(folder: Path, texts: Sequence[bytes]) -> list[str]:
    for place in (folder.parent, folder):
        if not place.is_dir():
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
            sync_folder(place.parent)
    names = list(map(body_name, texts))
    for name, text in zip(names, texts, strict=True):
        if not _file(folder, name).exists():
            _write_file(_file(folder, name), gzip.compress(text, compresslevel=1, mtime=0))
    sync_folder(folder)  # also for a file that was there: its writer may not have got this far
    return names


def _write_file(path: Path, content: bytes) -> None:
    if free_bytes(path.parent) - len(content) < _LEAST_FREE_BYTES:
        raise disk_full(path.parent)
    descriptor, part = tempfile.mkstemp(".part", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(part).rename(path)
    except OSError:
        Path(part).unlink(missing_ok=True)
        raise


def _read(folder: Path, name: str) -> bytes:
    try:
        if body_name(text := gzip.decompress(_file(folder, name).read_bytes())) == name:
            return text
        why = "it is damaged"
    except FileNotFoundError:
        raise not_found(folder.name, name) from None
    except (OSError, EOFError, zlib.error) as error:
        why = getattr(error, "strerror", None) or "it is damaged"
    cause = f"The body {name} of colony {folder.name} cannot be read from {_WHERE}: {why}."
    raise AnthillError(f"{cause} {_RESTORE}", "BODY_UNREADABLE", 500)


def _names(folder: Path) -> set[str]:
    return {file.stem for file in folder.glob("*.gz") if BODY_NAME.fullmatch(file.stem)}


def _discard(folder: Path, names: set[str]) -> None:
    for name in names:
        _file(folder, name).unlink()
    if names:
        sync_folder(folder)


def _adopt(folder: Path, staged: Path) -> None:
    if not staged.exists():
        return
    with suppress(OSError):
        staged.rename(folder)
    for file in list(staged.glob("*.gz")):  # the colony has kept a body of its own meanwhile
        file.rename(folder / file.name)
    sync_folder(folder)
    sync_folder(folder.parent)


def _erase(folder: Path, earlier: list[Future[Any]]) -> None:
    wait(earlier)  # a write goes on in its thread after its caller is cancelled
    if folder.exists():
        shutil.rmtree(folder)
        sync_folder(folder.parent)
