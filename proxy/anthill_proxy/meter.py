"""Accumulates a reply as it streams in, and computes the tokens and cost to charge for it."""

import re
import time
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson

from anthill.base.chunks import Assembly, Json, as_parts
from anthill.contracts.turn.models import estimate_tokens
from anthill_proxy.accounts import Reservation
from anthill_proxy.chat import text_of
from anthill_proxy.prompt_size import PromptSize
from anthill_proxy.providers.keys import Redactor

# For a server that ignores max_tokens. The second also counts the JSON around each piece of a call or of reasoning.
_MAX_CHARACTERS, _MAX_WRAPPED_CHARACTERS = 2_000_000, 32 * 2**20
_TEXT_PARTS = ("text", "output_text")
_THOUGHT = re.compile(r"^\s*(<think(ing)?>|\[THINK\])|</think>", re.IGNORECASE)


class Meter:
    def __init__(self) -> None:
        self.usage: dict[str, Any] | None = None
        self.finish_reason: str | None = None
        self.characters = 0
        self._wrapped_characters = 0
        self._reasoned = False
        self._pieces: list[tuple[str, str]] = []
        """The kind and the text of each. The answer's kind is empty."""
        self._assembly = Assembly()

    @property
    def text(self) -> str:
        return "".join(text for kind, text in self._pieces if not kind)

    @property
    def all_written(self) -> str:
        """Reasoning, text and tool calls, in the order that they came."""
        runs = ("".join(text for _, text in run) for _, run in groupby(self._pieces, itemgetter(0)))
        return "\n".join(run.lstrip("\n") for run in runs)

    @property
    def is_too_long(self) -> bool:
        return self.characters > _MAX_CHARACTERS or self._wrapped_characters > _MAX_WRAPPED_CHARACTERS

    def was_cut_in_thought(self, written: int) -> bool:
        """Whether thinking used up the reply limit. It shows in a field, in tags, or as more tokens than text bytes."""
        if self.finish_reason != "length":
            return False
        return self._reasoned or bool(_THOUGHT.search(text := self.text)) or written > len(text.encode())

    def see(self, body: Json, *, keep: bool = False) -> None:
        """Takes in a chunk, or a whole answer. `keep` is for the chunks of a reply that is to be `assembled`."""
        if keep:
            self._assembly.add(body)
        self.usage = body.get("usage") or self.usage
        for choice in body.get("choices") or ():
            message = choice.get("delta") or choice.get("message") or {}
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            for key, value in message.items():
                if key == "content":
                    for part in as_parts(value):
                        kind = str(part.get("type", "text"))
                        self._note("" if kind in _TEXT_PARTS else kind, part.get("text") or part.get(kind))
                elif key != "role" and value:
                    self._wrapped_characters += len(str(value))
                    if key == "tool_calls":
                        self._note(key, "".join(map(_call_text, value)))
                    elif key == "reasoning" or not (key.startswith("reasoning") and message.get("reasoning")):
                        self._note(key, text_of(value))  # reasoning may come twice, under two names

    def _note(self, kind: str, value: object) -> None:
        if value:
            self._pieces.append((kind, text := str(value)))
            self.characters += len(text)
            self._reasoned |= kind.startswith(("reasoning", "thinking"))

    def charge(self, held: Reservation, size: PromptSize, exact_prompt: int | None) -> None:
        """Sets the charge from the server's token counts, and estimates any count that the server left out."""
        read, written, total = (_count(self.usage, f"{part}_tokens") for part in ("prompt", "completion", "total"))
        held.estimated = not (read and (written or total > read or not self.characters))
        held.prompt = read or exact_prompt or size.likely
        held.written = max(written, total - held.prompt)  # Gemini counts thinking in the total alone
        if held.estimated and not held.written:
            held.written = min(estimate_tokens("".join(text for _, text in self._pieces)), held.most_written)
        cost = self.usage.get("cost") if isinstance(self.usage, dict) else None
        held.usd = cost if isinstance(cost, int | float) and 0 < cost < 10**6 else None

    @property
    def prompt_tokens(self) -> int:
        """The server's count, or 0."""
        return _count(self.usage, "prompt_tokens")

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


def _call_text(part: Json) -> str:
    function = part["function"] if isinstance(part.get("function"), dict) else {}
    return (f"\n{name} " if (name := function.get("name")) else "") + text_of(function.get("arguments"))


def _count(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return int(count) if isinstance(count, int | float) and 0 < count < 10**12 else 0
