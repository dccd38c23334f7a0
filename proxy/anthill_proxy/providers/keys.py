"""Redacts API keys and other credentials from a model server's replies and errors."""

from typing import Any

from anthill.base import redaction

_MARK = "[key]"


class Redactor:
    def __init__(self, *secrets: str) -> None:
        self._secrets = [secret for secret in secrets if len(secret) >= redaction.SHORTEST]
        self._distinctive = [secret for secret in self._secrets if _is_distinctive(secret)]

    def error(self, text: str) -> str:
        return redaction.Redactor(self._secrets, _MARK)(text.replace("\\/", "/"))

    def reply(self, body: Any, raw: bytes) -> Any:
        """`raw` is the JSON that `body` was read from, which is quicker to search."""
        if self._distinctive and (b"\\u" in raw or b"\\/" in raw or any(s.encode() in raw for s in self._distinctive)):
            return redaction.map_texts(redaction.Redactor(self._distinctive, _MARK), body)
        return body

    def unfinished(self, text: str) -> str:
        """Redacts a partial reply, and holds back an ending that may be the start of a key."""
        text = redaction.Redactor(self._distinctive, _MARK)(text)
        begun = (size for key in self._distinctive for size in range(1, len(key)) if text.endswith(key[:size]))
        return text[: len(text) - max(begun, default=0)]


def _is_distinctive(secret: str) -> bool:
    """Only such secrets are redacted from replies, since code must not change for holding "123456" or "anything"."""
    return len(secret) >= 8 and not redaction.is_plain_word(secret)
