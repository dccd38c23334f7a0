"""Puts a toolchain's installed dependencies into a tree."""

import os
from contextlib import suppress
from pathlib import Path

from anthill.contracts.guardians.workspaces import Toolchain

TREE_VARIABLE = "ANTHILL_TREE"


def link_toolchain(tree: Path, tools: Toolchain) -> dict[str, str]:
    """Returns the variables with which a command uses it."""
    for name, target in tools.links.items():
        link = tree / name
        with suppress(PermissionError):  # an agent's command took the right away
            if link.parent.is_dir() and link.parent.resolve().is_relative_to(tree) and not os.path.lexists(link):
                link.symlink_to(target)
    # Imports must find the candidate's code ahead of any installed copy of the project.
    src = ["src"] if os.path.isdir(tree / "src") and not os.path.lexists(tree / "src/__init__.py") else []  # noqa: PTH112
    roots = [str(tree / folder) for folder in dict.fromkeys([*tools.import_roots, *src, "."])]
    search_path = ":".join(filter(None, [*roots, tools.variables.get("PYTHONPATH")]))
    # A fixed hash seed keeps set order, and with it failure messages, the same from run to run.
    return tools.variables | {
        "PYTHONPATH": search_path,
        TREE_VARIABLE: str(tree),
        "PYTHONHASHSEED": "0",
        "NO_COLOR": "1",
    }
