"""Turns a conversation's steps into the next prompt. It only grows, until old output is masked in one large batch."""

from dataclasses import dataclass

from anthill.contracts.turn.models import Message, as_chat, estimate_prompt
from anthill.contracts.turn.turns import Step

_MASK = "[Removed to save room.]"
_SHORT_OUTPUT = 200


@dataclass(frozen=True)
class Prompt:
    messages: list[Message]
    tokens: int
    masked: int


def next_prompt(opening: list[Message], steps: list[Step], window: int, overhead: int) -> Prompt:
    """`overhead` is the tokens of the tools' schemas. Masking waits until under a fifth of the window is free."""
    masked = max((step.masked for step in steps), default=0)
    messages = _render(opening, steps, masked)
    counted = next((at for at in reversed(range(len(steps))) if steps[at].prompt_tokens), None)
    if counted is None:
        tokens = overhead + estimate_prompt(messages)
    else:
        tokens = steps[counted].prompt_tokens + estimate_prompt(_render([], steps[counted:], 0))
    prompt = Prompt(messages, tokens, masked)
    return shrunk(prompt, opening, steps, window // 2) if window - tokens < window // 5 else prompt


def shrunk(prompt: Prompt, opening: list[Message], steps: list[Step], tokens: int) -> Prompt:
    """Masks the fewest steps that bring it down to `tokens`. The model must still see what its last reply led to."""
    last = max((at for at, step in enumerate(steps) if step.number), default=0)
    whole, masked = _size(prompt.messages), prompt.masked
    left = whole
    while masked < last and left * prompt.tokens > tokens * whole:
        left -= _size(_render([], [steps[masked]], 0)) - _size(_render([], [steps[masked]], 1))
        masked += 1
    return Prompt(_render(opening, steps, masked), prompt.tokens * left // whole, masked)


def _size(messages: list[Message]) -> int:
    return sum(len(message.model_dump_json()) for message in messages)


def _render(opening: list[Message], steps: list[Step], masked: int) -> list[Message]:
    sent = ((at, message) for at, step in enumerate(steps) for message in step.messages[step.unsent :])
    return as_chat(opening, (_masked(message) if at < masked else message for at, message in sent))


def _masked(message: Message) -> Message:
    if message.role == "tool" and len(message.content) > _SHORT_OUTPUT:
        return message.model_copy(update={"content": _MASK})
    # The keys stay, since some servers require them. Reasoning that is signed is no plain string, and stays whole.
    reasoning = {key: "" for key in ("reasoning", "reasoning_content") if key in message.provider_fields}
    return message.model_copy(update={"provider_fields": message.provider_fields | reasoning})
