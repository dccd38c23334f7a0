"""The tool that runs a command in the sandbox."""

from anthill.contracts.guardians.trees import CommandRequest
from anthill_cells.tools.tool import CallContext, Tool, named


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
        context.commit = ran.commit
        context.has_failed |= bool(ran.exit_code or ran.limit)
        context.remark = f"stopped at its {ran.limit} limit" if ran.limit else f"exit {ran.exit_code}"
        ending = f"[{context.remark}{f' after {ran.seconds:.0f} s' * (ran.seconds >= 5)}]"
        return "\n".join(filter(None, [ran.output.rstrip("\n"), ending, *ran.left_out]))
