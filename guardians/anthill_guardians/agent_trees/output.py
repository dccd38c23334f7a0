"""Makes a command's output fit for a model: plain text, and only its two ends if it is long."""

import re

_ESCAPE = re.compile(r"\x1b(\[[0-?]{0,64}[ -/]{0,8}[@-~]|\][^\x07\x1b\n]{0,2048}(\x07|\x1b\\)|[ -/]{0,8}[0-~])")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def plain(text: str) -> str:
    """Without colour codes or control characters. Of a line that was redrawn, as by a progress bar, the last state."""
    text = _CONTROL.sub("", _ESCAPE.sub("", text))
    if "\r" not in text:
        return text
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def ends(text: str, limit: int, file: str) -> str:
    """At most `limit` characters, cut at line ends where that loses little. The end gets more: it has the verdict."""
    total = text.count("\n") + (not text.endswith("\n"))
    room = limit - len(_gap(total, total, total, file))
    head, tail = text[: room // 3], text[len(text) - (room - room // 3) :]
    if (end := head.rfind("\n")) >= len(head) // 2:
        head = head[: end + 1]
    if 0 <= (start := tail.find("\n")) < len(tail) // 2:
        tail = tail[start + 1 :]
    first, last = head.count("\n") + 1, text.count("\n", 0, len(text) - len(tail) - 1) + 1
    return head.removesuffix("\n") + _gap(first, last, total, file) + tail


def _gap(first: int, last: int, total: int, file: str) -> str:
    return f"\n[Lines {first} to {last} of {total} are cut. All of the output is in {file}]\n"
