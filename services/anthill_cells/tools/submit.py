"""The tool that ends a turn, and hands its tree to the gate."""

from anthill.base.errors import Refusal
from anthill.contracts.turn.turns import MAX_SUMMARY_CHARACTERS
from anthill_cells.tools.tool import CallContext, Tool, named


class Submit(Tool):
    """Hand in your changes. The check is run, and if it fails you get the failures and go on."""

    summary: str = named("summary", "message")
    """The commit message for your whole change: a short subject line, a blank line, then what changed and why"""

    async def run(self, context: CallContext) -> str:
        """Its result is the gate's answer, which the kernel adds."""
        if context.has_failed:
            raise Refusal("Not submitted, since another call failed. If that does not matter, submit again.")
        if context.commit == context.judged:
            raise Refusal("No file has changed since the check last ran, so it would give the same result.")
        context.submitted = self.summary[:MAX_SUMMARY_CHARACTERS]
        return ""
