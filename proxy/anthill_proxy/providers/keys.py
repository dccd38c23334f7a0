"""Keeps credentials out of what a server says."""

from typing import Any

from anthill.base import redaction

_MARK = "[key]"


class Redactor:
    def __init__(self, *secrets: str) -> None:
        self._secrets = [secret for secret in secrets if len(secret) >= redaction.SHORTEST]
        self._telling = [secret for secret in self._secrets if _is_telling(secret)]

    def error(self, text: str) -> str:
        return redaction.Redactor(self._secrets, _MARK)(text.replace("\\/", "/"))

    def reply(self, body: Any, raw: bytes) -> Any:
        """`raw` is the JSON that `body` was read from, which is quicker to search."""
        if self._telling and (b"\\u" in raw or b"\\/" in raw or any(s.encode() in raw for s in self._telling)):
            return redaction.map_texts(redaction.Redactor(self._telling, _MARK), body)
        return body

    def unfinished(self, text: str) -> str:
        """Of a reply that is still being written, whose end may be the start of a key."""
        text = redaction.Redactor(self._telling, _MARK)(text)
        begun = (size for key in self._telling for size in range(1, len(key)) if text.endswith(key[:size]))
        return text[: len(text) - max(begun, default=0)]


def _is_telling(secret: str) -> bool:
    """A reply is code, which must not be changed because it holds "123456" or "anything"."""
    return len(secret) >= 8 and not redaction.is_plain_word(secret)
