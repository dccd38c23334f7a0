"""Detects a proposal that repeats an earlier project, by the words of their names and descriptions."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from anthill.events.life import Idea

TOO_SIMILAR = 0.6
"""The cosine similarity of two sets of words, from which a proposal counts as a repeat."""
_MAX_NAME = 40
_FILLER = """a an the and or of to in on for from with by as at into between that which this it its is are be can will
each all any some one two given give take input output return result value user use simple small basic new useful easy
tool app application program project script utility function python service web page calculate calculator compute
based allow help provide make create py"""


def find_repeat(idea: Idea, earlier: Iterable[Idea]) -> str | None:
    """The name of the earlier project that it repeats, if any."""
    similarity, name = max(((_similarity(idea, other), other.name) for other in earlier), default=(0, ""))
    return name if similarity >= TOO_SIMILAR else None


def service_name(wanted: str, taken: Collection[str]) -> str:
    plain = unicodedata.normalize("NFKD", _spaced(wanted)).encode("ascii", "ignore").decode()
    stem = "-".join(re.findall("[a-z0-9]+", plain))[:_MAX_NAME].strip("-") or "project"
    names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _similarity(one: Idea, other: Idea) -> float:
    name, said = _words(other.name), _words(f"{one.name} {one.description}")
    if name and (name == _words(one.name) or (len(name) > 1 and name <= said)):
        return 1
    # Compare the descriptions alone too: a new name does not make a new project.
    return max(
        _cosine(_words(one.description), _words(other.description)),
        _cosine(said, _words(f"{other.name} {other.description}")),
    )


def _cosine(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other)) if one and other else float(one == other)


@lru_cache(4096)
def _words(text: str) -> frozenset[str]:
    return _stems(text) - _stems(_FILLER)


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W\d_]+", _spaced(text))
    return frozenset(re.sub(r"(?<=...)(ers?|ors?|ing|ed|es|s|e)$", "", word)[:6] for word in words)


def _spaced(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
