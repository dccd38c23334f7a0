"""Holds back an ant's call until a person has said yes to exactly that call. One yes lets it through once."""

from fastapi import Request

from anthill.contracts.turn.approvals import ApprovalNeeded, Ask
from anthill.contracts.turn.grants import Grant


def require_approval(request: Request, ask: Ask) -> None:
    """Call it last before the effect. A permit is spent on disk, so that no crash lets the effect happen twice."""
    grant: Grant | None = request.state.caller.grant
    if grant is None or ask.action not in grant.clearance.gated:
        return
    if not (given := grant.clearance.permits.count(ask.permit)):
        raise ApprovalNeeded(ask)
    spent = request.app.state.site.folder / grant.colony_id / "permits"
    spent.mkdir(parents=True, exist_ok=True)
    try:
        (spent / f"{grant.turn_id}-{ask.permit}-{given}").touch(exist_ok=False)
    except FileExistsError:
        raise ApprovalNeeded(ask) from None
