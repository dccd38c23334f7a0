"""What applying a result did, or the files that stood in its way."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from anthill.base.errors import AnthillError
from anthill.selection.rule import readable
from anthill_cli.client.report import few


@dataclass(frozen=True)
class Applied:
    outcome: Literal["committed", "written", "already_applied"]
    files: list[str] = field(default_factory=list)
    branch: str | None = None
    commit: str | None = None


class Conflict(AnthillError):
    def __init__(self, files: Iterable[str], cause: str = "The result conflicts with your changes to") -> None:
        self.files = sorted(map(readable, set(files)))
        super().__init__(f"{cause}: {', '.join(few(self.files))}. Nothing was changed.", "CONFLICT", 409)


def require_writable(folder: Path, paths: Collection[str]) -> None:
    """git would find these obstacles only when it had written the other files."""
    own = {folder / path for path in paths}

    def is_blocked(file: Path) -> bool:
        if file.is_dir() and not file.is_symlink():
            return any(one not in own for one in file.rglob("*") if one.is_symlink() or not one.is_dir())
        above = next(one for one in file.parents if os.path.lexists(one))
        above = next((one for one in file.parents if folder in one.parents and one.is_symlink()), above)
        is_folder = above.is_dir() and not above.is_symlink()
        return above not in own and not (is_folder and os.access(above, os.W_OK | os.X_OK))

    if blocked := [path for path in paths if is_blocked(folder / path)]:
        raise Conflict(blocked, "A file, a folder or a lack of permission is in the way of")
