"""A sparse checkout sends a commit of only what is checked out. The work on that is then replayed on the whole one."""

from collections.abc import Collection
from pathlib import Path

from anthill_cli.client.git import Git
from anthill_cli.client.git_trees import write_tree

_MESSAGE = "Anthill base: only the files that are checked out"


def narrow(git: Git, scratch: Path, whole: str, absent: Collection[str]) -> str:
    return git(
        "commit-tree", "--no-gpg-sign", "-m", _MESSAGE, "-p", whole, write_tree(git, scratch, whole, absent, {}, [])
    )


def widen(git: Git, scratch: Path, origin: str, commit: str) -> tuple[str, str]:
    """Both commits with every path back in them. The ids are the same each time."""
    if not git("cat-file", "commit", origin, may_fail=True).endswith(f"\n\n{_MESSAGE}"):
        return origin, commit
    whole = head = git("rev-parse", f"{origin}^")
    for step in git("rev-list", "--reverse", "--first-parent", f"{origin}..{commit}").split():
        rows = git.rows("diff-tree", "-r", "-z", "--no-renames", f"{step}^", step)
        # A deleted path has the mode 0, which removes it.
        changes = {path: " ".join(facts.split()[1:4:2]) for facts, path in zip(rows[::2], rows[1::2], strict=True)}
        tree, rest = write_tree(git, scratch, head, (), changes, []), git("cat-file", "commit", step)
        text = f"tree {tree}\nparent {head}\nauthor " + rest.partition("\nauthor ")[2] + "\n"
        head = git("hash-object", "-t", "commit", "-w", "--stdin", stdin=text)
    return whole, head
