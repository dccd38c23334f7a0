"""Routes that choose which of a folder's files to upload, and report what a colony got of them."""

import asyncio

from fastapi import APIRouter

from anthill.base.errors import Refusal
from anthill.contracts.guardians.workspaces import check_source_size, safe_path
from anthill.selection.ignoring import IgnoreRules
from anthill.selection.rule import Rule, is_generated
from anthill.selection.wire import FolderContents, FolderSelection, Selection, SourceView
from anthill.serving.access import allows
from anthill_kernel.web.deps import ColonyDep

router = APIRouter(prefix="/api/v1")


@router.post("/select-files")
@allows("operate")
async def select_files(folder: FolderContents) -> FolderSelection:
    """Which of a folder's files to upload, by their names and its ignore rules. Nothing is stored."""
    return await asyncio.to_thread(_select, folder)


@router.get("/colonies/{colony_id}/source")
async def source(colony: ColonyDep) -> SourceView:
    """What the colony got of the user's files, and what was left out."""
    work, sent = colony.work.standing(), colony.state.request.selection
    return SourceView(
        origin=work.origin,
        left_out=work.left_out,
        uncommitted=sent.uncommitted,
        uncommitted_count=sent.uncommitted_count,
    )


def _is_usable(path: str, rule: Rule) -> bool:
    """A single unusable name would make the whole archive be refused."""
    try:
        return bool(safe_path(path))
    except Refusal:
        return rule.leave(path, "name", "its name cannot be used")


def _select(folder: FolderContents) -> FolderSelection:
    rules = IgnoreRules(folder.ignore_files)
    paths = [path for place, names in folder.names.items() for name in names if not rules.ignores(path := place + name)]
    rule = Rule(folder.include, paths)
    taken = [path for path in paths if rule.takes_name(path) and _is_usable(path, rule)]
    check_source_size(0, len(taken))
    lists = [file for file in folder.ignore_files if not is_generated(file.folder)]
    selection = Selection(include=folder.include, left_out=rule.left_out, ignore_files=lists)
    return FolderSelection(paths=taken, selection=selection)
