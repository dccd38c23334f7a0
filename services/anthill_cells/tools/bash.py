"""The tool that runs a command in the sandbox."""

import re

from anthill.contracts.guardians.trees import CommandRequest
from anthill_cells.tools.tool import CallContext, Tool, named

_LACKS_A_PACKAGE = re.compile(
    r"No module named|Cannot find (module|package) '[@\w]|no required module provides|unlinked crate|undeclared crate"
)
_INSTALLS = re.compile(r"\b(pip3?|uv|poetry|p?npm|yarn|cargo|go) +(install|add|i|get)\b")
_HOW_TO_INSTALL = (
    "If you need a new package, add it to the project's manifest by editing that file. It is then installed."
)


class Bash(Tool):
    """Run a command in a fresh shell at the repository's root, with no network. Use it to test, delete and rename."""

    action = "run"

    command: str = named("command", "cmd")
    timeout: float = 0
    """Seconds"""

    async def run(self, context: CallContext) -> str:
        request = CommandRequest(
            commit=context.commit, command=self.command, timeout=self.timeout or None, max_characters=context.room
        )
        ran = await context.files.run(request)
        context.commit, context.changed_manifest = ran.commit, ran.changes_manifest
        context.has_failed |= bool(ran.exit_code or ran.limit)
        context.remark = f"stopped at its {ran.limit} limit" if ran.limit else f"exit {ran.exit_code}"
        ending = f"[{context.remark}{f' after {ran.seconds:.0f} s' * (ran.seconds >= 5)}]"
        hint = _HOW_TO_INSTALL * bool(
            _LACKS_A_PACKAGE.search(ran.output) or (ran.exit_code and _INSTALLS.search(self.command))
        )
        return "\n".join(filter(None, [ran.output.rstrip("\n"), ending, *ran.left_out, hint]))
