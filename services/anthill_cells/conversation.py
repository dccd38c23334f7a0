"""A turn's conversation with the model: keeps the transcript, and requests each reply in the turn's format."""

from dataclasses import replace
from typing import Any

from anthill.base.errors import AnthillError
from anthill.contracts.turn.models import Message, estimate_prompt
from anthill.contracts.turn.terms import ADDRESS_CHANGED
from anthill.contracts.turn.turns import EditsFormat, JsonFormat, Outcome, OutcomeKind, TurnSpec
from anthill_cells.model import ModelClient, Reply
from anthill_cells.replies.prefill import continued

_PROXY_ERRORS: dict[str, OutcomeKind] = {
    "OVER_BUDGET": "over_budget",
    "OVERFLOW": "overflow",
    "MODEL_REFUSED": "model_refused",
    "MODEL_BILLING": "model_refused",
    "PRICE_UNKNOWN": "model_refused",
    ADDRESS_CHANGED: "address_changed",
}


class NoReply(Exception):
    def __init__(self, error: AnthillError) -> None:
        super().__init__(str(error))
        self.kind: OutcomeKind = _PROXY_ERRORS.get(error.code, "model_down")


class Conversation:
    def __init__(self, spec: TurnSpec, model: ModelClient) -> None:
        self._spec = spec
        self._model = model
        self._transcript = list(spec.transcript)
        self._route = list(spec.route)

    @property
    def room(self) -> int:
        """Tokens that are left for the result of an action."""
        spec = self._spec
        return spec.window - spec.max_reply_tokens - estimate_prompt(spec.messages + self._transcript)

    def steps_left(self) -> range:
        return range(len(self._transcript) // 2, self._spec.max_steps)

    async def ask(self, step: int) -> Reply:
        if len(self._transcript) % 2:  # resumed after an approval: reuse the reply that asked for the action
            return Reply(self._transcript[-1], cut_off=False)
        try:
            reply = await self._in_format(step)
        except AnthillError as error:
            raise NoReply(error) from error
        self._route += reply.route
        self._transcript.append(Message(role="assistant", content=reply.text))
        return reply

    def tell(self, result: str) -> None:
        self._transcript.append(Message(role="user", content=result))

    def end(self, outcome: Outcome) -> Outcome:
        return outcome.model_copy(update={"transcript": self._transcript, "route": list(dict.fromkeys(self._route))})

    async def _in_format(self, step: int) -> Reply:
        match self._spec.reply:
            case JsonFormat(json_schema=schema):
                return await self._under_schema(step, schema)
            case EditsFormat(prefill=prefill, stop=stops) if prefill:
                return await self._after_prefill(step, prefill, stops)
            case _:
                return await self._complete(step)

    async def _under_schema(self, step: int, schema: dict[str, Any]) -> Reply:
        wanted = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        try:
            return await self._complete(step, response_format=wanted)
        except AnthillError as error:
            if error.code != "MODEL_REFUSED":
                raise
        return await self._complete(step)  # the server may only have refused the schema

    async def _after_prefill(self, step: int, prefill: str, stops: list[str]) -> Reply:
        reply = await self._complete(step, Message(role="assistant", content=prefill), stop=stops)
        return replace(reply, message=Message(role="assistant", content=continued(prefill, reply.text, stops)))

    async def _complete(self, step: int, *more: Message, **options: Any) -> Reply:
        spec = self._spec
        options |= {"max_tokens": spec.max_reply_tokens, "temperature": spec.temperature, "seed": spec.seed}
        return await self._model.complete(step, [*spec.messages, *self._transcript, *more], **options)
