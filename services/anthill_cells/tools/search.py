"""The tool that searches the tree."""

from anthill.contracts.guardians.trees import GrepRequest
from anthill_cells.tools.tool import CallContext, Tool, named


class Search(Tool):
    """Find the lines that match a regular expression."""

    action = "search"

    pattern: str = named("pattern", "query", "regex")
    path: str = ""
    """A file, folder or glob"""
    ignore_case: bool = False
    context: int = 0
    """Lines around each match, up to 50"""

    async def run(self, context: CallContext) -> str:
        found = await context.files.grep(GrepRequest(commit=context.commit, **dict(self)))
        if not found.text:
            context.remark = "no match"
            return "No match."
        if found.is_cut_short or len(found.text) > context.room:
            return f"{found.text[: context.room]}\n[There are more. Narrow the pattern or the path.]"
        return found.text
