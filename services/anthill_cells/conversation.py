"""A conversation's steps. The kernel's log has each one before the next begins, so any cell can go on from there."""

from collections.abc import Awaitable
from typing import Any, TypeVar

from anthill.base.errors import AnthillError
from anthill.contracts.turn.approvals import MustWait
from anthill.contracts.turn.models import Message
from anthill.contracts.turn.terms import ADDRESS_CHANGED
from anthill.contracts.turn.turns import Outcome, OutcomeKind, Report, Step
from anthill.store.turn_queue import Delivery
from anthill_cells.model import ModelClient, Reply

T = TypeVar("T")
_PROXY_ERRORS: dict[str, OutcomeKind] = {
    "OVER_BUDGET": "over_budget",
    "OVERFLOW": "overflow",
    "MODEL_REFUSED": "model_refused",
    "MODEL_BILLING": "model_refused",
    "PRICE_UNKNOWN": "model_refused",
    "NO_TOOLS": "no_tools",
    ADDRESS_CHANGED: "address_changed",
}


class NoReply(Exception):
    def __init__(self, error: AnthillError) -> None:
        super().__init__(str(error))
        self.code = error.code
        self.kind: OutcomeKind = _PROXY_ERRORS.get(error.code, "model_down")


class Denied(Exception):
    """A person did not approve a call. The message is for the ant."""


class Conversation:
    def __init__(self, delivery: Delivery, model: ModelClient) -> None:
        self.spec = delivery.spec
        self.away = delivery.away
        self.steps: list[Step] = []
        self.must_pause = False
        self._delivery = delivery
        self._model = model
        self._route: list[str] = []
        """That of the calls since the last step."""

    @property
    def commit(self) -> str:
        return self.steps[-1].commit if self.steps else self.spec.commit

    @property
    def replies(self) -> list[Step]:
        """The steps that the model made."""
        return [step for step in self.steps if step.number]

    async def resume(self) -> None:
        """A pause waits for the open step, whose reply may be paid for already."""
        if self.spec.resumes or self._delivery.is_repeat:
            self.steps = (await self._delivery.report(Report(index=0))).steps

    async def complete(self, messages: list[Message], **options: Any) -> Reply:
        """After a crash or an approval, the proxy gives the open step's reply again, at no cost."""
        await self._delivery.fence()
        try:
            reply = await self._model.complete(len(self.replies), messages, **options)
        except AnthillError as error:
            raise NoReply(error) from error
        self._route += reply.route
        return reply

    async def cleared(self, call: Awaitable[T]) -> T:
        """Raises `MustWait` for a call that needs approval, and `Denied` once that has been refused."""
        try:
            return await call
        except MustWait as wait:
            if denial := self.spec.clearance.denials.get(wait.ask.at_any_step):
                raise Denied(denial) from None
            raise

    async def record(self, step: Step) -> None:
        step = step.model_copy(update={"number": len(self.replies) + 1, "route": self._route})
        directions = await self._delivery.report(Report(index=len(self.steps), step=step))
        self.steps.append(step)
        self.steps[directions.index :] = directions.steps
        self.must_pause, self._route = directions.pause, []

    def end(self, outcome: Outcome) -> Outcome:
        own = self.steps[len(self.spec.earlier_steps) :]
        route = [*(hop for step in own for hop in step.route), *self._route]
        return outcome.model_copy(update={"route": list(dict.fromkeys(route))})
