"""The tool that replaces text in a file, and says why when it cannot."""

import asyncio
import difflib
import re

from anthill.base.errors import Refusal
from anthill.contracts.guardians.trees import LinesRequest
from anthill_cells.tools.tool import CallContext, Tool, named, numbered, syntax_warning

_MOST_SHOWN = 40
_LINE_NUMBER = re.compile(r"^ *\d+\t", re.MULTILINE)


class Edit(Tool):
    """Replace old_string, which must match one place in the file exactly, with new_string."""

    action = "write"

    path: str = named("path", "file_path", "file")
    old_string: str = named("old_string", "old_str", "old_text", "oldText")
    new_string: str = named("new_string", "new_str", "new_text", "newText")
    replace_all: bool = False
    """Replace every match"""

    async def run(self, context: CallContext) -> str:
        old, new = (text.replace("\r\n", "\n") for text in (self.old_string, self.new_string))
        if old == new:
            raise Refusal("old_string and new_string are the same.")
        if not old:
            if await context.text(self.path):
                raise Refusal("old_string is empty. Quote the lines beside which the new ones go, in both strings.")
            return f"Wrote {self.path}.{await context.save({self.path: new})}"
        found = await context.files.lines(LinesRequest(commit=context.commit, path=self.path))
        if found.is_folder:
            raise Refusal(f"{self.path} is a folder.")
        text, count = found.text, found.text.count(old)
        if not count:
            raise Refusal(f"old_string is not in {self.path}. {await asyncio.to_thread(_mismatch, text, old, new)}")
        if not self.replace_all and text.find(old) != text.rfind(old):
            raise Refusal(
                f"old_string is in {self.path} more than once, at lines {_places(text, old)}. "
                "Quote more of the lines around the one that you mean, or set replace_all."
            )
        edited = text.replace(old, new)
        warning = await context.save({self.path: edited})
        warning += await asyncio.to_thread(syntax_warning, self.path, edited, text)
        return f"Edited {self.path} at line{'s' * (count > 1)} {_places(text, old)}.{warning}"


def _places(text: str, part: str) -> str:
    starts = [match.start() for match in re.finditer(f"(?={re.escape(part)})", text)]
    return ", ".join(str(text.count("\n", 0, start) + 1) for start in starts[:10]) + ", ..." * (len(starts) > 10)


def _mismatch(text: str, old: str, new: str) -> str:
    if _LINE_NUMBER.search(old) and _LINE_NUMBER.sub("", old) in text:
        return "It has the line numbers that `read` shows. Leave those out."
    lines, quoted = text.split("\n"), old.strip("\n").split("\n")
    if (start := _nearest(lines, quoted)) is None:
        return "Nothing there is like it. Read the file again."
    real = lines[start : start + len(quoted)]
    differs = next((at for at, pair in enumerate(zip(real, quoted, strict=False)) if pair[0] != pair[1]), 0)
    if "".join(old.split()) in "".join("".join(real).split()):
        why = "It differs in white space"
    elif len(new.strip()) > 20 and new in text:
        why = "new_string is there already, so the edit may have been made. It differs"
    else:
        why = "It differs"
    first = max(start - 1, start + differs - _MOST_SHOWN // 2, 0)
    shown = numbered(lines[first : min(start + len(quoted) + 1, first + _MOST_SHOWN)], first + 1)
    return f"{why} at line {start + differs + 1}. The nearest lines are:\n{shown}"


def _nearest(lines: list[str], quoted: list[str]) -> int | None:
    """Where most of the quoted lines match, white space aside. Failing that, the line most like the longest."""
    bare, wanted = ["".join(line.split()) for line in lines], ["".join(line.split()) for line in quoted]
    offsets = {line: offset for offset, line in reversed(list(enumerate(wanted))) if line}
    votes: dict[int, int] = {}
    for number, line in enumerate(bare):
        if line in offsets:
            start = max(number - offsets[line], 0)
            votes[start] = votes.get(start, 0) + len(line)
    if votes and max(votes.values()) * 3 >= sum(map(len, wanted)):
        return max(votes, key=votes.__getitem__)
    longest = max(wanted, key=len)
    close = difflib.get_close_matches(longest[:200], {line[:200] for line in bare if line}, n=1)
    if not close:
        return None
    return max(next(at for at, line in enumerate(bare) if line[:200] == close[0]) - wanted.index(longest), 0)
