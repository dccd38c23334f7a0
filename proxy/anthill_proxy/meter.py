"""Accumulates a reply as it streams in, and computes the tokens and cost to charge for it."""

import re
import time
from typing import Any

import orjson

from anthill.base.chunks import Assembly, Json, as_parts
from anthill.contracts.turn.models import estimate_tokens
from anthill_proxy.accounts import Reservation
from anthill_proxy.chat import Chat
from anthill_proxy.providers.keys import Redactor

MAX_REPLY_CHARACTERS = 2_000_000  # for a server that ignores max_tokens
_TEXT_PARTS = ("text", "output_text")
_THOUGHT = re.compile(r"^\s*(<think(ing)?>|\[THINK\])|</think>", re.IGNORECASE)


class Meter:
    def __init__(self) -> None:
        self.usage: dict[str, Any] | None = None
        self.finish_reason: str | None = None
        self.characters = 0
        self._reasoned = False
        self._text: list[str] = []
        self._other: list[str] = []
        self._assembly = Assembly()

    @property
    def text(self) -> str:
        return "".join(self._text)

    def was_cut_in_thought(self, written: int) -> bool:
        """Whether thinking used up the reply limit. It shows in a field, in tags, or as more tokens than text bytes."""
        if self.finish_reason != "length":
            return False
        return self._reasoned or bool(_THOUGHT.search(text := self.text)) or written > len(text.encode())

    def see(self, body: dict[str, Any]) -> None:
        """Takes in a chunk, or a whole answer."""
        self.usage = body.get("usage") or self.usage
        for choice in body.get("choices") or ():
            message = choice.get("delta") or choice.get("message") or {}
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            for key, value in message.items():
                if key == "content":
                    for part in as_parts(value):
                        kind = str(part.get("type", "text"))
                        self._note(kind in _TEXT_PARTS, kind, part.get("text") or part.get(kind))
                elif key != "role":
                    self._note(False, key, value)

    def _note(self, is_answer: bool, kind: str, value: object) -> None:
        if value:
            (self._text if is_answer else self._other).append(text := str(value))
            self.characters += len(text)
            self._reasoned |= kind.startswith(("reasoning", "thinking"))

    def charge(self, held: Reservation, chat: Chat, exact_prompt: int | None) -> None:
        """Sets the charge from the server's token counts, and estimates any count that the server left out."""
        read, written, total = (_count(self.usage, f"{part}_tokens") for part in ("prompt", "completion", "total"))
        held.estimated = not (read and (written or total > read or not self.characters))
        held.prompt = read or exact_prompt or chat.likely_prompt_tokens
        held.written = max(written, total - held.prompt)  # Gemini counts thinking in the total alone
        if held.estimated and not held.written:
            held.written = min(estimate_tokens("".join(self._text + self._other)), held.reply_tokens * chat.choices)
        cost = self.usage.get("cost") if isinstance(self.usage, dict) else None
        held.usd = cost if isinstance(cost, int | float) and 0 < cost < 10**6 else None

    def keep(self, chunk: Json) -> None:
        """Takes in a chunk of a reply that is to be `assembled`."""
        self._assembly.add(chunk)

    @property
    def message(self) -> Json:
        """What was kept so far."""
        choices = self._assembly.whole()["choices"]
        return (choices[0]["message"] if choices else {}) | {"role": "assistant", "content": self.text}

    def assembled(self, call_id: str, model: str, key: str) -> Json:
        message = self.message  # redacted again, since a key may have been split across chunks
        message = Redactor(key).reply(message, orjson.dumps(message))
        choices = [{"index": 0, "message": message, "finish_reason": self.finish_reason}]
        head = {"id": call_id, "object": "chat.completion", "created": int(time.time()), "model": model}
        counts = {name: _count(self.usage, name) for name in ("prompt_tokens", "completion_tokens")}
        return head | {"choices": choices, "usage": self.usage | counts if isinstance(self.usage, dict) else None}


def _count(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return int(count) if isinstance(count, int | float) and 0 < count < 10**12 else 0
