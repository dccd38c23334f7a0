"""Strips the model's reasoning (<think> tags) from a reply, since it is full of drafts that the model rejected."""

import re

from anthill.base.errors import Refusal

_NAMES = "think|thinking|thought|reasoning"
_OPENING = re.compile(rf"<(?:{_NAMES})>|\[THINK\]", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{_NAMES})>|\[/THINK\]", re.IGNORECASE)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)|```$", re.MULTILINE)


def without_thinking(reply: str) -> str:
    """What follows the last closing tag. Some servers swallow the opening one."""
    start = 0
    for tag in _CLOSING.finditer(reply):
        before = reply[start : tag.start()]
        opened = _OPENING.match(before.lstrip())  # then a fence that the draft left open does not matter
        if not _is_quoted(reply, tag) and (opened or not _in_fence(before)):
            start = tag.end()
    answer = reply[start:]
    if any(not _is_quoted(answer, tag) and not _in_fence(answer[: tag.start()]) for tag in _OPENING.finditer(answer)):
        raise Refusal("it was all thinking, with no answer")
    return answer


def _in_fence(before: str) -> bool:
    return len(_FENCE.findall(before)) % 2 == 1 or before.rfind("<<<<< SEARCH") > before.rfind(">>>>>")


def _is_quoted(text: str, tag: re.Match[str]) -> bool:
    line_start, line_end = text.rfind("\n", 0, tag.start()) + 1, text.find("\n", tag.end())
    before, after = text[line_start : tag.start()], text[tag.end() : line_end if line_end >= 0 else None]
    unescaped = before.replace('\\"', "")
    return any(unescaped.count(quote) % 2 and quote in after and quote * 3 not in unescaped for quote in "\"'`")
