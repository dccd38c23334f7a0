"""Resolves each approval request once: by a person's decision, by time-out, or by withdrawal when it is obsolete."""

import asyncio
import logging
import time
from functools import partial

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.keys import Caller
from anthill.contracts.turn.approvals import ResolveRequest
from anthill.events import Payload
from anthill.events.approvals import ApprovalResolved
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.state.approvals import Request

logger = logging.getLogger(__name__)
_SWEEP_SECONDS = 1


class Resolver:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout

    def deadline(self, request: Request) -> float:
        return request.ts + self._timeout

    def waiting(self, colony: AnyColony) -> list[Request]:
        """The requests that a person can still decide."""
        return [request for request in colony.folds.approvals.pending.values() if not self._expiry(colony, request)]

    async def resolve(
        self, colony: AnyColony, request_id: str, answer: ResolveRequest, caller: Caller, *, override: bool = False
    ) -> None:
        approvals = colony.folds.approvals
        who = {"decided_by": caller.name, "key_id": caller.key_id, "override": override}

        def resolved() -> list[Payload]:
            request, verdict = approvals.pending.get(request_id), approvals.verdicts.get(request_id)
            if request and (expiry := self._expiry(colony, request)):  # the next sweep records it
                verdict = expiry.verdict
            if verdict:
                cause = f"Approval {request_id} is decided already: {verdict.replace('_', ' ')}."
                raise AnthillError(cause, "APPROVAL_DECIDED", 409)
            if request is None:
                raise not_found(request_id)
            return [request.resolution("approved" if answer.approved else "denied", answer.reason or "", **who)]

        await colony.decide(resolved, cause=None)

    async def sweep(self, colony: AnyColony) -> None:
        """Records the requests that have timed out or become obsolete."""
        for request in list(colony.folds.approvals.pending.values()):
            await colony.decide(partial(self._expiry_events, colony, request), cause=request.moot_since or request.seq)

    def _expiry_events(self, colony: AnyColony, request: Request) -> list[Payload]:
        is_open = not (request.resolved or colony.state.ending)
        return [expiry] if is_open and (expiry := self._expiry(colony, request)) else []

    def _expiry(self, colony: AnyColony, request: Request) -> ApprovalResolved | None:
        if request.moot_since:
            return _withdrawal(colony, request)
        if time.time() >= self.deadline(request):
            return request.resolution("timed_out", f"Nobody answered in {self._timeout:g} s.")
        return None


async def withdraw_all(colony: AnyColony) -> None:
    state, pending = colony.state, colony.folds.approvals.pending

    def cause(withdrawal: Payload) -> int:
        assert isinstance(withdrawal, ApprovalResolved)
        return pending[withdrawal.request_id].moot_since or state.seq

    await colony.decide(lambda: [_withdrawal(colony, request) for request in pending.values()], cause=cause)


def not_found(request_id: str) -> AnthillError:
    return AnthillError(f"There is no approval {request_id}.", "APPROVAL_NOT_FOUND", 404)


def _withdrawal(colony: AnyColony, request: Request) -> ApprovalResolved:
    is_obsolete = request.moot_since and not colony.state.stopping
    return request.resolution("withdrawn", "Its work was set aside." if is_obsolete else "The colony is ending.")


async def expire_requests(colonies: Colonies, resolver: Resolver) -> None:
    """Runs for as long as the kernel does. With nothing pending, it looks only at memory."""
    while True:
        for colony in colonies.unfinished:
            try:
                await resolver.sweep(colony)
            except Exception:
                logger.exception("Lapsed approvals of colony %s are not recorded yet", colony.state.id)
        await asyncio.sleep(_SWEEP_SECONDS)
