"""Responses of the routes that browse a colony's files and diffs, and the rule for upload paths."""

import re
from typing import Literal

from anthill.base.errors import AnthillError, Refusal
from anthill.base.wire import ObjectId, Page, Wire
from anthill.contracts.guardians.workspaces import safe_path

MAX_PAGE = 5000
MAX_DIFF_BYTES = 2**20
MAX_UPLOAD_BYTES = 16 * 2**20

# git will not check out what Windows would take for .git, and a backslash separates folders there.
_UNPORTABLE = re.compile(r"\\|(^|/)(\.git|git~1)[. ]*(:|/|$)", re.IGNORECASE)


def upload_path(path: str) -> str:
    """Return `path` if a file may be uploaded to it."""
    try:
        safe_path(path)
    except Refusal as refusal:
        raise AnthillError(f"{refusal}.", "INVALID_PATH") from None
    if _UNPORTABLE.search(path) or any(len(part.encode()) > 255 for part in path.split("/")):
        raise AnthillError(f"{path[:80]!r} is not a usable file name. Part folders with /.", "INVALID_PATH")
    return path


class WorkspaceEntry(Wire):
    path: str
    """From the root of the tree."""
    size: int
    """In bytes."""


class WorkspaceFiles(Page[WorkspaceEntry]):
    """Files and symbolic links, sorted by path."""

    commit: ObjectId


class WorkspaceFile(WorkspaceEntry):
    text: str | None
    """With LF line ends and no byte-order mark. A symbolic link's text is its target."""
    reason: Literal["binary", "too_large"] | None
    """Why there is no text: the file is binary or UTF-16, or is over 1 MiB."""


class WorkspaceUpload(WorkspaceEntry):
    commit: ObjectId
    """The colony's new base, which has the file."""


class WorkspaceDiff(Wire):
    base: ObjectId
    commit: ObjectId
    patch: str
    """A unified git diff for reading, with no content of binary files."""
    truncated: bool
    """Whether the last files were left out, to stay within 1 MiB."""
