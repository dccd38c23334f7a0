"""Fits a longer prompt into an existing turn spec, by lowering its limit on reply tokens."""

from anthill.contracts.turn.models import Message, estimate_prompt, estimate_tokens
from anthill.contracts.turn.turns import EditsFormat, TurnSpec


def with_messages(spec: TurnSpec, messages: list[Message]) -> TurnSpec | None:
    """None if the reply would have to give up more than half of its room."""
    prefill = estimate_tokens(spec.reply.prefill) if isinstance(spec.reply, EditsFormat) else 0
    reply = min(spec.max_reply_tokens, spec.window - estimate_prompt(messages) - prefill)
    if 2 * reply < spec.max_reply_tokens:
        return None
    return spec.model_copy(update={"messages": messages, "max_reply_tokens": reply})
