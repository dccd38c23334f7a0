"""Splits a reply into code blocks, each with the file name that the model gave it, in whatever style."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from anthill.base.errors import Refusal
from anthill.source.languages import language_of
from anthill.source.splice import indent_of
from anthill_cells.replies import names
from anthill_cells.replies.fences import FENCE, GLUED_FENCE, Body, Fenced
from anthill_cells.replies.replacements import REPLACE_END, SEARCH_START
from anthill_cells.replies.structured import written_edits

MAX_BLOCKS = 200
_XML_FILE = re.compile(r"""<file (?:path|name)=["']([^"']+)["']>\n(?!```)(.*?)\n?</file>""", re.DOTALL)
_CODE_START = re.compile(r"@\w|(async )?def |class |func(tion)? |import |from \S+ import|\w+ = |package \w+$|export ")
_OTHER_PATCH = re.compile(r"^\*\*\* (Begin Patch|(Add|Update|Delete) File)", re.MULTILINE)
_SENTENCE = re.compile(r"[A-Z][a-z']* [a-z]+ .*[.!]$")


@dataclass(frozen=True)
class Block:
    code: str
    language: str = ""
    path: str | None = None
    """The file name that the reply gave for this block."""
    lead: str = ""
    """The sentence before the block. File names in it may be about something else."""
    name_comment: str = ""
    """The first line, if it only named the file. It is not part of `code`."""
    closed: bool = True
    heading: str = ""
    """The last Markdown heading since the previous block."""


def find_blocks(answer: str, known: list[str]) -> tuple[list[Block], str]:
    """The blocks, and the prose after the last one that was closed.

    `known` lists the paths that the ant was shown, which are recognised even with spaces in them.
    """
    answer = answer.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    blocks, prose = _scan(_XML_FILE.sub(r"\1\n````````\n\2\n````````", answer).split("\n"), known)
    if any(_OTHER_PATCH.search(text) for text in (*prose, *(block.code for block in blocks if not block.path))):
        raise Refusal("`*** Begin Patch` is not read; give the file's path, then the code in a fenced block")
    blocks = _with_calls(blocks, prose, answer)
    blocks = list(_with_stray_names(blocks)) or _unfenced(answer.split("\n"), known)
    if len(blocks) > MAX_BLOCKS:
        raise Refusal(f"it has more than {MAX_BLOCKS} blocks of code")
    return blocks, prose[-1 if not blocks or blocks[-1].closed else -2 :][0]


def _with_calls(blocks: list[Block], prose: list[str], answer: str) -> list[Block]:
    """Adds edits that the model wrote as tool calls, in the prose or in a fence that is not a data file's."""
    fenced = [
        block for block in blocks if re.match("$|json|tool", block.language) and block.code[:1] in ("{", "[", "<")
    ]
    fenced = [block for block in fenced if language_of(block.path or "a.py") and written_edits(block.code)]
    calls = written_edits("\n".join([*prose, *(block.code for block in fenced)]))
    others = [block for block in blocks if block not in fenced]
    if calls and others and "\\n```" not in answer:  # with raw line ends, a call's own fences look like blocks
        whole = written_edits(answer)
        if quoting := [code for _, code in whole if "```" in code]:
            calls = whole
            others = [block for block in others if not any(block.code.partition("\n")[0] in code for code in quoting)]
    return [*others, *(Block(code, path=path, closed=False) for path, code in calls)]


def _scan(lines: list[str], known: list[str]) -> tuple[list[Block], list[str]]:
    """The blocks, and the prose before, between and after them."""
    blocks: list[Block] = []
    prose: list[list[str]] = [[""]]
    at = 0
    while at < len(lines) and len(blocks) <= MAX_BLOCKS:
        line, info, paragraph = lines[at], "", prose[-1]
        if glued := GLUED_FENCE.fullmatch(line.rstrip()):
            paragraph.append(glued[1])
            line = glued[2]
        body: Body | None
        if fence := FENCE.fullmatch(line):
            info = fence[3].strip()
            body = Fenced(lines, at + 1, fence, _kind(lines[at + 1 : at + 2], info, paragraph, known), known).body()
        else:
            body = _bare_body(
                lines, at, known, is_named=bool(_CODE_START.match(line) and names.as_path(paragraph[-1], known))
            )
        if body is None:
            paragraph += [line] if line.strip() else []
            at += 1
            continue
        margin = len(fence[1]) if fence else None
        block = _named(body, margin, info, paragraph, known)
        if blocks and len(paragraph) == 1 and not block.path and SEARCH_START.match(block.code):
            block = replace(block, path=blocks[-1].path)  # several edits under one name
        blocks.append(block)
        prose.append([""])
        at = body.after
    return blocks, ["\n".join(paragraph) for paragraph in prose]


def _kind(first: list[str], info: str, prose: list[str], known: list[str]) -> str:
    block = _named(Body(first, 0, True), 0, info, prose, known)
    if block.language in ("diff", "patch") or re.match(r"diff |--- \S|@@ ", block.code):
        return "diff"
    suffix = PurePosixPath(block.path or names.as_destination(block.lead) or "").suffix[1:].lower()
    return suffix or block.language or PurePosixPath("" if block.path else next(iter(known), "")).suffix[1:]


def _bare_body(lines: list[str], start: int, known: list[str], *, is_named: bool) -> Body | None:
    """An edit that starts at this line, with no fence around it."""
    rows, line = range(start + 1, len(lines)), lines[start]
    if SEARCH_START.match(line):
        end = next((at + 1 for at in rows if REPLACE_END.match(lines[at])), None)
    elif re.match(r"diff --git |--- .*\n\+\+\+ |@@ ", "\n".join(lines[start : start + 2])):
        end = next(
            (at for at in rows if not re.match(r"$|[ +\\-]|@@|diff |index |(new|deleted) file", lines[at])), None
        )
    elif is_named:
        end = next((at for at in rows if _ends_code(lines[at], known)), None)
    else:
        return None
    return Body(lines[start:end], end or len(lines), end is not None)


def _ends_code(line: str, known: list[str]) -> bool:
    is_a_name = line[:1] not in " \t#" and names.as_path(line, known)
    return bool(is_a_name or _SENTENCE.match(line) or line.startswith("```") or SEARCH_START.match(line))


def _unfenced(lines: list[str], known: list[str]) -> list[Block]:
    start = next((at for at, line in enumerate(lines) if _CODE_START.match(line)), None)
    before = [line for line in lines[:start] if line.strip()]
    if start is None or len(before) > 1:  # there is no telling where the code begins
        return []
    end = next((at for at in range(start, len(lines)) if _SENTENCE.match(lines[at])), None)
    return [_named(Body(lines[start:end], 0, False), None, "", ["", *before], known)]


def _with_stray_names(blocks: list[Block]) -> Iterator[Block]:
    """A fence that holds only a file name names the next block."""
    name = None
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.name_comment and not block.code and following and following.path in (None, block.path):
            name = block.path
        else:
            yield replace(block, path=block.path or name)
            name = None


def _named(body: Body, margin: int | None, info: str, prose: list[str], known: list[str]) -> Block:
    """`margin` is the fence's indentation, which is all that a file of plain text may lose."""
    language = re.split(r"[\s:{]", info)[0].lower()
    spaced = (path for path in known if " " in path and path in info)
    in_info = next(spaced, None) or next(iter(re.findall(names.PATH, info[:1100])), None)
    in_info = in_info or next((path for path in known if path in re.split(r"[\s:=\"']", info)), None)
    path = in_info or names.above(prose, known)
    code = _dedented(body.lines, margin if path and not language_of(path) else None)
    first, _, rest = code.partition("\n")
    is_bare_name = first.strip() in known or SEARCH_START.match(rest)
    inside = names.in_comment(first, known) or (names.as_path(first, known) if is_bare_name else None)
    if inside and path in (None, inside):
        return Block(_dedented(rest.split("\n"), None), language, inside, name_comment=first, closed=body.closed)
    heading = next((line for line in reversed(prose) if line.startswith(("#", "**"))), "")
    return Block(code, "" if in_info == info else language, path, prose[-1], "", body.closed, heading)


def _dedented(lines: list[str], most: int | None) -> str:
    """Unlike `textwrap.dedent`, it leaves the spaces on a blank line."""
    margin = min((indent_of(line) for line in lines if line.strip()), key=len, default="")[:most]
    return "\n".join(line.removeprefix(margin) for line in lines).strip("\n")
