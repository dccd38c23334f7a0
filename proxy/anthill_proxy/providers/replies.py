"""Converts a reply between its whole and streamed forms. A wrong shape raises TypeError or a similar error."""

import json
from typing import Any

import orjson

Json = dict[str, Any]
_MAX_CHOICES = 1024
_NOT_CONCATENATED = frozenset(("role", "id", "type"))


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
            return choice.get("error") or {"message": "The reply ended with an error."}
    return None


def as_parts(content: Any) -> list[Json]:
    """A message's content is a text, or a list of parts such as text and thinking."""
    parts = content if isinstance(content, list) else [content] if content else []
    return [part if isinstance(part, dict) else {"type": "text", "text": str(part)} for part in parts]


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


class Assembly:
    """Builds the whole answer from its chunks."""

    def __init__(self) -> None:
        self._head: Json = {}
        self._choices: dict[int, Json] = {}
        self._calls: dict[int, dict[object, Json]] = {}

    def add(self, chunk: Json) -> None:
        self._head |= {key: value for key, value in chunk.items() if value is not None}
        for part in chunk.get("choices") or ():
            index = part.get("index", 0)
            choice = self._choices.setdefault(
                index, {"index": index, "message": {"role": "assistant", "content": None}}
            )
            delta = dict(part.get("delta") or {})
            for call in delta.pop("tool_calls", None) or ():
                self._add_call(self._calls.setdefault(index, {}), dict(call))
            _extend(choice, {"message": delta, "logprobs": part.get("logprobs")})
            choice |= {key: value for key, value in part.items() if key not in ("delta", "logprobs") and value}

    def whole(self) -> Json:
        for index, calls in self._calls.items():
            self._choices[index]["message"]["tool_calls"] = list(calls.values())
        choices = [self._choices[index] for index in sorted(self._choices)]
        return self._head | {"object": "chat.completion", "choices": choices}

    @staticmethod
    def _add_call(calls: dict[object, Json], call: Json) -> None:
        # Where calls are not numbered, an id starts a new one, and a part without one continues the last.
        place = call.pop("index", None)
        if place is None:
            place = call.get("id") or next(reversed(calls), 0)
        _extend(calls.setdefault(place, {}), call)


def _extend(held: Json, more: Json) -> None:
    for key, value in more.items():
        if isinstance(value, dict):
            _extend(held.setdefault(key, {}), value)
        elif isinstance(value, str | list) and held.get(key):
            if key == "content" and type(value) is not type(held[key]):  # one stream may use both forms
                held[key] = as_parts(held[key]) + as_parts(value)
            elif key not in _NOT_CONCATENATED:
                held[key] = held[key] + value
        elif value is not None:
            held[key] = value
