"""Requests and responses of the attention service's /indexes routes. An index is a namespace of embedded texts."""

import hashlib
from typing import Annotated

from pydantic import Field, StringConstraints

from anthill.base.wire import Wire
from anthill.contracts.attention.memory import MAX_TEXT

MAX_ADDED = 64
MAX_QUERIES = 64
MAX_HELD = 10_000

Namespace = Annotated[str, StringConstraints(pattern=r"^[\w:-]{1,80}$")]
Key = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT)]


def key_of(namespace: str, text: str) -> str:
    """A key is a hash of its text, so comparing keys shows which texts an index lacks and which are stale."""
    return hashlib.sha256(f"{namespace}\n{text}".encode()).hexdigest()[:32]


class IndexChange(Wire):
    add: list[Text] = Field([], max_length=MAX_ADDED)
    remove: list[Key] = Field([], max_length=MAX_HELD)


class Query(Wire):
    text: Text
    floor: float | None = None
    """Texts with a lower cosine are left out."""


class Search(Wire):
    queries: list[Query] = Field(min_length=1, max_length=MAX_QUERIES)


class Matches(Wire):
    cosines: list[dict[str, float]]
    """For each query, by key."""
