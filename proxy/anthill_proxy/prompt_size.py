"""How many tokens a prompt has, before its server has counted it."""

import hashlib
from functools import cached_property
from typing import Any

import orjson

from anthill.base.wire import Wire
from anthill.contracts.turn.models import estimate_tokens
from anthill_proxy.chat import Chat, text_of

_MARGIN = 1.15
_MIN_COUNTED_SHARE = 0.6  # of the estimated prompt; a server that counts less may have truncated it
_SMALLEST_WINDOW = 2048
_MESSAGE_TOKENS = 8
_SAMPLE_CHARACTERS, _SAMPLE_EVERY = 200, 1000


class LastPrompt(Wire):
    """What a conversation last sent."""

    served_by: str = ""
    tokens: int = 0
    """As that model's server counted it, or 0 if it did not."""
    estimates: dict[str, int] = {}
    """For each part of it, by a digest of the part and its position."""


class PromptSize:
    """Judged from the prompt's text alone."""

    is_reported = False
    """Whether it rests on the server's count of an earlier prompt."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self.most = chat.overhead_tokens + chat.size
        """An upper bound, since no tokenizer makes more tokens of a text than it has bytes."""

    @cached_property
    def likely(self) -> int:
        messages = self._chat.messages
        parts = [self._chat.body.get("tools"), *(one.get(key) for one in messages for key in ("content", "tool_calls"))]
        return min(sum(estimate_tokens(text_of(part)) for part in parts) + _MESSAGE_TOKENS * len(messages), self.most)

    @property
    def ample(self) -> int:
        """With a margin for the estimate's error."""
        return round(self.likely * _MARGIN)

    def seems_cut(self, counted: int) -> bool:
        return _is_far_less(counted, self.likely)

    def for_next_call(self, tokens: int) -> str | None:
        """In a conversation, the `LastPrompt` to record, as JSON. `tokens` is the server's count, or 0."""
        return None


class ConversationSize(PromptSize):
    """The server's count of the conversation's last prompt, and the size of what has been added since."""

    def __init__(self, chat: Chat, last: LastPrompt, served_by: str) -> None:
        super().__init__(chat)
        self._last, self._served_by = last, served_by
        self._estimates: dict[str, int] = {}
        self._surely_sent = kept = added = added_bytes = 0
        besides = {key: chat.body.get(key) for key in ("tools", "response_format")}
        for position, part in enumerate([besides, *chat.messages]):
            encoded = orjson.dumps(part)
            digest = f"{position}:{hashlib.sha256(encoded).hexdigest()[:16]}"
            if (estimate := last.estimates.get(digest)) is not None:
                kept += estimate
            else:
                estimate = _estimate(part)
                added, added_bytes = added + estimate, added_bytes + len(encoded)
            self._estimates[digest] = estimate
            self._surely_sent += estimate * (part.get("role") != "assistant")  # a template may leave reasoning out
        self.is_reported = bool(last.tokens) and last.served_by == served_by
        if self.is_reported:
            kept = last.tokens * kept // sum(last.estimates.values())
            # By bytes and not by the estimate, which can be too low: a cap is never passed.
            self.most = min(self.most, last.tokens + added_bytes + chat.overhead_tokens)
        self.likely = min(kept + added, self.most)
        self._known = min(kept, self.likely) * self.is_reported

    @property
    def ample(self) -> int:
        return self._known + round((self.likely - self._known) * _MARGIN)

    def seems_cut(self, counted: int) -> bool:
        return _is_far_less(counted, self._surely_sent)

    def for_next_call(self, tokens: int) -> str:
        tokens = 0 if self.seems_cut(tokens) else tokens
        if self.is_reported and not tokens:  # an older count still holds for what it covered
            return self._last.model_dump_json()
        return LastPrompt(served_by=self._served_by, tokens=tokens, estimates=self._estimates).model_dump_json()


def _estimate(part: dict[str, Any]) -> int:
    texts = (text_of(value) for key, value in part.items() if key != "role")
    return sum(map(_estimate_by_sample, texts)) + _MESSAGE_TOKENS


def _estimate_by_sample(text: str) -> int:
    """Reading all of a large prompt would take longer than the rest of the proxy's work."""
    if len(text) <= _SAMPLE_EVERY:
        return estimate_tokens(text)
    sample = "".join(text[start : start + _SAMPLE_CHARACTERS] for start in range(0, len(text), _SAMPLE_EVERY))
    return estimate_tokens(sample) * len(text) // len(sample)


def _is_far_less(counted: int, sent: int) -> bool:
    return sent > _SMALLEST_WINDOW and counted < _MIN_COUNTED_SHARE * sent
