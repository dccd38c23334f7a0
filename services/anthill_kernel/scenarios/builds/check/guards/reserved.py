"""Paths that ants may not add or change, since the user may have a file there that the colony never saw."""

import asyncio
from collections.abc import Iterable

from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.kernel.project_file import is_project_file
from anthill.selection.ignoring import IgnoreRules
from anthill.selection.rule import folders_of, is_generated
from anthill.selection.wire import IgnoreFile, LeftOut
from anthill_kernel.scenarios.builds.state import BuildColony


class Reserved:
    def __init__(self, ignore_files: Iterable[IgnoreFile] = (), left_out: Iterable[LeftOut] = ()) -> None:
        self._rules = IgnoreRules(ignore_files)
        self._left_out = {one.path.removesuffix("/"): one for one in left_out}
        self._parent_folders = {folder[:-1] for path in self._left_out for folder in folders_of(path)}

    def objection(self, path: str, *, is_new: bool) -> str | None:
        if is_project_file(path):  # a later colony would take an ant's for the user's
            return f"{path} says how your work is checked, so only the user may write it; do without that"
        if (found := self._left_out.get(path)) and found.kind == "edits":
            return f"{path} has edits of the user's that were kept from you, so it cannot be changed; do without that"
        if not is_new:
            return None
        fix = "so it cannot be added; solve it in other files"
        if path in self._parent_folders or any(place[:-1] in self._left_out for place in folders_of(f"{path}/")):
            return f"{path} would overwrite files of the user's that were kept from you, {fix}"
        if is_generated(path) or self._rules.ignores(path):
            return f"{path} is ignored by git, and the user may have their own, {fix}"
        return None


async def read_reserved(colony: BuildColony, workspace: WorkspaceClient) -> Reserved:
    """Uses the user's original .gitignore files, whatever ants have changed in them since."""
    listing = await workspace.listing(colony.work.origin or colony.work.base)
    blobs = {path: blob for path, blob in listing.items() if path.rpartition("/")[2] == ".gitignore"}
    texts = await workspace.texts(list(blobs.values())) if blobs else {}
    own = [IgnoreFile(folder=path.removesuffix(".gitignore"), text=texts.get(blob, "")) for path, blob in blobs.items()]
    files = [*colony.state.request.selection.ignore_files, *own]
    return await asyncio.to_thread(Reserved, files, colony.work.left_out)
