"""Reads `git status`, and decides which of a step's changes go into its commit."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from anthill.base.errors import Refusal
from anthill.contracts.guardians.workspaces import safe_path
from anthill.selection.rule import folders_of, is_generated, readable
from anthill_guardians.checkouts.overlay import Overlay
from anthill_guardians.repository import blob_id

MAX_NEW_FILES = 1000
MAX_FILE_BYTES = 16 * 2**20
MAX_STEP_BYTES = 64 * 2**20
_MAX_REASONS = 20
_CACHE_MARKS = ("/pyvenv.cfg", "/CACHEDIR.TAG")
_COMPILED = (b"\x7fELF", b"!<arch>\n", b"\xca\xfe\xba\xbe")


@dataclass
class Changes:
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """A path and a reason in each."""


def deleted_blobs(status: bytes) -> list[str]:
    return [row.split(" ")[7] for row in os.fsdecode(status).split("\0") if row.startswith("1 .D ")]


def read_status(status: bytes, tree: Path, links: set[str], overlay: Overlay, deleted_sizes: Counter[int]) -> Changes:
    """`status` is in git's second porcelain format. A new file with a deleted one's size may be that one, moved."""
    changes, new, blobs = Changes(), list[str](), dict[str, str | None]()
    for row in os.fsdecode(status).split("\0")[:-1]:
        if row.startswith("? "):
            new.append(row[2:])
            continue
        _, kinds, _, _, old_mode, mode, _, blob, path = row.split(" ", 8)
        if kinds[1] == "D" or not ((tree / path).is_symlink() or (tree / path).is_file()):
            changes.removed.append(path)
        elif kinds[1] != ".":
            blobs[path] = blob if mode == old_mode else None
    caches = tuple(path.rpartition("/")[0] + "/" for path in new if path.endswith(_CACHE_MARKS))
    # A project's own rules can undo those of `excluded`.
    new = [path for path in new if not (is_generated(path) or path in links or path.startswith(caches))]
    new = [path for path in new if path not in overlay.files]
    while len(new) > (most := MAX_NEW_FILES + len(changes.removed)):
        counts = Counter(folder for path in new for folder in ("", *folders_of(path)))
        crowded = max((folder for folder, count in counts.items() if count > most), key=len)
        new = [path for path in new if not path.startswith(crowded)]
        cause = f"a step may add {MAX_NEW_FILES:,}. Delete them, or list them in .gitignore"
        changes.left_out.append(f"{counts[crowded]:,} new files in {_shown(crowded) or 'the project'}: {cause}")
    room = MAX_STEP_BYTES
    for path in (*blobs, *new):
        try:
            if path not in blobs:
                _check_name(path, overlay)
                if deleted_sizes[size := (tree / path).lstat().st_size]:
                    deleted_sizes[size] -= 1
                    changes.written.append(path)
                    continue
            content = _content(tree / path, room)
            if path not in blobs and content.startswith(_COMPILED):
                raise Refusal("it is compiled, and the check must build it")
        except (Refusal, OSError) as error:
            changes.left_out.append(f"{_shown(path)}: {getattr(error, 'strerror', error)}")
            continue
        # Git calls an untouched file changed if .gitattributes would convert its line ends.
        if blobs.get(path) != blob_id(content):
            changes.written.append(path)
            room -= len(content)
    if (more := len(changes.left_out) - _MAX_REASONS) > 0:
        changes.left_out[_MAX_REASONS:] = [f"and {more:,} more"]
    return changes


def _shown(path: str) -> str:
    return readable(path)[:200].replace("\n", "\\n")


def _check_name(path: str, overlay: Overlay) -> None:
    if objection := overlay.objection(path):
        raise Refusal(f"it{objection.removeprefix(path)}")
    if path.endswith("/"):
        raise Refusal("it is a repository of its own; remove its .git")
    safe_path(path)


def _content(file: Path, room: int) -> bytes:
    if file.is_symlink():
        return os.fsencode(os.readlink(file))  # noqa: PTH115
    if file.stat().st_size > min(MAX_FILE_BYTES, room):
        raise Refusal(f"a file may have {MAX_FILE_BYTES // 2**20} MiB, and a step {MAX_STEP_BYTES // 2**20} MiB")
    return file.read_bytes()
