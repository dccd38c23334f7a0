"""Chat messages, model facts and spend as the proxy reports them, and token estimates that need no tokenizer."""

import json
import re
from collections.abc import Iterable
from operator import not_
from typing import Any, Literal

from pydantic import Field

from anthill.base.wire import ColonyId, Wire

TurnId = ColonyId
Reasoning = Literal["none", "low", "medium", "high"]
Mode = Literal["agent", "quick"]
ModeChoice = Literal["auto", "agent", "quick"]

# Roughly the pieces that byte-pair vocabularies make of code. It is meant to err on the high side.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,3}|\d| ?[!-/:-@\[-`{-~]{1,2}|\s{1,16}|.", re.ASCII | re.DOTALL)
_MESSAGE_OVERHEAD = 8


class Message(Wire):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: list[dict[str, Any]] = Field(default=[], exclude_if=not_)
    """An assistant's native calls, in OpenAI's shape, with any fields of the provider's."""
    tool_call_id: str = Field(default="", exclude_if=not_)
    """The call that a tool's message answers."""
    provider_fields: dict[str, Any] = Field(default={}, exclude_if=not_)
    """Whatever else came in an assistant's message, such as its reasoning. It is sent back unchanged."""

    def as_sent(self) -> dict[str, Any]:
        return self.model_dump(exclude={"provider_fields"}) | self.provider_fields


class ModelInfo(Wire):
    name: str
    window: int
    """Tokens of prompt and reply that one call can hold."""
    slots: int
    """Calls that the server works on at once."""
    prefill: bool
    """Whether the server continues a trailing assistant message."""
    pin: str | None = None
    """If it was asked for by name: the proxy's own name for it, which stays the same when tiers change."""
    tools: bool | None = None
    """Whether it can make native tool calls. Null if its server does not say."""
    parameters: int | None = None
    """Its size, if its server or its name says."""
    mode: ModeChoice = "auto"
    """What the models file sets for it."""


class Spend(Wire):
    tokens: int = 0
    estimated_tokens: int = 0
    """The part of `tokens` for which the model server gave no count."""
    model_calls: int = 0
    usd: float = 0
    """What the calls with a known price cost, in US dollars."""
    unpriced_tokens: int = 0
    """The part of `tokens` whose price is unknown, and so is not in `usd`."""

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(**{name: round(amount + getattr(other, name), 9) for name, amount in self})


class TurnSpend(Wire):
    colony: Spend
    """All that the turn's colony has spent so far."""
    turn: Spend
    """The turn's own calls, cancelled ones included."""


class LiveReply(Wire):
    state: Literal["queued", "reading", "writing", "idle"]
    """The call waits for a slot, a limit or a retry; the model reads the prompt; it writes; or no call is open."""
    text: str = ""
    """What the model has written in this call, after any prefill. The last 65,536 characters."""


class SlotUse(Wire):
    busy: int
    """Slots that turns hold, in all colonies."""
    total: int
    """0 until a colony has found its model."""


class Calls(Wire):
    ants: list[str]
    """The ants that are waiting for the model: for its reply, for a retry or for room in a limit."""


def dollars(usd: float) -> str:
    """In cents, or as finely as a small sum needs."""
    whole, _, fraction = f"{usd:,.{2 if usd >= 1 else 4 if usd >= 0.001 else 9}f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def as_chat(opening: list[Message], said: Iterable[Message]) -> list[Message]:
    """The messages of a conversation's steps, after its opening, in a form that every chat template takes."""
    messages = list(opening)
    for one in said:
        is_text = one.role == "tool" and not one.tool_call_id
        message = Message(role="user", content=f"<tool_response>\n{one.content}\n</tool_response>") if is_text else one
        # Some templates refuse a user's message after another, or after a tool's. Others drop earlier reasoning.
        if message.role == "user" and messages and messages[-1].role in ("user", "tool"):
            joined = f"{messages[-1].content}\n\n{message.content}"
            messages[-1] = messages[-1].model_copy(update={"content": joined})
        else:
            messages.append(message)
    return messages


def estimate_tokens(text: str) -> int:
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_PIECE.findall(text)) + extra_bytes


def estimate_prompt(messages: Iterable[Message]) -> int:
    return sum(estimate_tokens(message.content + _beside_content(message)) + _MESSAGE_OVERHEAD for message in messages)


def _beside_content(message: Message) -> str:
    return "".join(
        json.dumps(part, ensure_ascii=False) for part in (message.tool_calls, message.provider_fields) if part
    )
