"""Finds a colony's result and its project, applies the one to the other, and says what happened."""

import json
from dataclasses import asdict
from pathlib import Path

import typer

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.colonies import FINISHED_STATUSES
from anthill_cli.client import report
from anthill_cli.client.connect import open_kernel
from anthill_cli.client.git import Git
from anthill_cli.client.project import fetch_result, project_of
from anthill_cli.client.receipts import Receipt, Receipts
from anthill_cli.client.scratch import scratch_folder
from anthill_cli.results.commits import Applier
from anthill_cli.results.outcome import Applied, Conflict
from anthill_cli.results.patches import Patcher
from anthill_cli.terminal import printable, say


def apply_result(settings: Settings, colony_id: str, repo: Path | None, *, unfinished: bool, as_json: bool) -> None:
    receipts = Receipts(settings.anthill_home)
    receipt = _fetched(settings, receipts, colony_id, repo)
    if not (receipt.folder and (receipt.commit or receipt.patches)):
        raise AnthillError(f"Colony {colony_id} ended as {receipt.status}, with no change to apply.", "NO_CHANGES")
    if receipt.status not in FINISHED_STATUSES and not unfinished:
        fix = f"Go on with `anthill followup {colony_id} GOAL`, or add --unfinished to take it as it is."
        raise AnthillError(f"Colony {colony_id} ended as {receipt.status}: its work is not done. {fix}", "UNFINISHED")
    folder = Path(receipt.folder)
    facts = {"colony_id": colony_id, "status": receipt.status, "path": receipt.folder}
    try:
        with scratch_folder(folder) as scratch:
            if receipt.branch and receipt.commit:
                applied = Applier(folder, receipts, scratch).apply(receipt, receipt.commit)
            else:
                applied = Patcher(folder, receipts, scratch).apply(receipt.patches)
    except Conflict as conflict:
        say(f"anthill: {conflict}", "red")
        say(_by_hand(receipt, receipts, receipt.commit or receipt.patches[-1]))
        if as_json:
            failure = {"conflicts": conflict.files, "failure": {"code": conflict.code, "detail": str(conflict)}}
            print(json.dumps(facts | {"outcome": "conflict"} | failure))
        raise typer.Exit(1) from None
    if as_json:
        print(json.dumps(facts | asdict(applied)))
    else:
        _show(receipt, applied)


def _fetched(settings: Settings, receipts: Receipts, colony_id: str, repo: Path | None) -> Receipt:
    """No stack is needed for a result that is here already, unless the colony may have been extended since."""
    project, receipt = project_of(colony_id, repo, settings.anthill_home), receipts.get(colony_id)
    if project.folder and receipt and receipt.commit and receipt.folder == str(project.folder):
        in_git = receipt.branch and Git(project.folder).resolve(f"{receipt.commit}^{{commit}}")
        if receipt.status in FINISHED_STATUSES and (in_git or receipts.patch(receipt.commit).exists()):
            return receipt
    with open_kernel(settings, with_model=False) as kernel, scratch_folder(project.folder) as scratch:
        _, fetched = fetch_result(project, kernel, colony_id, scratch, settings.anthill_home)
    if fetched is None:
        raise AnthillError(f"The result cannot be kept in {settings.anthill_home}. Set ANTHILL_HOME to another folder.")
    return fetched


def _by_hand(receipt: Receipt, receipts: Receipts, commit: str) -> str:
    if receipts.applied_as(commit) == receipt.folder:
        return "It was applied to these files before, and they have changed since."
    if receipt.branch:
        return f"To resolve it yourself, commit your changes, and run: git cherry-pick {commit[:12]}"
    return f"To resolve it yourself, see the patch: {receipts.patch(commit)}"


def _show(receipt: Receipt, applied: Applied) -> None:
    place = f"{applied.branch or 'HEAD'} in {receipt.folder}"
    sentences = {
        "already_applied": f"Colony {receipt.colony_id} is applied already in {receipt.folder}. Nothing was changed.",
        "committed": f"Committed to {place}, as {(applied.commit or '')[:7]}:",
        "written": f"Applied to the files in {receipt.folder}"
        + ", and not committed, since some of them have uncommitted changes" * bool(receipt.branch)
        + ":",
    }
    for line in (sentences[applied.outcome], *(f"  {path}" for path in report.few(applied.files))):
        print(printable(line))
    if receipt.status == "needs_review" and applied.files:
        say(f"This work needs your review. `anthill colony results {receipt.colony_id}` says why.", "yellow")
