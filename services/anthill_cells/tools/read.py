"""The tool that shows a file or a folder."""

from itertools import accumulate

from anthill.base.errors import Refusal
from anthill.contracts.guardians.trees import LinesRequest
from anthill_cells.tools.tool import CallContext, Tool, named, numbered

_MOST_LINES = 2000
_NUMBER_CHARACTERS = 6


class Read(Tool):
    """Show a file with line numbers, or list a folder."""

    action = "read"

    path: str = named("path", "file_path", "file")
    offset: int = named("offset", "start_line", default=1)
    """First line"""
    limit: int = _MOST_LINES
    """How many lines"""

    async def run(self, context: CallContext) -> str:
        first, count = max(self.offset, 1), self.limit if 0 < self.limit < _MOST_LINES else _MOST_LINES
        found = await context.files.lines(LinesRequest(commit=context.commit, path=self.path, first=first, count=count))
        if not found.total:
            return "It is empty."
        if first > found.total:
            raise Refusal(f"{self.path} has only {found.total} lines.")
        lines = found.text.removesuffix("\n").split("\n")
        sizes = accumulate(len(line) + _NUMBER_CHARACTERS for line in lines)
        lines = lines[: max(1, sum(size <= context.room for size in sizes))]
        last = first + len(lines) - 1
        context.remark = f"{found.total} entries" if found.is_folder else f"lines {first}-{last}"
        more = f"\n[Lines {first}-{last} of {found.total}. Go on with offset={last + 1}.]" * (last < found.total)
        return context.fitted("\n".join(lines) if found.is_folder else numbered(lines, first)) + more
