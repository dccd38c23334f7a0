"""The tool that fetches a page from a host that the operator allows."""

from anthill.base.errors import AnthillError, Refusal, TransientError
from anthill.contracts.turn.turns import AgentFormat
from anthill_cells.tools.tool import CallContext, Tool


class Fetch(Tool):
    action = "fetch"

    url: str

    @classmethod
    def describe(cls, form: AgentFormat) -> str:
        return f"Get a web page from one of these hosts: {', '.join(form.hosts)}"

    async def run(self, context: CallContext) -> str:
        try:
            page = await context.outside.fetch(self.url, key=context.key)
        except TransientError:
            raise
        except AnthillError as error:  # someone else's server failing is no reason to lose the turn
            raise Refusal(str(error)) from error
        context.remark = f"HTTP {page.status_code}"
        return context.fitted(f"{context.remark}\n{page.body}")
