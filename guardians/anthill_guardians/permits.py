"""Enforces approvals: a gated call needs a permit for exactly that call, and each permit works once."""

from fastapi import Request

from anthill.contracts.turn.approvals import ApprovalNeeded, Ask
from anthill.contracts.turn.grants import Grant


def require_approval(request: Request, ask: Ask) -> None:
    """Call this just before the effect. A permit is marked as spent on disk, so no crash can repeat the effect."""
    grant: Grant | None = request.state.caller.grant
    if grant is None or ask.action not in grant.clearance.gated:
        return
    if not (given := grant.clearance.permits.count(ask.permit)):
        raise ApprovalNeeded(ask)
    spent = request.app.state.context.folder / grant.colony_id / "permits"
    spent.mkdir(parents=True, exist_ok=True)
    try:
        (spent / f"{grant.turn_id}-{ask.permit}-{given}").touch(exist_ok=False)
    except FileExistsError:
        raise ApprovalNeeded(ask) from None
