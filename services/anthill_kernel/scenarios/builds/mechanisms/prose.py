"""Shortens a model's prose to fit into another ant's prompt."""

import re

from anthill.contracts.turn.models import estimate_tokens

_FENCED = re.compile(r"(```|~~~).*?(\1|\Z)", re.DOTALL)
_WHOLE_SENTENCES = re.compile(r".*[.!?](?= |\Z)")


def gist(reply: str, tokens: int, *, cut_off: bool) -> str:
    """The reply's first sentences on one line, without code blocks. Empty if it has no words."""
    prose = " ".join(_FENCED.sub(" ", reply).split())
    kept = clipped(prose, tokens)
    if cut_off or kept != prose:
        sentences = _WHOLE_SENTENCES.match(kept)
        kept = sentences[0] if sentences else "" if cut_off else kept
    return kept if any(map(str.isalpha, kept)) else ""


def clipped(text: str, tokens: int) -> str:
    while estimate_tokens(text) > tokens:
        text = text[: len(text) * 9 // 10]
    return text
