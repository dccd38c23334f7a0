"""Reads the files that a user gives a colony as documents."""

from collections.abc import Sequence
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.files import read_within
from anthill.contracts.kernel.documents import MAX_DOCUMENTS, MAX_FILE_BYTES, composed


def read_documents(paths: Sequence[Path], name: str | None = None) -> dict[str, bytes]:
    """Keyed by the name that prompts will show: `name`, or else each file's own."""
    named = {composed(name or path.name): path for path in paths}
    if len(named) < len(set(paths)):
        raise AnthillError("Two of the documents have the same name, so one would replace the other. Rename one.")
    if len(named) > MAX_DOCUMENTS:
        raise AnthillError(f"A colony may have {MAX_DOCUMENTS} documents, and these are {len(named):,}.", "TOO_LARGE")
    for filename in named:
        if filename.encode(errors="replace").decode() != filename:
            raise AnthillError(f"{filename!r} is not UTF-8. Give it another name.")
    return {filename: read_within(path, MAX_FILE_BYTES) for filename, path in named.items()}
