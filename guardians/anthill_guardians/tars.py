"""Validates and streams the files of an uploaded tar archive, in one pass. Nothing is extracted to disk by name."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any, cast

from anthill.base.errors import AnthillError, Refusal
from anthill.contracts.guardians.workspaces import MAX_INTAKE_SECONDS, check_source_size, safe_path
from anthill.selection.detectors import MAX_SCANNED_BYTES
from anthill.selection.rule import Rule
from anthill_guardians.repository import COPY, EXECUTABLE, LINK, REGULAR, File

MAX_HEADER_BYTES = 2**16
_MAX_FIELDS = 100
_PIECE_BYTES = 2**20
_USUAL_HEADER_BYTES = 2048
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


class _LimitedReader:
    """Limits how much tarfile may read, since it loads whatever length a header claims for its extensions."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.allowance = MAX_HEADER_BYTES
        self.last = b""
        self._stream = stream

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.allowance:
            raise _header_too_large()
        self.allowance -= size
        self.last = self._stream.read(size)
        return self.last


def files_in(archive: IO[bytes], rule: Rule | None = None) -> Iterator[File]:
    """The files that `rule` accepts. Each file's content must be read before the next file is asked for."""
    with _friendly_errors():
        yield from _files(archive, rule or Rule())


@contextmanager
def _friendly_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise AnthillError(f"The archive cannot be used: {refusal}.") from None
    except (tarfile.TarError, EOFError, OSError, ValueError, IndexError, zlib.error, lzma.LZMAError) as error:
        raise AnthillError("The upload is neither a git bundle nor a complete tar archive.") from error


def _files(archive: IO[bytes], rule: Rule) -> Iterator[File]:
    sizes: dict[str, int | None] = {}
    """File sizes by path. None for a symbolic link."""
    folders, left_out = set[str](), set[str]()
    total = 0
    for count, (member, content) in enumerate(_members(archive), 1):
        path = _path(member.name)
        source = _path(member.linkname) if member.islnk() else None
        size = (sizes.get(source) or 0) if source else member.size
        check_source_size(total := total + size, count)
        if member.isdir() or ".git" in path.split("/"):
            continue
        if not rule.takes_name(path):
            left_out.add(path)
            continue
        _claim(safe_path(path), sizes, folders)
        if member.issym():
            yield path, LINK, _target(path, member.linkname)
        elif source in left_out:
            rule.leave(path, "secret", "a hard link to a file that was left out")
        elif source and sizes.get(source) is not None:
            yield path, COPY, os.fsencode(source)
        elif member.isreg():
            start = b"".join(islice(content, MAX_SCANNED_BYTES // _PIECE_BYTES))
            if rule.takes_content(path, start):
                yield path, EXECUTABLE if member.mode & 0o100 else REGULAR, (size, chain([start], content))
            else:
                left_out.add(path)
        else:
            raise Refusal(f"{path!r} is a device, a pipe, or a hard link to no file before it")
        sizes[path] = None if member.issym() else size


def _members(archive: IO[bytes]) -> Iterator[tuple[tarfile.TarInfo, Iterator[bytes]]]:
    magic = archive.read(6)
    archive.seek(0)
    unpack = next((unpack for start, unpack in _UNPACKERS.items() if magic.startswith(start)), None)
    stream = _LimitedReader(unpack(archive) if unpack else archive)
    deadline, count = time.monotonic() + MAX_INTAKE_SECONDS, 0
    with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:") as tar:
        while member := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            count += 1
            if member.sparse is not None or member.size < 0:
                raise Refusal(f"{member.name[:200]!r} is a sparse file; make the archive without --sparse")
            if len(member.pax_headers) > _MAX_FIELDS:
                raise _header_too_large()
            check_source_size(tar.offset - count * _USUAL_HEADER_BYTES, count)
            if time.monotonic() > deadline:
                raise AnthillError(f"Reading the archive passed the limit of {MAX_INTAKE_SECONDS} s.", "TOO_LARGE", 413)
            stream.allowance = member.size + MAX_HEADER_BYTES
            yield member, _content(stream, member.size)
            stream.allowance = MAX_HEADER_BYTES
    if stream.last != bytes(tarfile.BLOCKSIZE):  # tarfile takes damage after the first member for the end
        raise EOFError


def _content(stream: _LimitedReader, size: int) -> Iterator[bytes]:
    while size:
        with _friendly_errors():
            if not (data := stream.read(min(size, _PIECE_BYTES))):
                raise EOFError
        size -= len(data)
        yield data


def _path(name: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or ".." in parts:
        raise Refusal(f"{name[:200]!r} is outside the project; use a path relative to its root")
    return "/".join(parts)


def _claim(path: str, files: dict[str, int | None], folders: set[str]) -> None:
    if path in files or path in folders:
        raise Refusal(f"{path!r} is in it twice")
    while (path := path.rpartition("/")[0]) and path not in folders:
        if path in files:
            raise Refusal(f"{path!r} is both a folder and a file or link")
        folders.add(path)
    check_source_size(0, len(folders))


def _target(path: str, target: str) -> bytes:
    """Allows `..` only at the start of a link's target, and only up to the root, so no chain of links can escape."""
    steps = [step for step in target.split("/") if step not in ("", ".")]
    climbs = steps.count("..")
    if not re.fullmatch(r"[^/\0][^\0]{0,1023}", target) or climbs > path.count("/") or ".." in steps[climbs:]:
        raise Refusal(f"the link {path!r} may lead outside the project, to {target[:200]!r}")
    return os.fsencode(target)


def _header_too_large() -> AnthillError:
    cause = f"A header in the archive is over the limit of {MAX_HEADER_BYTES // 1024} KiB or {_MAX_FIELDS} fields."
    return AnthillError(cause, "TOO_LARGE", 413)
