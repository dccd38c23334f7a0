"""Opens an uploaded export or backup. Nothing in it is unpacked to disk, and no name in it is used as a path."""

import asyncio
import io
import re
import stat
import struct
import tempfile
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import IO, TypeVar, cast, get_args
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pydantic import ValidationError

from anthill.base.disks import disk_full, is_out_of_space, require_room
from anthill.base.errors import AnthillError
from anthill.base.files import require_within
from anthill.base.formats import Stored, require_format
from anthill.base.wire import Wire
from anthill.contracts.kernel import archives
from anthill.contracts.kernel.archives import MAX_COLONIES, MAX_FILE_BYTES, MAX_RECORD_BYTES, Kind, Manifest

W = TypeVar("W", bound=Wire)
_PIECE_BYTES = 2**18
_MAX_DIRECTORY_BYTES = 16 * 2**20
_PARTS = "|".join(map(re.escape, get_args(archives.Part)))
_NAMES = re.compile(rf"(anthill|stack)\.json|colonies/([A-Za-z0-9][A-Za-z0-9_-]{{0,63}}/({_PARTS})?)?")
_COMMANDS = {
    "export": "an export. Use `anthill import`, or Import colony in the ant farm",
    "backup": "a backup. Use `anthill restore`, or Restore a backup in the ant farm",
}


class Damaged(AnthillError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The file cannot be used: {cause}.", "BAD_ARCHIVE")


class TooLarge(AnthillError):
    def __init__(self, what: str, limit: str) -> None:
        super().__init__(f"{what} is over the limit of {limit}.", "TOO_LARGE", 413)


class _LimitedFile(io.BufferedRandom):
    """Limits the size of a read, since zipfile reads the member list at once, however long the file claims it is."""

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > _MAX_DIRECTORY_BYTES:
            raise TooLarge("The file's list of members", f"{_MAX_DIRECTORY_BYTES // 2**20} MiB")
        return super().read(size)


class Archive:
    """No member is read past its declared size, so limiting those sizes limits what is read."""

    def __init__(self, file: IO[bytes], kind: Kind) -> None:
        with _zip_errors():
            self._zip = ZipFile(file)
        require_format("The file", str(self.read(archives.MANIFEST, Stored).format))
        self.manifest = self.read(archives.MANIFEST, Manifest)
        if self.manifest.kind != kind:
            raise Damaged(f"it is {_COMMANDS[self.manifest.kind]}")
        _check_members(self._zip.infolist(), kind)
        if len(self.manifest.colonies) + len(self.manifest.left_out) > MAX_COLONIES:
            raise TooLarge("The backup", f"{MAX_COLONIES:,} colonies")

    def size(self, name: str) -> int:
        return self._find(name).file_size

    def read(self, name: str, kind: type[W]) -> W:
        if self.size(name) > MAX_RECORD_BYTES:
            raise TooLarge(name, f"{MAX_RECORD_BYTES // 2**20} MiB")
        return parse(kind, b"".join(self._pieces(name)), name)

    async def pieces(self, name: str) -> AsyncIterator[bytes]:
        pieces = self._pieces(name)
        while piece := await asyncio.to_thread(lambda: next(pieces, b"")):
            yield piece

    async def lines(self, name: str) -> AsyncIterator[list[bytes]]:
        """The member's lines, in batches."""
        begun = bytearray()
        async for piece in self.pieces(name):
            ended, newline, rest = piece.rpartition(b"\n")
            if len(begun) + len(piece.partition(b"\n")[0]) > MAX_RECORD_BYTES:
                raise TooLarge(f"A line of {name}", f"{MAX_RECORD_BYTES // 2**20} MiB")
            if newline:
                yield bytes(begun + ended).split(b"\n")
                begun.clear()
            begun += rest
        if begun:
            yield [bytes(begun)]

    def _find(self, name: str) -> ZipInfo:
        try:
            found = self._zip.getinfo(name)
        except KeyError:
            raise Damaged(f"it has no {name}") from None
        if found.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile expands the others without a bound
            raise Damaged(f"{name} is compressed with something other than deflate")
        return found

    def _pieces(self, name: str) -> Iterator[bytes]:
        with _zip_errors(), self._zip.open(self._find(name)) as member:
            while piece := member.read(_PIECE_BYTES):
                yield piece


@asynccontextmanager
async def opened(upload: AsyncIterable[bytes], kind: Kind, folder: Path) -> AsyncIterator[Archive]:
    """The upload is spooled to an unnamed temporary file, so not even a crash leaves it behind."""
    with _disk_errors(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # noqa: ASYNC240
        file = _LimitedFile(cast(io.RawIOBase, tempfile.TemporaryFile(dir=folder, buffering=0)))  # noqa: SIM115
    with file:
        async for chunk in upload:
            require_within("The file", file.tell() + len(chunk), MAX_FILE_BYTES[kind])
            require_room(folder, len(chunk))
            with _disk_errors(folder):
                await asyncio.to_thread(file.write, chunk)
        yield await asyncio.to_thread(Archive, file, kind)


def parse(kind: type[W], text: bytes | str, where: str) -> W:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "union_tag_invalid":
            raise Damaged(f"{where} is of a type that this Anthill does not know. A newer one may") from None
        field = ".".join(map(str, first["loc"]))[:200]
        raise Damaged(f"{where} is not valid: {field}{': ' * bool(field)}{first['msg'][:200]}") from None


def _check_members(members: list[ZipInfo], kind: Kind) -> None:
    seen = set[str]()
    for member in members:
        name = member.orig_filename
        if not _NAMES.fullmatch(name):
            raise Damaged(f"{name[:200]!r} does not belong in it")
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise Damaged(f"{name} is a link or a device")
        if name in seen:
            raise Damaged(f"{name} is in it twice")
        seen.add(name)
    if sum(member.file_size for member in members) > MAX_FILE_BYTES[kind]:
        raise TooLarge("What the file expands to", f"{MAX_FILE_BYTES[kind] // 2**30} GiB")


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, OverflowError, RuntimeError):
        raise Damaged("it is not a whole export or backup. It may be damaged, or cut short") from None


@contextmanager
def _disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_out_of_space(error):
            raise disk_full(folder) from None
        raise AnthillError(f"The upload cannot be kept in {folder} ({error.strerror}).", "NOT_SAVED", 507) from None
