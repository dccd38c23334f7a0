"""MCP servers and their tools, as the guardians describe them and as ants call them. docs/mcp.md explains both."""

import json
from typing import Literal

from pydantic import Field, JsonValue, RootModel, field_validator

from anthill.base.wire import Wire

MAX_ARGUMENT_BYTES = 16 * 2**10
RECEIPT_KEY_HEADER = "Anthill-Receipt-Key"
"""Names a call within its turn. A fetch or a tool call that is repeated with the same key is not made again."""


class Tool(Wire):
    name: str
    """Its server's name, a dot, and its own."""
    description: str
    """The start of the server's description of it, on one line."""
    arguments: str
    """Their names and types, as ants are shown them. One that may be left out has a question mark."""
    castes: list[str]
    """The castes that may call it."""
    input_schema: dict[str, JsonValue] = {}
    """The JSON schema of its arguments."""


class ToolServer(Wire):
    name: str
    """Its key in the operator's file, with a hyphen for each run of other characters."""
    transport: Literal["stdio", "http"]
    """Whether the guardians start it, or reach it by a URL."""
    state: Literal["connected", "connecting", "down"]
    """As of the last try to reach it."""
    detail: str
    """Why it is down, or what the file names that it lacks."""
    tools: list[Tool]
    """Empty unless it is connected."""


class ToolServers(RootModel[list[ToolServer]]):
    pass


class ToolCall(Wire):
    tool: str = Field(pattern=r"^[\w-]{1,64}\.[\w.-]{1,128}$")
    arguments: dict[str, JsonValue] = {}

    @field_validator("arguments")
    @classmethod
    def _can_be_sent(cls, arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if len(_canonical(arguments).encode()) > MAX_ARGUMENT_BYTES:
            raise ValueError(f"they are over {MAX_ARGUMENT_BYTES // 2**10} KiB")
        return arguments

    @property
    def text(self) -> str:
        """The same for equal calls, however they were written."""
        return f"{self.tool} {_canonical(self.arguments)}"


class ToolResult(Wire):
    status: Literal["ok", "error", "unknown"]
    """With `unknown`, the call was sent and no answer came, so it may have had its effect."""
    text: str
    replayed: bool = False
    """The turn had made this call before, and it was not sent again."""


def _canonical(arguments: dict[str, JsonValue]) -> str:
    return json.dumps(arguments, ensure_ascii=False, allow_nan=False, sort_keys=True)
