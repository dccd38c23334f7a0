"""Fills the empty tree of a job that runs once."""

import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

from anthill_guardians.checkouts.git_folder import write_git_folder
from anthill_guardians.checkouts.overlay import overlay_of
from anthill_guardians.repository import Repository


async def fill_tree(repository: Repository, commit: str, tree: Path, links: Collection[str] = ()) -> None:
    """`links` are the paths that the toolchain will have in the tree."""
    overlay = await overlay_of(repository)
    with tempfile.TemporaryDirectory(dir=repository.folder) as private:
        places = {"GIT_INDEX_FILE": f"{private}/index", "GIT_WORK_TREE": str(tree)}
        # Not `git archive`, which leaves out whatever .gitattributes marks export-ignore: often the tests.
        await repository.git("read-tree", "--reset", "-u", commit, stdin=b"", ok=(0,), **places)
        await overlay.write(repository, tree)
        if overlay.facts.head:
            if large := (await repository.entries(commit)).keys() & overlay.paths("lfs"):
                names = b"".join(os.fsencode(path) + b"\0" for path in large)
                marking = ("update-index", "--skip-worktree", "-z", "--stdin")  # the commit has only their pointers
                await repository.git(*marking, stdin=names, ok=(0,), **places)
            await write_git_folder(repository, commit, overlay, tree / ".git", links)
            shutil.copy2(f"{private}/index", tree / ".git/index")
