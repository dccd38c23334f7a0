"""Redacts known secrets from the output of servers and commands. `anthill.base.passwords` finds unknown ones."""

import re
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

HIDDEN = "[hidden]"
SHORTEST = 6
"""A shorter secret cannot be told apart from ordinary words and numbers."""
_PLAIN_WORD = re.compile(r"[A-Za-z_-]{,11}")
_LONGEST_END = 200
_CUTS = ("...", "\n...\n")


def is_plain_word(secret: str) -> bool:
    """Local servers and test databases get secrets such as "anything", which code and replies may well hold too."""
    return bool(_PLAIN_WORD.fullmatch(secret))


class Redactor:
    def __init__(self, secrets: Iterable[str] = (), mark: str = HIDDEN) -> None:
        self._secrets = sorted(set(secrets) - {""}, key=len, reverse=True)  # one may hold another
        self._mark = mark

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, self._mark)
        return text


class OutputRedactor(Redactor):
    """Also hides the ends of a secret that was shortened, as pytest does. Not for code: it may say `sk-proj-...`."""

    def __call__(self, text: str) -> str:
        text = super().__call__(text)
        for secret in self._secrets:
            if secret[:SHORTEST] in text or secret[-SHORTEST:] in text:
                for size, cut in product(range(min(len(secret) - 1, _LONGEST_END), SHORTEST - 1, -1), _CUTS):
                    text = text.replace(secret[:size] + cut, self._mark + cut)
                    text = text.replace(cut + secret[-size:], cut + self._mark)
        return text


def map_texts(change: Callable[[str], str], value: Any) -> Any:
    """Apply `change` to every string in a JSON value, keys included."""
    if isinstance(value, list):
        return [map_texts(change, item) for item in value]
    if isinstance(value, dict):
        return {change(key): map_texts(change, item) for key, item in value.items()}
    return change(value) if isinstance(value, str) else value
