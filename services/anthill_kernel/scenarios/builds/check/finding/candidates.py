"""Finds the commands with which a project runs its own tests, from its instructions for agents and its manifests."""

import posixpath
import re
from collections import Counter

from anthill_kernel.scenarios.builds.check.finding.builders import builder_checks, task_checks
from anthill_kernel.scenarios.builds.check.finding.folder import Folder, Found
from anthill_kernel.scenarios.builds.check.finding.instructions import from_instructions
from anthill_kernel.scenarios.builds.check.finding.node import node_checks
from anthill_kernel.scenarios.builds.check.finding.python import python_checks
from anthill_kernel.scenarios.builds.check.finding.scripts import MAX_COMMAND
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path, prior

__all__ = ["Found", "find_checks"]

MAX_FOUND = 6
_MAX_SUBPROJECTS = 20
_MINOR_SHARE = 1 / 5
"""A language with less code than this, against the main one, is tooling. Its tests say nothing of the program."""
_NODE = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte")
_SUBPROJECT = re.compile(
    r"((?:[^/]+/){1,2})(pyproject\.toml|setup\.py|pytest\.ini|manage\.py|package\.json|go\.mod|Cargo\.toml|pom\.xml"
    r"|build\.gradle(\.kts)?)"
)


def find_checks(codebase: Codebase) -> list[Found]:
    """Best first. None of them has been tried."""
    root = Folder(codebase)
    sized, tasks = _from_manifests(root), [*task_checks(root)]
    if not tasks and not any(found.source in codebase.paths for found, _ in sized):  # the root has no manifest
        below = [one for folder in _subprojects(codebase) for one in _from_manifests(folder)]
        sized = sorted(below, key=lambda one: -one[1]) + sized
    # A Makefile may be for a language that has no manifest.
    largest = max([0, *(size for _, size in sized), *(_sizes(root).values() if tasks else ())])
    main = [found for found, size in sized if size >= largest * _MINOR_SHARE]
    by_command: dict[str, Found] = {}
    for found in (*from_instructions(root), *main, *tasks):
        by_command.setdefault(found.command, found)
    return [one for text, one in by_command.items() if text.isprintable() and len(text) <= MAX_COMMAND][:MAX_FOUND]


def _from_manifests(folder: Folder) -> list[tuple[Found, float]]:
    """Each with the amount of code that it tests, the largest first."""
    offered = [
        *((found, _NODE) for found in node_checks(folder)),
        *((found, (".py",)) for found in python_checks(folder)),
        *builder_checks(folder),
    ]
    sizes = _sizes(folder)
    return sorted(
        ((found, sum(sizes[one] for one in suffixes)) for found, suffixes in offered), key=lambda one: -one[1]
    )


def _sizes(folder: Folder) -> Counter[str]:
    """Files by suffix, less examples, documents and vendored code."""
    own = (path for path in folder.paths if is_code(path) and prior(path) == 1)
    return Counter(posixpath.splitext(path)[1] for path in own)


def _subprojects(codebase: Codebase) -> list[Folder]:
    prefixes = {found[1] for found in map(_SUBPROJECT.fullmatch, codebase.paths) if found}
    own = sorted(prefix for prefix in prefixes if prior(f"{prefix}a.py") == 1 and not is_test_path(prefix))
    return [Folder(codebase, prefix) for prefix in own[:_MAX_SUBPROJECTS]]
