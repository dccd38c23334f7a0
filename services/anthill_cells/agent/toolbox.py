"""The tools that a turn is offered: their schemas, and the checking of a call against them."""

import importlib
import json
import pkgutil
import re
from functools import cache
from typing import Any

from pydantic import ValidationError

from anthill.base.errors import Refusal
from anthill.contracts.turn.tools import ToolCall
from anthill.contracts.turn.turns import Action, AgentFormat
from anthill_cells import tools
from anthill_cells.agent.calls import Call
from anthill_cells.quick.actions import call_tool
from anthill_cells.tools.tool import CallContext, Tool

_AS_TEXT = """

To call a tool, write this, once for each call, and then stop and wait for the results:
<tool_call>
{"name": "read", "arguments": {"path": "README.md"}}
</tool_call>
The tools:
"""


class BadCall(Refusal):
    """It names no tool, or does not fit the tool's schema."""


class _McpCall(Tool):
    call: ToolCall

    @property
    def subject(self) -> str:
        return json.dumps(self.call.arguments, ensure_ascii=False)

    async def run(self, context: CallContext) -> str:
        return context.fitted(await call_tool(self.call, context.outside, context.key))


class Toolbox:
    def __init__(self, actions: list[Action], form: AgentFormat) -> None:
        self._own = {name: tool for name, tool in _all_tools().items() if tool.action in (None, *actions)}
        # Servers take no dot in a tool's name, and at most 64 characters.
        self._mcp = {tool.name.replace(".", "__")[-64:]: tool for tool in form.mcp_tools}
        functions = [
            *((name, tool.describe(form), _parameters(tool)) for name, tool in self._own.items()),
            *((name, tool.description, {"type": "object", **tool.input_schema}) for name, tool in self._mcp.items()),
        ]
        self.schemas = [
            {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}
            for name, description, parameters in functions
        ]

    @property
    def manual(self) -> str:
        """For a model whose server takes no tools."""
        return _AS_TEXT + "\n".join(json.dumps(schema["function"], ensure_ascii=False) for schema in self.schemas)

    def knows(self, call: Call) -> bool:
        return plain_name(call) in self._own or call.name.replace(".", "__") in self._mcp

    def checked(self, call: Call) -> Tool:
        if call.arguments is None:
            raise BadCall(call.problem)
        try:
            if tool := self._own.get(plain_name(call)):
                return tool.model_validate({key: value for key, value in call.arguments.items() if value is not None})
            name = self._mcp[call.name].name if call.name in self._mcp else call.name.replace("__", ".", 1)
            if re.fullmatch(r"[\w-]+\.[\w.-]+", name):  # if it was not offered, the guardians refuse it and audit that
                return _McpCall(call=ToolCall(tool=name, arguments=call.arguments))
        except ValidationError as error:
            arguments = ", ".join(_parameters(tool)["properties"]) if tool else "in its schema"
            raise BadCall(f"{first_problem(error)} The arguments of {call.name} are {arguments}.") from None
        raise BadCall(f"There is no tool `{call.name[:64]}`. The tools are {', '.join([*self._own, *self._mcp])}.")


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."


def plain_name(call: Call) -> str:
    return call.name.strip().lower().removeprefix("functions.")


@cache
def _all_tools() -> dict[str, type[Tool]]:
    names = [module.name for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}.")]
    for name in names:
        importlib.import_module(name)
    found = {tool.__name__.lower(): tool for tool in Tool.__subclasses__() if tool.__module__ in names}
    return dict(sorted(found.items()))


@cache
def _parameters(tool: type[Tool]) -> dict[str, Any]:
    """Without titles and defaults, which would cost tokens at every step."""
    schema = tool.model_json_schema()
    properties = {
        name: {key: value for key, value in argument.items() if key not in ("title", "default")}
        for name, argument in schema["properties"].items()
    }
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}
