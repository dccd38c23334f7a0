"""Parses an MCP call, `CALL server.tool {...}`, in a reply. Its JSON is never repaired: a call may have effects."""

import json
import re
from contextlib import suppress

from anthill.base.errors import Refusal
from anthill.contracts.turn.tools import MAX_ARGUMENT_BYTES, ToolCall

_CALL = re.compile(r"^[ \t`*>-]*CALL:? +`?([\w-]{1,64}(?:\.[\w-]+)+)(?:[\s`*(]*(?:json\s*)?(?=\{))?", re.MULTILINE)
# A prefilled reply opens with a fence, and has none at its end.
_CODE = re.compile(r"\A```.*\n(?!\s*(?:CALL\b|\{))|(```|~~~).*\n(?!\s*(CALL\b|\{))(?s:.+)\1|<<<<<")


def written_call(answer: str) -> str | None:
    """The reply's first call, unless it goes on to give code. A valid call is returned as `ToolCall.text`."""
    found = _CALL.search(answer)
    if found is None or _CODE.search(answer):
        return None
    rest = answer[found.end() :]
    line = rest.partition("\n")[0].partition("#")[0].strip("`*(). \r\t")
    with suppress(ValueError, RecursionError):
        return ToolCall(tool=found[1], arguments=json.JSONDecoder().raw_decode(rest)[0] if line else {}).text
    return f"{found[1]} ({line[:200]})"


def read_call(text: str) -> ToolCall:
    tool, _, arguments = text.partition(" ")
    try:
        return ToolCall(tool=tool, arguments=json.loads(arguments))
    except ValueError:
        example, limit = 'CALL server.tool {"name": "value"}', MAX_ARGUMENT_BYTES // 2**10
        raise Refusal(f"a call takes one JSON object of up to {limit} KiB, as in {example}") from None
