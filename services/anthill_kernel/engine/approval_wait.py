"""Suspends a turn whose call needs approval. After the verdict, any cell continues it from its last step."""

import json
from typing import Any

from anthill.contracts.turn.approvals import Clearance
from anthill.contracts.turn.turns import Outcome, TurnSpec
from anthill.events import Payload
from anthill.events.approvals import ApprovalRequested
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Turn

_SHOWN = 200


class ApprovalWait:
    """All of its state comes from the log, so a restart finds the turn where it was."""

    def __init__(self, colony: Colony[Any], turn: Turn) -> None:
        self._colony = colony
        self._approvals = colony.folds.approvals
        self._turn = turn
        self._id = turn.opened.turn_id

    @property
    def is_pending(self) -> bool:
        return self._approvals.holds(self._id)

    @property
    def key_suffix(self) -> str:
        """A suffix for the turn's queue key, so that each part between waits is a separate delivery."""
        answered = self._approvals.answered.get(self._id)
        return f":{len(answered)}" if answered else ""

    async def verdict(self) -> None:
        """Wait for the verdict. A withdrawal does not count as one, since the turn is about to be cancelled."""
        await self._colony.until(lambda: not (self.is_pending or self._colony.state.stopping))

    async def spec(self) -> TurnSpec:
        """The spec with which to run or continue the turn."""
        spec = await self._colony.fetch(self._turn.opened.spec, TurnSpec)
        verdicts = [(one.asked.ask, one.resolved) for one in self._approvals.answered.get(self._id, []) if one.resolved]
        refused = [(ask, resolved) for ask, resolved in verdicts if resolved.verdict != "approved"]
        clearance = Clearance(
            gated=spec.clearance.gated,
            permits=[ask.permit for ask, resolved in verdicts if resolved.verdict == "approved"],
            denials={
                ask.at_any_step: f"Refused, as {resolved.objection}\nGo on without it." for ask, resolved in refused
            },
            unpaid=any(ask.action == "cloud_escalation" for ask, _ in refused),
        )
        return spec.model_copy(update={"clearance": clearance})

    async def ask(self, outcome: Outcome) -> None:
        assert outcome.ask, "a turn that waits says what for"
        ask, opened, body = outcome.ask, self._turn.opened, await self._colony.keep(outcome)
        if ask.action == "cloud_escalation":
            summary = f"Call {ask.tool} on the paid back end {ask.arguments['backend']}, by {ask.arguments['by']}"
        elif ask.action == "outside_http":
            summary = f"{ask.arguments['method']} {ask.arguments['url']}"
        elif ask.action == "dependency_change":
            parts = (("install", ask.arguments["packages"]), ("remove", ask.arguments["removed"]))
            summary = "Dependencies: " + "; ".join(f"{verb} {', '.join(names)}" for verb, names in parts if names)
        else:
            summary = f"Call {ask.tool} with {json.dumps(ask.arguments, ensure_ascii=False)}"

        def requested() -> list[Payload]:
            request = ApprovalRequested(
                request_id=self._approvals.next_id(self._colony.state.id),
                task_id=opened.task_id,
                turn_id=self._id,
                ant_id=opened.ant_id,
                ask=ask,
                summary=summary[:_SHOWN] + "…" * (len(summary) > _SHOWN),
                body=body,
            )
            return [request] if self._id in self._colony.state.turns else []

        await self._colony.decide(requested, cause=self._turn.seq)
