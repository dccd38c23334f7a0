"""Joins a prefill and the model's continuation into the whole reply."""

import re


def continued(prefill: str, reply: str, stops: list[str]) -> str:
    """Some servers repeat the prefill, some include the stop, and some ignore either."""
    written = reply.removeprefix(prefill)
    fences = re.findall(r"(?:^|\S ?)(```[\w+-]*)", written, re.MULTILINE)  # an indented one is in a docstring
    if written == reply and len(fences) > 1 and (fences[0] != "```" or len(fences) % 2 == 0):
        return reply  # it has its own opening fence
    for stop in stops:
        head, found, rest = written.rpartition(stop)
        if found and "\n" not in rest.strip() and not re.search(r"\S: *\S", rest):  # a token may run past the stop
            written = head
    return prefill + written
