"""A quick turn's actions (read, search, run, fetch and MCP calls): finds one in a reply, and performs it."""

import json
import re
from dataclasses import dataclass

from anthill.base.errors import AnthillError, Refusal
from anthill.clients.tree import TreeClient
from anthill.contracts.turn.models import estimate_tokens
from anthill.contracts.turn.tools import ToolCall
from anthill.contracts.turn.turns import Action
from anthill_cells.replies.calls import read_call, written_call
from anthill_cells.replies.structured import tool_calls, written_edits

MAX_RESULT_TOKENS = 1500
_LINE = re.compile(r"^[ \t`*]*(READ|SEARCH|RUN|FETCH):? +(\S.*?)`* *$", re.MULTILINE)
_BY_TOOL_NAME: dict[str, Action] = {
    "read": "read",
    "search": "search",
    "grep": "search",
    "run": "run",
    "bash": "run",
    "fetch": "fetch",
}


@dataclass(frozen=True)
class Request:
    action: Action
    argument: str


def find_action(answer: str, *, json_calls: bool = True) -> Request | None:
    """The reply's action, unless it goes on to give code. With `json_calls`, a dotted name in JSON is an MCP tool."""
    calls = tool_calls(answer)
    if len(calls) > 1 and not any("." in name for name, _ in calls) and written_edits(answer):
        return None
    for name, arguments in calls:
        if json_calls and "." in name and arguments.get("name") != name:  # a `name` argument means a file to write
            return Request("call", written_call(f"CALL {name} {json.dumps(arguments)}") or name)
        if (action := _BY_TOOL_NAME.get(name.partition("_")[0])) and arguments:
            return Request(action, str(next(iter(arguments.values()))))
    if call := written_call(answer):
        return Request("call", call)
    line = _LINE.search(answer)
    if line is None or re.search(r"(```|~~~).*\n(?!\s*(READ|SEARCH|RUN|FETCH)\b)(?s:.+)\1|<<<<<", answer):
        return None
    return Request(_BY_TOOL_NAME[line[1].lower()], line[2])


async def perform(request: Request, allowed: list[Action], tree: TreeClient, room: int) -> str:
    """Performs the action, and returns the result for the ant, truncated to `room` tokens."""
    room = min(room - 40, MAX_RESULT_TOKENS)
    if room < 50:
        raise Refusal("there is no room left to look at more; reply with code")
    if request.action not in (*allowed, "call"):  # the guardians refuse a call themselves, and so audit it
        others = f" You may use {', '.join(map(str.upper, allowed))}." * bool(allowed)
        return f"Refused: {request.action.upper()} is not among your tools.{others}"
    try:
        result = await _result(request, tree)
    except (Refusal, ValueError) as error:
        result = f"Refused: {error}"
    shown = result
    while estimate_tokens(shown) > room:
        shown = shown[: len(shown) * 4 // 5]
    return shown if shown == result else f"{shown}\n[cut short]"


async def _result(request: Request, tree: TreeClient) -> str:
    if request.action == "search":
        return await tree.search(request.argument.strip("\"'")) or "No match."
    if request.action == "call":
        return await call_tool(read_call(request.argument), tree)
    if request.action == "fetch":
        try:
            page = await tree.fetch(request.argument.strip("\"'<>"))
        except AnthillError as error:  # someone else's server failing is no reason to lose the turn
            return f"Refused: {error}"
        return f"HTTP {page.status_code}\n{page.body}"
    if request.action == "run":
        ran = await tree.run(request.argument)
        return f"{ran.status}, exit code {ran.exit_code}\n{ran.stdout[-2000:]}{ran.stderr[-2000:]}"
    path, first = re.findall(r"^(.*?)(?::(\d{1,7})(?:-\d+)?)?$", request.argument.strip("\"' "), re.DOTALL)[0]
    text = await tree.read(path.removeprefix("./"))
    return f"There is no {path}." if text is None else "\n".join(text.split("\n")[max(int(first or 1) - 1, 0) :])


async def call_tool(call: ToolCall, tree: TreeClient, key: str | None = None) -> str:
    try:
        result = await tree.call(call, key=key)
    except AnthillError as error:
        if error.code != "TOOL_DOWN":
            raise
        return str(error)
    if result.status == "unknown":
        return f"{result.text} The call may have had its effect, so it is not made again."
    return f"{call.tool} {'answered' if result.status == 'ok' else 'failed'}:\n{result.text}"
