"""Notes in ANTHILL_HOME where each colony's result went, so that it can be applied or followed up by its id alone."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill_cli.embedded.home import Home
from anthill_cli.terminal import say


@dataclass(frozen=True)
class Receipt:
    colony_id: str
    folder: str | None
    """None for a new project that has no folder yet."""
    include: list[str] = field(default_factory=list)
    status: str | None = None
    """None until the result has been fetched."""
    is_follow_up: bool = False
    branch: str | None = None
    origin: str | None = None
    """The commit under this work and the work that it follows up. A new project has none."""
    commit: str | None = None
    replaced: str | None = None
    """The commit that the colony had delivered before it was extended."""
    earlier: list[str] = field(default_factory=list)
    """For a folder: the commits that it follows up, oldest first. Each has its patch here."""

    @property
    def patches(self) -> list[str]:
        """The commits whose patches make up a folder's result."""
        return [] if self.branch else [*self.earlier, *filter(None, [self.commit])]


class Receipts:
    def __init__(self, home: Path) -> None:
        self._home = Home(home.absolute())

    def get(self, colony_id: str) -> Receipt | None:
        """One that is damaged counts as missing, since the kernel has all but the folder's name."""
        try:
            return Receipt(**json.loads(self._file(colony_id, "json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def save(self, receipt: Receipt) -> None:
        self._write(lambda: write_private(self._file(receipt.colony_id, "json"), json.dumps(asdict(receipt))))

    def patch(self, commit: str) -> Path:
        return self._file(commit, "patch")

    def save_patch(self, commit: str, patch: bytes) -> None:
        self._write(lambda: self.patch(commit).write_bytes(patch))

    def applied_as(self, commit: str) -> str:
        """What `mark` was last given for it: the commit that copies it, or the folder whose files got it."""
        try:
            return str(json.loads(self._file(commit, "applied").read_bytes()))
        except (OSError, ValueError):
            return ""

    def mark(self, commit: str, applied_as: str) -> None:
        self._write(lambda: write_private(self._file(commit, "applied"), json.dumps(applied_as)))

    def _file(self, name: str, suffix: str) -> Path:
        return self._home.folder / "results" / f"{quote(name, safe='', errors='replace')}.{suffix}"

    def _write(self, write: Callable[[], object]) -> None:
        """A run on another machine's stack needs no home here, and must not fail for want of one."""
        try:
            self._home.prepare()
            self._home.subfolder("results")
            write()
        except (OSError, AnthillError) as error:
            say(f"Could not note the result in {self._home.folder}, which `anthill apply` needs: {error}", "yellow")
