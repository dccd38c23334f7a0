"""Converts between file bytes and the LF text that ants see, keeping the encoding, byte-order mark and line ends."""

import re
import subprocess
import tempfile
import tokenize
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, StringIO
from pathlib import Path

from anthill.base.errors import Refusal
from anthill.base.git import isolated_environment
from anthill_guardians.repository import GitError

_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_HUNK = re.compile(rb"^@@ -(\d+),?(\d*) \+\d+,?(\d*) @@", re.MULTILINE)


def as_text(content: bytes) -> str | None:
    """None for a binary file. UTF-16 counts as binary."""
    encoding = _known_encoding(content)
    if b"\0" in content or content.startswith((BOM_UTF16_BE, BOM_UTF16_LE)):
        return None
    if encoding is None and _CONTROL_BYTE.search(content):
        return None
    return _with_lf(content.decode(encoding or "latin-1"))


def as_bytes(text: str, like: bytes, path: str) -> bytes:
    """Encodes `text` with the encoding and line ends of `like`. Raises `Refusal` if that is impossible."""
    encoding = _known_encoding(like)
    old = like.decode(encoding or "latin-1")
    # Latin-1 gives each byte back as it was, but says nothing of how the real encoding writes a new character.
    if encoding is None and (new := sorted(char for char in set(text) - set(old) if not char.isascii())):
        raise Refusal(f"{path} is not UTF-8 and names no encoding, so {new[0]!r} cannot be added; use ASCII")
    try:
        content = "".join(_with_ends(_lines(text), _lines(old))).encode(encoding or "latin-1")
    except UnicodeEncodeError as error:
        raise Refusal(f"{path} is in {encoding}, which cannot hold {error.object[error.start]!r}") from None
    if as_text(content) not in (None, _with_lf(text), _with_lf(text).removeprefix("\ufeff")):
        raise Refusal(f"{path} would read differently once saved; keep its encoding and its line ends as they are")
    return content


def _known_encoding(content: bytes) -> str | None:
    """What a byte-order mark or a `coding:` line says, or else UTF-8, provided that the bytes agree."""
    with suppress(SyntaxError, LookupError, UnicodeError):
        encoding, _ = tokenize.detect_encoding(BytesIO(content).readline)
        if content.decode(encoding).encode(encoding) == content:
            return encoding
    with suppress(UnicodeError):  # prose may only look like a `coding:` line
        content.decode()
        return "utf-8"
    return None


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _lines(text: str) -> list[str]:
    return StringIO(text, newline="").readlines()


def _with_ends(new: list[str], old: list[str]) -> Iterator[str]:
    """Gives each new line the ending of the old line that it matches, replaces or follows."""
    ends = [end for line in old if (end := line[len(line.rstrip("\r\n")) :])] or ["\n"]
    origins = _origins(new, old) if len(set(ends)) > 1 else [0] * len(new)
    for line, origin in zip(new, origins, strict=True):
        body = line.rstrip("\r\n")
        yield body + ends[min(origin, len(ends) - 1)] if line == f"{body}\n" else line


def _origins(new: list[str], old: list[str]) -> list[int]:
    before, after = ([line.rstrip("\r\n") for line in lines] for lines in (old, new))
    while before and after and before[-1] == after[-1]:  # or diff could match a changed line to a duplicate
        del before[-1], after[-1]
    origins: list[int] = []
    start = 0
    for row, removed, added in _changes(before, after):
        origins += range(start, row)
        origins += [max(min(row + step, row + removed - 1), 0) for step in range(added)]
        start = row + removed
    return [*origins, *range(start, len(old))]


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """The old row of each change, and how many lines it removes and adds. difflib can take minutes over this."""
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in (("old", old), ("new", new)):
            Path(folder, name).write_bytes("".join(f"{line}\n" for line in lines).encode())
        command = ["git", "diff", "--no-index", "--text", "--unified=0", "old", "new"]
        diff = subprocess.run(command, cwd=folder, env=isolated_environment(), capture_output=True, check=False)
    if diff.returncode and not diff.stdout:
        raise GitError(f"git diff failed: {diff.stderr.decode(errors='replace')[:300]}")
    for row, removed, added in _HUNK.findall(diff.stdout):
        yield int(row) - (removed != b"0"), int(removed or 1), int(added or 1)
