"""Applies a result to a repository. It is merged first, and only then do the user's files and index change."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from anthill.base.errors import AnthillError
from anthill.base.git import EMPTY_TREE
from anthill_cli.client.branches import fast_forward
from anthill_cli.client.git import Git
from anthill_cli.client.git_trees import write_tree
from anthill_cli.client.receipts import Receipt, Receipts
from anthill_cli.client.selection import existing
from anthill_cli.results.outcome import Applied, Conflict, require_writable
from anthill_cli.results.patches import write_patch

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


class _Step(NamedTuple):
    parent: str
    """Empty for a new project's first commit."""
    commit: str


class Applier:
    def __init__(self, folder: Path, receipts: Receipts, scratch: Path) -> None:
        self._git = Git(folder)
        self._receipts = receipts
        self._scratch = scratch
        self._head = self._git.resolve("HEAD^{commit}")

    def apply(self, receipt: Receipt, commit: str) -> Applied:
        """As commits on the current branch. If it changes a file with uncommitted changes, into the files alone."""
        git = self._git
        self._require_idle()
        steps, is_whole = self._steps(receipt, commit)
        paths = {path for step in steps for path in self._changed(*step)}
        ours = self._as_on_disk(paths)
        staged = git.rows("diff-index", "--cached", "-z", "--name-only", self._head or EMPTY_TREE, "--")
        is_clean = self._head and ours == self._tree(self._head) and paths.isdisjoint(staged)
        done = next((count for count in range(len(steps), 0, -1) if self._has(ours, steps[:count])), 0)
        merged = list(self._merge_each(ours, steps[done:]))
        if not merged or merged[-1][1] == ours:
            return Applied("already_applied")
        if not is_clean:
            files = write_patch(git, git.output("diff-tree", "-p", "--binary", ours, merged[-1][1]))
            for step, _ in merged:
                self._receipts.mark(step, str(git.folder))
            return Applied("written", files)
        if is_whole and git.contains(commit, self._head):
            return self._move_to(commit)
        tip, copies = self._head, {}
        for step, tree in merged:
            tip = copies[step] = self._copy(step, tree, tip)
        applied = self._move_to(tip)
        for step, copy in copies.items():
            self._receipts.mark(step, copy)
        return applied

    def _require_idle(self) -> None:
        own = Path(self._git("rev-parse", "--absolute-git-dir"))
        if action := next((action for name, action in _UNDER_WAY.items() if (own / name).exists()), None):
            raise AnthillError(f"A {action} is under way in {self._git.folder}. Finish or abort it first.", "CONFLICT")
        if unmerged := self._git.rows("ls-files", "-z", "--unmerged"):
            raise Conflict((row.partition("\t")[2] for row in unmerged), "Resolve your own conflicts first, in")

    def _steps(self, receipt: Receipt, commit: str) -> tuple[list[_Step], bool]:
        """The work that the branch lacks, and whether `commit` would bring nothing else, as uncommitted changes are."""
        git, head = self._git, self._head
        below = [f"^{one}" for one in (head, receipt.origin) if one]
        rows = git("rev-list", "--reverse", "--topo-order", "--no-merges", "--parents", commit, *below, "--")
        bases = git("rev-list", "--grep=^Anthill base: ", commit, *below, "--").split()
        steps = [_Step(row[41:], row[:40]) for row in rows.splitlines() if row[:40] not in bases]
        if steps and receipt.replaced and self._is_committed(receipt.replaced):
            return [_Step(receipt.replaced, commit)], False
        return steps, not bases and (not receipt.origin or git.contains(head, receipt.origin))

    def _as_on_disk(self, paths: set[str]) -> str:
        """HEAD's tree, with these paths as they are in the folder."""
        folder, there = self._git.folder, existing(self._git.folder, sorted(paths))
        files = [path for path in there if (folder / path).is_symlink() or (folder / path).is_file()]
        return write_tree(self._git, self._scratch, self._head, paths.difference(there), {}, files)

    def _is_committed(self, commit: str) -> bool:
        return any(self._git.contains(self._head, one) for one in (commit, self._receipts.applied_as(commit)))

    def _has(self, ours: str, steps: list[_Step]) -> bool:
        """They are taken together, since a later one may have changed an earlier one's lines."""
        with suppress(Conflict):
            whole = _Step(steps[0].parent, steps[-1].commit)
            return self._is_committed(whole.commit) or self._merge(ours, whole) == ours
        return False

    def _merge_each(self, tree: str, steps: list[_Step]) -> Iterator[tuple[str, str]]:
        """Each commit that changes something, and the tree after it."""
        for step in steps:
            try:
                before, tree = tree, self._merge(tree, step)
            except Conflict:
                if step is steps[-1] or self._receipts.applied_as(step.commit) != str(self._git.folder):
                    raise
                continue  # the user has edited it since
            if tree != before:
                yield step.commit, tree

    def _merge(self, ours: str, step: _Step) -> str:
        """The tree `ours`, with the step's changes."""
        git, theirs = self._git, self._tree(step.commit)
        if ours in (self._tree(step.parent), theirs):
            return theirs
        parents = ["-p", step.parent] if step.parent else []
        sides = [git("commit-tree", "--no-gpg-sign", "-m", "Merge", *parents, tree) for tree in (ours, theirs)]
        options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
        if not (rows := git.rows("-c", "merge.directoryRenames=false", "merge-tree", *options, *sides, may_fail=True)):
            cause = "git could not merge the result with your changes, which needs git 2.38 or later."
            raise AnthillError(f"{cause} Nothing was changed. Try `git cherry-pick {step.commit[:12]}`.", "GIT_FAILED")
        # A file that meets a folder of its name is listed with its side's id appended.
        if conflicts := [row.removesuffix(f"~{sides[0]}").removesuffix(f"~{sides[1]}") for row in rows[1:] if row]:
            raise Conflict(conflicts)
        return rows[0]

    def _copy(self, commit: str, tree: str, parent: str) -> str:
        facts = self._git("log", "-1", "--no-show-signature", "--format=%an%x00%ae%x00%aD%x00%B", commit, "--")
        name, email, date, message = facts.split("\0", 3)
        author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
        git = Git(self._git.folder, **author, GIT_COMMITTER_NAME=name, GIT_COMMITTER_EMAIL=email)
        return git("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=message)

    def _move_to(self, commit: str) -> Applied:
        git, files = self._git, self._changed(self._head, commit)
        require_writable(git.folder, files)
        try:
            fast_forward(git, commit)
        except AnthillError as error:  # as for edits that git is told to overlook, or to a file that was renamed
            named = [path for path in files if f"\t{path}\n" in f"{error}\n"]
            raise (Conflict(named) if named else error) from None
        return Applied("committed", files, git("branch", "--show-current") or None, commit)

    def _changed(self, old: str, new: str) -> list[str]:
        return self._git.rows("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules", old or EMPTY_TREE, new)

    def _tree(self, commit: str) -> str:
        return self._git("rev-parse", f"{commit}^{{tree}}") if commit else EMPTY_TREE
