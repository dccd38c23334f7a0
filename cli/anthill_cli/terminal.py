"""Prints to stderr. Text comes from repositories and models, so it is never read as markup or control codes."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


@cache
def console() -> "Console":
    """On stderr, so that stdout carries the result and nothing else."""
    from rich.console import Console  # slow to import, and not needed until the colony has started

    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def printable(text: str) -> str:
    """One line, with no character that a terminal would obey, or that would reorder the text."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+", " ", text)


def say(text: str, style: str = "") -> None:
    console().print(printable(text), style=style)
