"""Decodes and checks a server's reply, and streams a whole one. A wrong shape raises TypeError or the like."""

import json
from typing import Any

import orjson

from anthill.base.chunks import Json

_MAX_CHOICES = 1024


def decode(raw: bytes) -> Any:
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        # Small models write broken UTF-8 and half surrogate pairs, which nothing downstream could encode.
        lenient = json.loads(raw.decode(errors="replace"), parse_constant=lambda _: None)
        return orjson.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))


def error_in(body: Any) -> Any:
    """The error that a body reports, whatever its status was."""
    if isinstance(body, list) and body:
        body = body[0]
    if body.get("error") or body.get("object") == "error":
        return body.get("error") or body
    for choice in body.get("choices") or ():
        if choice.get("error") or choice.get("finish_reason") == "error":
            reason = choice.get("native_finish_reason") or "an error"
            return choice.get("error") or {"message": f"The reply ended with {reason}."}
    return None


class Progress:
    """Tracks whether a stream has produced output, and whether every choice has finished."""

    def __init__(self, *, adds_usage: bool) -> None:
        self._adds_usage = adds_usage
        self._counted = 0
        self._ended: dict[int, bool] = {}
        self.has_written = False

    @property
    def is_complete(self) -> bool:
        return bool(self._ended) and all(self._ended.values())

    def note(self, chunk: Json) -> bool:
        """Returns whether the model wrote anything in this chunk. With `adds_usage`, usage becomes a running total."""
        if self._adds_usage and (usage := chunk.get("usage")):
            self._counted += usage["completion_tokens"]
            usage |= {"completion_tokens": self._counted, "total_tokens": usage["prompt_tokens"] + self._counted}
        wrote = False
        for choice in chunk.get("choices") or ():
            index, ended = choice.get("index", 0), bool(choice.get("finish_reason"))
            self._ended[index] = ended or self._ended.get(index, False)
            if len(self._ended) > _MAX_CHOICES:
                raise ValueError("too many choices")
            wrote = any(value for key, value in (choice.get("delta") or {}).items() if key != "role") or ended or wrote
        self.has_written |= wrote
        return wrote


def checked(whole: Json) -> Json:
    if not whole["choices"] or not all(isinstance(choice["message"], dict) for choice in whole["choices"]):
        raise TypeError("no message")
    return whole


def as_chunks(whole: Json) -> list[Json]:
    head = {key: value for key, value in whole.items() if key != "usage"} | {"object": "chat.completion.chunk"}
    choices = []
    for index, choice in enumerate(whole["choices"]):
        delta = dict(choice["message"])
        if delta.get("tool_calls"):
            delta["tool_calls"] = [{"index": number} | call for number, call in enumerate(delta["tool_calls"])]
        rest = {key: value for key, value in choice.items() if key != "message"}
        choices.append({"index": index, **rest, "delta": delta, "finish_reason": rest.get("finish_reason") or "stop"})
    usage: list[Json] = [head | {"choices": [], "usage": whole["usage"]}] if whole.get("usage") else []
    return [head | {"choices": choices}, *usage]
