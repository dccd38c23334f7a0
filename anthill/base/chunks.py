"""Builds a chat completion from its streamed chunks. A wrong shape raises TypeError or a similar error."""

from typing import Any

import orjson

Json = dict[str, Any]
_NOT_CONCATENATED = frozenset(("role", "id", "type", "format"))
_DETAILS_IN_PIECES = ("reasoning.text", "reasoning.summary")


def as_parts(content: Any) -> list[Json]:
    """A message's content is a text, or a list of parts such as text and thinking."""
    parts = content if isinstance(content, list) else [content] if content else []
    return [part if isinstance(part, dict) else {"type": "text", "text": str(part)} for part in parts]


def is_json_object(text: Any) -> bool:
    try:
        return isinstance(orjson.loads(text), dict)
    except orjson.JSONDecodeError:
        return False


class Assembly:
    def __init__(self) -> None:
        self._head: Json = {}
        self._choices: dict[int, Json] = {}
        self._calls: dict[int, _Calls] = {}

    def add(self, chunk: Json) -> None:
        self._head |= {key: value for key, value in chunk.items() if value is not None}
        for part in chunk.get("choices") or ():
            index = part.get("index", 0)
            choice = self._choices.setdefault(
                index, {"index": index, "message": {"role": "assistant", "content": None}}
            )
            delta = dict(part.get("delta") or {})
            for call in delta.pop("tool_calls", None) or ():
                self._calls.setdefault(index, _Calls()).add(dict(call))
            for detail in delta.pop("reasoning_details", None) or ():
                _add_detail(choice["message"].setdefault("reasoning_details", []), dict(detail))
            _extend(choice, {"message": delta, "logprobs": part.get("logprobs")})
            choice |= {key: value for key, value in part.items() if key not in ("delta", "logprobs") and value}

    def whole(self) -> Json:
        for index, calls in self._calls.items():
            self._choices[index]["message"]["tool_calls"] = calls.whole
        choices = [self._choices[index] for index in sorted(self._choices)]
        return self._head | {"object": "chat.completion", "choices": choices}


class _Calls:
    """Servers may number a reply's calls, leave the numbers out, or give all of them the same one."""

    def __init__(self) -> None:
        self.whole: list[Json] = []
        self._open: dict[object, Json] = {}

    def add(self, part: Json) -> None:
        index, given = part.pop("index", None), part.pop("function", None)
        function = dict(given) if isinstance(given, dict) else {"name": given}
        name, arguments = str(function.pop("name", None) or ""), function.pop("arguments", None)
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else orjson.dumps(arguments).decode()
        call = self._continued(index, part.get("id"), name, arguments)
        if call is None:
            self.whole.append(call := {"function": {"name": "", "arguments": ""}})
        self._open[index] = self._open[None] = call
        held = call["function"]
        if name != held["name"]:  # some servers repeat it in each part
            held["name"] += name
        held["arguments"] += arguments
        held |= function
        call |= {key: value for key, value in part.items() if value is not None and not call.get(key)}

    def _continued(self, index: object, call_id: object, name: str, arguments: str) -> Json | None:
        if index is None and call_id:
            return next((call for call in self.whole if call.get("id") == call_id), None)
        call = self._open.get(index)
        if call is None or not name:
            return call
        if call_id and call.get("id") and call_id != call["id"]:
            return None
        so_far = call["function"]["arguments"]
        has_ended = (index is None or arguments.strip()) and so_far.rstrip().endswith("}") and is_json_object(so_far)
        return None if has_ended else call


def _add_detail(details: list[Json], detail: Json) -> None:
    """OpenRouter streams a block of reasoning in pieces, and wants it back whole, with its signature."""
    last = details[-1] if details else {}
    is_same = all(last.get(key) == detail.get(key) for key in ("type", "index")) and not last.get("signature")
    if is_same and detail.get("type") in _DETAILS_IN_PIECES:
        _extend(last, detail)
    else:
        details.append(detail)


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
