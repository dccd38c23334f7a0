"""The format version of stored data. Data from a later release is refused before anything is changed."""

from pathlib import Path
from typing import Self

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.wire import Wire

FORMAT = 2
"""Raise it when an earlier release would misread what this one stores. docs/compatibility.md lists what has it."""


class Stored(Wire):
    """A JSON document that outlives the release that wrote it."""

    format: int = FORMAT

    @classmethod
    def read(cls, content: str | bytes, where: object) -> Self:
        """The format is looked at first: the rest of a newer document would only seem damaged."""
        require_format(where, str(Stored.model_validate_json(content).format))
        return cls.model_validate_json(content)


def require_format(what: object, found: str, otherwise: str = "") -> None:
    """`otherwise` is what the user can do instead of upgrading."""
    if found not in map(str, range(1, FORMAT + 1)):
        cause = f"{what} is in format {found[:20] or 'none'}, and this Anthill reads up to format {FORMAT}."
        raise AnthillError(f"{cause} Upgrade Anthill{otherwise and f', or {otherwise}'}.", "NEWER_FORMAT", 409)


def require_readable(folder: Path, otherwise: str) -> None:
    """A folder's version is in its file `format`. A folder without that file is new."""
    if (file := folder / "format").exists():
        require_format(folder, file.read_text(encoding="utf-8-sig", errors="replace").strip(), otherwise)


def mark(folder: Path) -> None:
    """Write the current format to a readable folder before changing it, so that an earlier release refuses it."""
    if not (file := folder / "format").exists() or file.read_bytes() != b"%d\n" % FORMAT:
        write_private(file, f"{FORMAT}\n")
