"""Handles a reply that hit the token limit: it is used only if its edits were clearly complete by then."""

import re

from anthill.base.errors import Refusal
from anthill.source.languages import language_of
from anthill_cells.replies import names
from anthill_cells.replies.blocks import Block

_EXPLAINING = re.compile(
    r"\b(examples?|usage|explanation|how (it|this) works|output|th(is|e) (\S+ )?(code|function|method|solution|fix))\b",
    re.IGNORECASE,
)
_ANNOUNCING = re.compile(
    r"\b(next|now|also|then|finally|second|still)\b"
    r"(.{0,40}\b(update|create|change|edit|modify|write|file|need|must)\b|.{0,12}\Z|.{0,60}:\s*\Z)",
    re.IGNORECASE,
)
_EDITING = re.compile(
    r"^\s*(@|(async |export )?(def|class|func|function)\b(?! test_)|<<<|--- |\+\+\+ |[A-Z_]+ = )", re.M
)


def finished_blocks(blocks: list[Block], afterword: str, known: list[str]) -> list[Block]:
    """`afterword` is the prose after the last closed block."""
    finished, unfinished = (blocks, None) if blocks[-1].closed else (blocks[:-1], blocks[-1])
    if finished and all(block.closed for block in finished):
        again = unfinished.code if unfinished and len(unfinished.code) > 20 else None
        if again and any(block.code.startswith(again) for block in finished) and not _ANNOUNCING.search(afterword):
            return finished  # the model began to repeat itself
        edited = {block.path or next(iter(known), "") for block in finished}
        files = [
            name for name in names.in_sentence(afterword, known) if language_of(name) or name in known or "/" in name
        ]
        files += filter(None, (names.as_path(line, known) for line in afterword.split("\n")))
        has_more = _ANNOUNCING.search(afterword) or any(name not in edited and "test" not in name for name in files)
        was_editing = unfinished and (unfinished.path or _EDITING.search(unfinished.code))
        if _EXPLAINING.search(afterword) and not has_more and not was_editing:
            return finished
    raise Refusal("it was cut off before the code ended")
