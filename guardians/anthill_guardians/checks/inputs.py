"""Part of the pytest probe: generates variations of a test's arguments, and summarizes what a function returns."""

from __future__ import annotations

import copy
import hashlib
import random
import re
import signal
from contextlib import suppress
from itertools import islice
from types import FrameType
from typing import Any, Callable, Iterator  # noqa: UP035 (the project's Python may be old)

_CALL_SECONDS = 0.2
_MAX_ITEMS = 200
_MAX_DEPTH = 8
_MAX_SHOWN = 80


class _TooSlowError(BaseException):
    """Not an `Exception`, since the code under test may catch those."""


def variations(arguments: list[Any], count: int) -> list[list[Any]]:
    """Deterministic. Types, signs, sort order and matching lengths are kept, since they are likely preconditions."""
    sizes = {at: len(value) for at, value in enumerate(arguments) if isinstance(value, (list, tuple, str))}
    made = []
    for number in range(count):
        rng = random.Random(number)
        new = [_varied(value, rng) if rng.random() < 0.7 else copy.deepcopy(value) for value in arguments]
        for at, value in enumerate(arguments):
            size = value if type(value) is int else sizes.get(at)
            like = [other for other in sizes if other != at and sizes[other] == size]
            if like and at not in sizes:
                new[at] = len(new[like[0]])
            elif like and len(new[at]) != len(new[like[0]]):
                for one in (at, like[0]):
                    new[one] = new[one][: min(len(new[at]), len(new[like[0]]))]
        made.append(new)
    return made


def answer(function: Callable[..., Any], arguments: list[Any], keywords: dict[str, Any]) -> str | None:
    """A summary of the return value, with the arguments if that is None. None if the call raises or times out."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise _TooSlowError

    signal.signal(signal.SIGVTALRM, interrupt)  # processor time, so that a busy machine changes no answer
    with suppress(BaseException):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _CALL_SECONDS, _CALL_SECONDS)
            returned = function(*arguments, **keywords)
            return brief(returned if returned is not None else (None, arguments))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def brief(value: object) -> str:
    """A short text form of the value, equal for values that a test would consider equal."""
    text = _canonical(value, 0).encode(errors="backslashreplace").decode()
    return (
        text
        if len(text) <= _MAX_SHOWN
        else f"{text[: _MAX_SHOWN - 12]}...#{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    )


def _canonical(value: Any, depth: int) -> str:
    if depth > _MAX_DEPTH:
        return "..."
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.9g}"
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(sorted(f"{_canonical(key, depth + 1)}: {_canonical(value[key], depth + 1)}" for key in value))
            + "}"
        )
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(_canonical(item, depth + 1) for item in value)) + "}"
    if isinstance(value, (list, tuple, Iterator)):
        items = ", ".join(_canonical(item, depth + 1) for item in islice(value, _MAX_ITEMS))
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    if repr(value) == object.__repr__(value) and hasattr(value, "__dict__"):
        return type(value).__name__ + _canonical(vars(value), depth + 1)
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def _varied(value: Any, rng: random.Random) -> Any:
    kind = type(value)
    if kind is bool:
        return rng.random() < 0.5
    if kind is int:
        size = rng.choice([abs(value) + rng.randint(-2, 2), rng.randint(1, 12), rng.randint(1, 2 * abs(value) + 2)])
        return max(size, int(value != 0)) * (-1 if value < 0 else 1)
    if kind is float:
        return round(value * rng.uniform(0.3, 2), 2)
    if kind is str:
        words = value.split(" ")
        if len(words) > 1 and rng.random() < 0.5:
            return " ".join(_rearranged(words, rng))
        letters = _rearranged(list(value), rng)
        if letters and rng.random() < 0.4:
            at = rng.randrange(len(letters))
            letters[at] = letters[at].swapcase() if rng.random() < 0.5 else chr(ord(letters[at]) ^ 1)
        return "".join(letters)
    if kind is dict:
        return {key: _varied(item, rng) for key, item in value.items()}
    if kind in (list, tuple, set):
        return kind(_varied_items(sorted(value, key=repr) if kind is set else list(value), rng))
    return copy.deepcopy(value)


def _varied_items(items: list[Any], rng: random.Random) -> list[Any]:
    is_record = len({type(item) for item in items}) > 1 or len(items) == 2
    new = items if is_record or rng.random() < 0.3 else _rearranged(items, rng)
    new = [_varied(item, rng) if rng.random() < 0.4 else copy.deepcopy(item) for item in new]
    with suppress(TypeError):
        if not is_record and items == sorted(items):
            return sorted(new)
    return new


def _rearranged(items: list[Any], rng: random.Random) -> list[Any]:
    new = list(items)
    for _ in range(rng.randint(1, 2) if items else 0):
        at, change = rng.randrange(len(new)), rng.randrange(4)
        if change == 0:
            rng.shuffle(new)
        elif change == 1:
            new.insert(rng.randint(0, len(new)), new[at])
        elif change == 2:
            new = new[at:] if rng.random() < 0.5 else new[: at + 1]
        elif len(new) > 1:
            del new[at]
    return new
