"""Turns a conversation's steps into the next prompt. It only grows, until old output is masked in one large batch."""

from contextlib import suppress
from dataclasses import dataclass

from anthill.base.errors import Refusal
from anthill.contracts.turn.models import Message, as_chat, estimate_prompt
from anthill.contracts.turn.turns import Step
from anthill_cells.replies.thinking import without_thinking

_MASK = "[Removed to save room.]"
_SHORT_OUTPUT = 200


@dataclass(frozen=True)
class Prompt:
    messages: list[Message]
    tokens: int
    masked: int = 0
    thoughts_masked: int = 0


def next_prompt(opening: list[Message], steps: list[Step], window: int, overhead: int) -> Prompt:
    """`overhead` is the tokens of the tools' schemas. Masking waits until under a fifth of the window is free."""
    counted = next((at for at in reversed(range(len(steps))) if steps[at].prompt_tokens), None)
    if counted is None:
        messages = _render(opening, steps, 0, 0)
        prompt = Prompt(messages, overhead + estimate_prompt(messages))
    else:
        last, added = steps[counted], _render([], steps[counted:], 0, 0)
        known = 0 if last.unsent else last.reply_tokens
        tokens = last.prompt_tokens + known + estimate_prompt(added[bool(known) :])
        masks = last.masked, last.thoughts_masked
        prompt = Prompt(_render(opening, steps, *masks), tokens, *masks)
    return shrunk(prompt, opening, steps, window // 2) if window - prompt.tokens < window // 5 else prompt


def shrunk(prompt: Prompt, opening: list[Message], steps: list[Step], tokens: int) -> Prompt:
    """Masks the fewest steps that bring it down to `tokens`. The last reply keeps its results, if not its reasoning."""
    last = max((at for at, step in enumerate(steps) if step.number), default=0)
    whole, masked, thoughts_masked = _size(prompt.messages), prompt.masked, prompt.thoughts_masked
    left = whole
    while masked < last and left * prompt.tokens > tokens * whole:
        step = steps[masked : masked + 1]
        left -= _size(_render([], step, 0, masked < thoughts_masked)) - _size(_render([], step, 1, 1))
        masked += 1
    thoughts_masked = len(steps) if left * prompt.tokens > tokens * whole else max(masked, thoughts_masked)
    messages = _render(opening, steps, masked, thoughts_masked)
    return Prompt(messages, prompt.tokens * _size(messages) // whole, masked, thoughts_masked)


def _size(messages: list[Message]) -> int:
    return sum(len(message.model_dump_json()) for message in messages)


def _render(opening: list[Message], steps: list[Step], masked: int, thoughts_masked: int) -> list[Message]:
    def as_sent(at: int, message: Message) -> Message:
        if at < masked and message.role == "tool" and len(message.content) > _SHORT_OUTPUT:
            return message.model_copy(update={"content": _MASK})
        return _without_thoughts(message) if at < thoughts_masked and message.role == "assistant" else message

    return as_chat(opening, (as_sent(at, one) for at, step in enumerate(steps) for one in step.messages[step.unsent :]))


def _without_thoughts(message: Message) -> Message:
    """The keys stay, since some servers require them. Reasoning that is signed is no plain string, and stays whole."""
    emptied = {key: "" for key in ("reasoning", "reasoning_content") if key in message.provider_fields}
    content = message.content
    with suppress(Refusal):
        content = without_thinking(content)
    return message.model_copy(update={"content": content, "provider_fields": message.provider_fields | emptied})
