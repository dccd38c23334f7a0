"""The tool that ends a turn, and hands its tree to the gate."""

import re

from anthill.base.errors import Refusal
from anthill.base.text import clipped
from anthill.contracts.turn.turns import MAX_SUMMARY_CHARACTERS
from anthill_cells.tools.tool import CallContext, Tool, named

_MAX_CAVEAT_CHARACTERS = 500
# Some models fill in every argument.
_NO_CAVEAT = re.compile(r"\W*(none|null|no|n/?a|nothing|no caveats?|not applicable|false)?\W*", re.IGNORECASE)


class Submit(Tool):
    """Hand in your changes. The check is run, and if it fails you get the failures and go on."""

    summary: str = named("summary", "message")
    """The commit message for your whole change: a short subject line, a blank line, then what changed and why"""
    caveat: str = ""
    """Only if you cannot meet the goal, no test can show that you did, or you leave tests failing: why"""

    async def run(self, context: CallContext) -> str:
        """Its result is the gate's answer, which the kernel adds."""
        if context.has_failed:
            raise Refusal("Not submitted, since another call failed. If that does not matter, submit again.")
        context.caveat = "" if _NO_CAVEAT.fullmatch(self.caveat) else clipped(self.caveat, _MAX_CAVEAT_CHARACTERS)
        if context.commit == context.judged and not context.caveat:
            raise Refusal("No file has changed since the check last ran. If you can do no more, say why in `caveat`.")
        context.submitted = self.summary[:MAX_SUMMARY_CHARACTERS]
        return ""
