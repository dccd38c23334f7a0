"""A chat completion request, parsed only as far as the limits need. Other fields go to the model server unchanged."""

from functools import cached_property
from typing import Any

import orjson

from anthill.base.errors import AnthillError

_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_OTHER_CHOICES = ("n_cmpl", "best_of")
_SET_BY_PROXY = ("model", "stream", "stream_options", *_LIMIT_NAMES)
MAX_CHOICES = 128
_PREFIX_CHARACTERS = 1024
# What a server may add to the text that it is sent: a default system prompt, instructions for tools, and for a picture
# or a file that a few bytes can name.
_TEMPLATE_TOKENS, _TOOLS_TOKENS, _ATTACHMENT_TOKENS = 64, 600, 50_000


class Chat:
    def __init__(self, body: Any) -> None:
        if not isinstance(body, dict):
            raise AnthillError("The body must be a JSON object.")
        self.messages: list[dict[str, Any]] = body.get("messages")  # type: ignore[assignment]
        if not (self.messages and isinstance(self.messages, list) and all(map(_is_message, self.messages))):
            raise AnthillError("messages: it must be a list of one or more objects, each with a role.")
        self.model: str | None = body.get("model")
        if not isinstance(self.model, str | None):
            raise AnthillError("model: it must be a string.")
        self.stream = bool(body.get("stream"))
        options = body.get("stream_options")
        self.wants_usage = isinstance(options, dict) and bool(options.get("include_usage"))
        self.reply_limit = min(filter(None, (_count(body, name, 10**9) for name in _LIMIT_NAMES)), default=None)
        self.choices = max(_count(body, name, MAX_CHOICES) or 1 for name in ("n", *_OTHER_CHOICES))
        # llama.cpp's own name for the limit would win over ours.
        if predict := _count(body, "n_predict", 10**9, least=-1):
            self.reply_limit = min(predict, self.reply_limit or predict) if predict > 0 else self.reply_limit
        self.body = {key: value for key, value in body.items() if key not in _SET_BY_PROXY and key != "n_predict"}
        self.size = len(orjson.dumps(self.body))
        """In bytes."""

    @classmethod
    def parse(cls, content: bytes) -> "Chat":
        try:
            return cls(orjson.loads(content))
        except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
            raise AnthillError(f"The body is not JSON that can be sent on: {error}.") from None

    @property
    def prefill(self) -> str | None:
        last = self.messages[-1]
        is_begun = last["role"] == "assistant" and isinstance(last.get("content"), str) and not last.get("tool_calls")
        return last["content"] if is_begun else None

    @cached_property
    def prefix(self) -> bytes:
        """The start of the prompt, through the first user message. It stays the same as a conversation grows."""
        first = next((index for index, message in enumerate(self.messages) if message["role"] == "user"), 0)
        return "".join(text_of(one.get("content"))[:_PREFIX_CHARACTERS] for one in self.messages[: first + 1]).encode()

    def followed_by(self, messages: list[dict[str, Any]], *, keep_prefill: bool = True) -> "Chat":
        """The same request, with these messages put in before the reply."""
        body, ending = self.body | {"max_tokens": self.reply_limit}, self.messages[-1:] * (self.prefill is not None)
        body["messages"] = [*self.messages[: len(self.messages) - len(ending)], *messages, *ending * keep_prefill]
        if not keep_prefill:
            body.pop("stop", None)  # the stop sequences belong to the prefill
        return Chat(body)

    @cached_property
    def overhead_tokens(self) -> int:
        """The most that a server adds to the text that it is sent."""
        parts = (part for one in self.messages if isinstance(one.get("content"), list) for part in one["content"])
        attachments = sum(not isinstance(part, dict) or part.get("type") != "text" for part in parts)
        extras = _TOOLS_TOKENS * bool(self.body.get("tools") or self.body.get("functions"))
        return _TEMPLATE_TOKENS + extras + _ATTACHMENT_TOKENS * attachments


def _is_message(message: object) -> bool:
    return isinstance(message, dict) and isinstance(message.get("role"), str)


def _count(body: dict[str, Any], name: str, most: int, least: int = 1) -> int | None:
    value = body.get(name)
    if value is not None and (type(value) is not int or not least <= value <= most):
        raise AnthillError(f"{name}: it must be a whole number from {least} to {most:,}.")
    return value


def text_of(content: object) -> str:
    if isinstance(content, list):
        return "".join(
            text_of(part.get("text", part.get("function")) if isinstance(part, dict) else part) for part in content
        )
    return content if isinstance(content, str) else orjson.dumps(content).decode() if content else ""
