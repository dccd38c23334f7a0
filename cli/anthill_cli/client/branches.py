"""Puts a result's commit on a branch of the user's repository, and never drops a commit of theirs."""

from contextlib import suppress

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import branch_of
from anthill_cli.client.git import Git
from anthill_cli.client.receipts import Receipt
from anthill_cli.terminal import say


def land(git: Git, commit: str, before: Receipt, *, may_check_out: bool) -> str:
    """Returns the branch. With `may_check_out`, one that is checked out here moves on together with its files."""
    own = branch_of(before.colony_id)
    wanted = before.branch or own
    for branch in dict.fromkeys([wanted, own, f"{own}-{commit[:7]}"]):
        ref = f"refs/heads/{branch}"
        tip = git.resolve(ref)
        if tip and (git.contains(tip, commit) or (branch, commit) == (before.branch, before.commit)):
            return branch  # the user may have built on it, or amended it
        is_behind = bool(tip) and git.contains(commit, tip)
        if not tip or ((is_behind or tip == before.commit) and not _is_in_use(git, ref)):
            git("update-ref", ref, commit, tip)
            if branch != wanted:
                say(f"{wanted} is checked out, or has commits of yours, so the result is on {branch}.", "yellow")
            return branch
        if is_behind and may_check_out and git("symbolic-ref", "--quiet", "HEAD", may_fail=True) == ref:
            with suppress(AnthillError):  # uncommitted changes are in the way
                fast_forward(git, commit)
                return branch
    raise AnthillError(f"The branch {branch} has other work. Rename it, and run `anthill attach {before.colony_id}`.")


def fast_forward(git: Git, commit: str) -> None:
    """git changes nothing if that would overwrite a file."""
    git("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)


def _is_in_use(git: Git, ref: str) -> bool:
    """Whether a worktree has it checked out, or is rebasing it."""
    rebases = git.folder.joinpath(git("rev-parse", "--git-common-dir")).glob
    names = (*rebases("rebase-*/head-name"), *rebases("worktrees/*/rebase-*/head-name"))
    is_checked_out = bool(git("for-each-ref", "--format=%(worktreepath)", ref))
    return is_checked_out or any(name.read_text(errors="replace").strip() == ref for name in names)
