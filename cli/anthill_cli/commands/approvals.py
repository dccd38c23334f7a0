"""`anthill approvals`: lists, approves and denies the actions that wait for a person."""

import json
import time
from datetime import timedelta
from typing import Annotated

import typer

from anthill.base.wire import Page
from anthill.contracts.turn.approvals import OverrideRequest, PendingApproval, Resolution, ResolveRequest
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable

app = typer.Typer()
approvals = typer.Typer(help="List, approve and deny actions that wait for a person.", no_args_is_help=True)
app.add_typer(approvals, name="approvals")

Id = Annotated[str, typer.Argument(metavar="ID", help="As `anthill approvals list` shows it.")]
Why = Annotated[str | None, typer.Option("--reason", help="It is logged, and after a denial the ant is told it.")]


@approvals.command("list")
def list_pending(
    colony: Annotated[str | None, typer.Option(help="Only this colony's.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="The most to show.")] = 50,
    as_json: Json = False,
) -> None:
    """Show what waits, oldest first, with its diff or arguments."""
    query = {"limit": str(limit)} | ({"colony_id": colony} if colony else {})
    with reported(as_json), open_kernel(command_settings()) as kernel:
        answer = kernel.api("GET", "approvals", "pending", params=query)
        if as_json:
            return print(answer.text)
        page = Page[PendingApproval].model_validate_json(answer.content)
        for line in (line for item in page.items for line in _lines(item)):
            print(printable(line.expandtabs(4)))
        return print(f"{page.total} waiting." if page.total else "Nothing waits for approval.")


@approvals.command()
def approve(request_id: Id, reason: Why = None, as_json: Json = False) -> None:
    """Approve a waiting action."""
    with reported(as_json):
        _decide([request_id, "resolve"], ResolveRequest(approved=True, reason=reason), as_json)


@approvals.command()
def deny(request_id: Id, reason: Why = None, as_json: Json = False) -> None:
    """Deny a waiting action. The colony continues without it."""
    with reported(as_json):
        _decide([request_id, "resolve"], ResolveRequest(approved=False, reason=reason), as_json)


@approvals.command()
def override(
    request_id: Id,
    approved: Annotated[bool, typer.Option("--approve/--deny", help="The verdict.")],
    reason: Why = None,
    as_json: Json = False,
) -> None:
    """As an admin, decide in its owner's place."""
    with reported(as_json):  # the kernel says what is wrong with an id
        body = OverrideRequest.model_construct(request_id=request_id, approved=approved, reason=reason)
        _decide(["override"], body, as_json)


def _decide(route: list[str], body: ResolveRequest, as_json: bool) -> None:
    with open_kernel(command_settings()) as kernel:
        answer = kernel.api("POST", "approvals", *route, json=body.model_dump())
    done = Resolution.model_validate_json(answer.content)
    print(answer.text if as_json else f"{'Approved' if done.approved else 'Denied'} {done.request_id}.")


def _lines(item: PendingApproval) -> list[str]:
    left = timedelta(seconds=max(0, round(item.expires_at - time.time())))
    detail = json.dumps(item.arguments, indent=2) if item.diff is None else item.diff.rstrip("\n")
    return [
        f"{item.request_id}  {item.action}  {item.agent_id or 'the gate'} on {item.task_id}  {left} left",
        f"  {item.summary}",
        *(f"    {line}" for line in detail.split("\n")),
        *(["  The rest of the diff is too long to show here. The dashboard has it."] if item.truncated else []),
        "",
    ]
