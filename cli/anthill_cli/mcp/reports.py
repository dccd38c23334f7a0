"""Builds the short status report that each MCP tool returns, with what to do next."""

from functools import partial
from typing import Any, Literal

from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import END_STATUSES, ColonyResult, Status
from anthill.contracts.kernel.evidence import ShortEvidence
from anthill.selection.wire import Selection
from anthill_cli.client.project import Delivered
from anthill_cli.client.report import few
from anthill_cli.mcp.background_run import BackgroundRun

_LISTED = 20
_few = partial(few, most=_LISTED)
_FOLLOW = "Call follow_colony to wait for more."
_NEEDS_REVIEW = "It has finished, so do not start it again. Tell the user why it needs their review: see the summary.\n"


class Report(Wire):
    colony_id: str
    status: Literal["starting", "finishing"] | Status
    """`verified`: the user's own tests prove the work. `self_tested`: tests that the colony wrote do.
    `needs_review`: it is finished, and a person must judge it. That is neither a success nor a failure."""
    ended: bool = False
    summary: str
    evidence: ShortEvidence | None = None
    """What the status of finished work rests on. It quotes the project and the model."""
    next_step: str = _FOLLOW
    checks_passing: int = 0
    checks_failing: int = 0
    tokens: int = 0
    news: list[str] = []
    """What happened lately. It quotes the project's output."""
    branch: str | None = None
    """In the folder's repository, with the best work, even if checks still fail. It is not checked out."""
    patch: str | None = None
    """In place of a branch, for a folder that is not a repository."""
    changes: list[str] = []
    failing: list[str] = []
    flaky: list[str] = []
    uncommitted: list[str] = []
    """Files whose uncommitted changes the colony got."""
    overlay: list[str] = []
    """Ignored files, submodules and LFS files that it got. They are never committed."""
    left_out: list[str] = []
    """What it did not get, and why. Tell the user."""


def report_on(background_run: BackgroundRun) -> Report:
    view, colony_id = background_run.view(), background_run.colony_id
    if isinstance(background_run.outcome, Exception):
        raise background_run.outcome
    if background_run.outcome:
        return _final(*background_run.outcome)
    sent = background_run.project.selection
    if view is None:
        summary = "The project is being sent, or the stack is starting. Its first start may download a model."
        return Report(colony_id=colony_id, status="starting", summary=summary, **_selection_fields(sent))
    tasks = [task.title for task in view.tasks if task.open]
    return Report(
        colony_id=colony_id,
        status="finishing" if view.status in END_STATUSES else view.status,
        summary=f"Round {view.round}. Open tasks: {'; '.join(_few(tasks)) or 'none'}.",
        checks_passing=view.checks_passing,
        checks_failing=view.checks_failing,
        tokens=view.spend.tokens,
        news=list(background_run.news.copy()),
        **_selection_fields(sent),
    )


def _final(result: ColonyResult, delivered: Delivered) -> Report:
    if not delivered.next_step:
        is_in = f"The work is on the branch that is checked out. Review it with: {delivered.review}"
        next_step = is_in if delivered.review else "Nothing was changed."
    elif delivered.branch:
        next_step = (
            f"The work is not merged. Review it with: {delivered.review}\nBring it in with: {delivered.next_step}"
        )
    else:
        next_step = f"The work is not applied. Review the patch, and apply it with: {delivered.next_step}"
    return Report(
        colony_id=result.colony_id,
        status=result.status,
        ended=True,
        summary=result.failure.detail if result.failure else result.summary,
        evidence=ShortEvidence.of(result.evidence, _LISTED),
        next_step=_NEEDS_REVIEW * (result.status == "needs_review") + next_step,
        checks_passing=result.passing,
        checks_failing=len(result.failing),
        tokens=result.tokens,
        branch=delivered.branch,
        patch=str(delivered.patch) if delivered.patch else None,
        changes=_few([change.in_a_line for change in result.diff_stat]),
        failing=_few(result.failing),
        flaky=_few(result.flaky),
        **_selection_fields(result),
    )


def _selection_fields(source: Selection | ColonyResult) -> dict[str, Any]:
    left_out = _few([*map(str, source.left_out)])
    return {
        "uncommitted": _few(source.uncommitted, source.uncommitted_count),
        "overlay": _few(source.overlay),
        "left_out": left_out,
    }
