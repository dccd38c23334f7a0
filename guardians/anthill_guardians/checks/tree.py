"""What a check needs of the place where it runs: a sandbox's tree, or the user's own folder."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from anthill.base.redaction import Redactor
from anthill_guardians.sandbox.process import Ran

MAX_REPORT_BYTES = 64 * 2**20
MAX_NAMED_TESTS = 500
"""More would not fit on a command line, so all are run."""


class CheckTree(Protocol):
    @property
    def root(self) -> Path:
        """A folder for this run alone, which the command can write. Hooks and reports go there."""

    @property
    def folder(self) -> Path:
        """The project, where the command starts. Nothing is written there."""

    @property
    def variables(self) -> Mapping[str, str]: ...

    async def run(self, command: str, timeout: float, variables: dict[str, str]) -> Ran: ...

    async def redactor(self, command: str = "") -> Redactor: ...


def read_report(file: Path, tree: CheckTree) -> bytes:
    """Reads only a regular file of the job's own: the check could have left a pipe, or a link to a secret."""
    with suppress(OSError):
        is_own = any(map(file.resolve().is_relative_to, (tree.root, tree.folder)))
        if is_own and file.is_file() and file.stat().st_size <= MAX_REPORT_BYTES:
            return file.read_bytes()
    return b""
