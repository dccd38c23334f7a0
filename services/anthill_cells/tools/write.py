"""The tool that writes a whole file."""

import asyncio

from anthill_cells.tools.tool import CallContext, Tool, named, syntax_warning


class Write(Tool):
    """Create a file, or replace all of one."""

    action = "write"

    path: str = named("path", "file_path", "file")
    content: str = named("content", "contents", "file_text", "text")

    async def run(self, context: CallContext) -> str:
        warning = await context.save({self.path: self.content.replace("\r\n", "\n")})
        return f"Wrote {self.path}.{warning}{await asyncio.to_thread(syntax_warning, self.path, self.content)}"
