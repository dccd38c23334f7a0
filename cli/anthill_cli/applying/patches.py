"""Applies a result to a plain folder or a subfolder: its patch, after those of the results that it follows up."""

import os
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill_cli.applying.outcome import Applied, Conflict, require_writable
from anthill_cli.client.git import Git
from anthill_cli.client.git_trees import on_folder, private_repository
from anthill_cli.client.receipts import Receipts


def apply_patches(folder: Path, commits: list[str], receipts: Receipts, scratch: Path) -> Applied:
    git = on_folder(private_repository(scratch), folder)  # no setting of the user's converts line ends

    def fits(commit: str, *options: str) -> bool:
        try:
            git("apply", "--check", *options, receipts.patch(commit))
        except AnthillError:
            return False
        return True

    def is_in(commit: str) -> bool:
        """A patch may fit both ways, or neither way once the user has edited its lines."""
        if receipts.applied_as(commit) != str(folder):
            return fits(commit, "--reverse") and not fits(commit)
        return fits(commit, "--reverse") or (commit != commits[-1] and not fits(commit))

    done = next((count for count in range(len(commits), 0, -1) if is_in(commits[count - 1])), 0)
    if not (lacking := commits[done:]):
        return Applied("already_applied")
    paths = write_patch(git, b"".join(receipts.patch(commit).read_bytes() for commit in lacking))
    for commit in lacking:
        receipts.mark(commit, str(folder))
    return Applied("written", paths)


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
