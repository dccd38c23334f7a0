"""Measures what a git pack would expand to, before git reads it. A delta of a few bytes can ask for gigabytes."""

import io
import struct
import zlib
from typing import IO

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import MAX_PACK_BYTES, MAX_PACK_OBJECTS, MAX_SOURCE_BYTES

_OFFSET_DELTA, _NAMED_DELTA = 6, 7
_MAX_VARINT_BYTES = 10


def measure(pack: IO[bytes]) -> None:
    """Reads from the current position. Each size is checked against the limits before that much data is read."""
    try:
        magic, _, count = struct.unpack(">4sII", pack.read(12))
        if magic != b"PACK":
            raise ValueError
        total = 0
        for _ in range(count):
            first, *rest = _read_varint(pack)
            kind, size = first >> 4, first & 15 | _value(rest) << 4
            _check(size, total := total + size, count)
            if kind == _OFFSET_DELTA:
                _read_varint(pack)
            elif kind == _NAMED_DELTA:
                pack.read(20)
            start = io.BytesIO(_inflate(pack, size))
            if kind in (_OFFSET_DELTA, _NAMED_DELTA):
                _read_varint(start)  # the size of its base, and then that of its result
                size = _value(_read_varint(start))
                _check(size, total := total + size, count)
    except (ValueError, struct.error, zlib.error):
        raise AnthillError("The git bundle or pack is damaged, or cut short. Make it again.") from None


def _check(size: int, total: int, count: int) -> None:
    if size > MAX_SOURCE_BYTES or total > MAX_PACK_BYTES or count > MAX_PACK_OBJECTS:
        limits = f"{MAX_SOURCE_BYTES // 2**20} MiB for one, {MAX_PACK_BYTES // 2**30} GiB in all"
        cause = f"The git objects expand past the limit of {limits}, or {MAX_PACK_OBJECTS:,} objects."
        raise AnthillError(f"{cause} Send one commit without its history, as `anthill run` does.", "TOO_LARGE", 413)


def _read_varint(stream: IO[bytes]) -> list[int]:
    """Reads a variable-length integer as its 7-bit digits. A byte's high bit says that another follows."""
    digits = list[int]()
    while len(digits) < _MAX_VARINT_BYTES and (byte := stream.read(1)):
        digits.append(byte[0] & 127)
        if byte[0] < 128:
            return digits
    raise ValueError


def _value(digits: list[int]) -> int:
    return sum(digit << 7 * place for place, digit in enumerate(digits))


def _inflate(pack: IO[bytes], size: int) -> bytes:
    """Decompresses one object's data, and returns only its first bytes."""
    stream, start, left = zlib.decompressobj(), b"", size
    while not stream.eof:
        packed = stream.unconsumed_tail or pack.read(min(size + 64, 2**16))
        data = stream.decompress(packed, 2**20)
        if (left := left - len(data)) < 0 or not (packed or data):
            raise ValueError
        start += data[: 2 * _MAX_VARINT_BYTES - len(start)]
    pack.seek(-len(stream.unused_data), io.SEEK_CUR)
    return start
