"""Takes a goal from the command line, a file or stdin."""

import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import Annotated

import typer

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import MAX_TEXT_CHARACTERS

GoalFile = Annotated[Path | None, typer.Option("--goal-file", metavar="FILE", help="Read the goal from this file.")]
_MOST_BYTES = 8 * MAX_TEXT_CHARACTERS


def read_goal(context: typer.Context, goal: str | None, file: Path | None) -> str:
    if (goal is None) == (file is None):
        context.fail("Give one goal: as an argument, with --goal-file FILE, or as - to read it from stdin.")
    if goal is not None and goal != "-":
        return goal
    if file and str(file) != "-":
        with file.expanduser().open("rb") as opened:
            return _decoded(opened.read(_MOST_BYTES + 1), str(file))
    if sys.stdin is None or sys.stdin.isatty():
        raise AnthillError("The goal is to come from stdin, but nothing is piped in. Pipe it in, or use --goal-file.")
    return _decoded(sys.stdin.buffer.read(_MOST_BYTES + 1), "stdin")


def _decoded(content: bytes, source: str) -> str:
    limit = f"The goal in {source} is over the limit of {MAX_TEXT_CHARACTERS:,} characters."
    too_long = AnthillError(f"{limit} Shorten it, and give the rest with --document.", "TOO_LARGE")
    not_text = AnthillError(f"The goal in {source} is not UTF-8 text. Save it as UTF-8, or give a PDF with --document.")
    if len(content) > _MOST_BYTES:
        raise too_long
    try:
        text = content.decode("utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise not_text from None
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if "\0" in text:
        raise not_text
    if len(text) > MAX_TEXT_CHARACTERS:
        raise too_long
    if not text:
        raise AnthillError(f"The goal in {source} is empty.")
    return text
