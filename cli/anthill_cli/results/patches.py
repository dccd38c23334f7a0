"""Applies a result to a plain folder or a subfolder: its patch, after those of the results that it follows up."""

import os
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill_cli.client.git import Git
from anthill_cli.client.git_trees import on_folder, private_repository
from anthill_cli.client.receipts import Receipts
from anthill_cli.results.outcome import Applied, Conflict, require_writable


class Patcher:
    def __init__(self, folder: Path, receipts: Receipts, scratch: Path) -> None:
        self._git = on_folder(private_repository(scratch), folder)  # no setting of the user's converts line ends
        self._receipts = receipts

    def apply(self, commits: list[str]) -> Applied:
        *earlier, last = commits
        if self.has(last) and self._fits(last, "--reverse"):  # what was asked for is not taken on trust
            return Applied("already_applied")
        done = next((count for count in range(len(earlier), 0, -1) if self.has(earlier[count - 1])), 0)
        paths = write_patch(self._git, b"".join(self._receipts.patch(one).read_bytes() for one in commits[done:]))
        for commit in commits[done:]:
            self._receipts.mark(commit, str(self._git.folder))
        return Applied("written", paths)

    def has(self, commit: str) -> bool:
        """A patch may fit both ways, or neither way once the user has edited its lines. Then our own note decides."""
        is_in, is_out = self._fits(commit, "--reverse"), self._fits(commit)
        return is_in if is_in != is_out else self._receipts.applied_as(commit) == str(self._git.folder)

    def _fits(self, commit: str, *options: str) -> bool:
        try:
            self._git("apply", "--check", *options, self._receipts.patch(commit))
        except AnthillError:
            return False
        return True


def write_patch(git: Git, patch: bytes) -> list[str]:
    """Returns the paths. git tries every change before it writes a file, and leaves the index alone."""
    text = os.fsdecode(patch)
    paths = sorted({row.split("\t", 2)[2] for row in git.rows("apply", "--numstat", "-z", stdin=text)})
    require_writable(git.folder, paths)
    try:
        git("apply", "--whitespace=nowarn", "--check", stdin=text)
    except AnthillError as error:
        named = [path for path in paths if f" {path}:" in str(error) or f"'{path}'" in str(error)]
        raise (Conflict(named) if named else error) from None
    git("apply", "--whitespace=nowarn", stdin=text)
    return paths
