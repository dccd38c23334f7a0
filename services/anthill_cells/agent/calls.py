"""Finds the tool calls in a reply: native ones, or else those that the model wrote as JSON or XML."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import orjson

from anthill.base.errors import Refusal
from anthill.contracts.turn.models import Message
from anthill_cells.model import Reply
from anthill_cells.replies.structured import tool_calls
from anthill_cells.replies.thinking import without_thinking

CUT_OFF = "Your reply was cut off by the token limit. Think less, and make large changes in several smaller calls."
_TAG = "<tool_call>"
_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)
_CODE = re.compile(r"^[ \t]*```(?!json\b|tool)\w.*?^[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
_FIRST_CALL = re.compile(r"""<tool_call>|<function=|\{\s*["']""")
# Qwen's form, and then GLM's.
_XML_CALL = re.compile(r"(?:<tool_call>\s*)?<function=([\w.-]+)>|<tool_call>([\w.-]+)\s*(?=<arg_key>)")
_XML_KEY = re.compile(r"<parameter=([\w.-]+)>\n?|<arg_key>([\w.-]+)</arg_key>\s*<arg_value>")
_XML_END = re.compile(r"\n?</parameter>|</arg_value>")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any] | None
    """None if they cannot be used, and then `problem` says why."""
    problem: str = ""
    id: str = ""
    """Only a native call has one."""


def find_calls(reply: Reply, is_known: Callable[[Call], bool]) -> list[Call]:
    """The last call of a reply that was cut off is never run, since servers and parsers repair its JSON."""
    calls = [_native(call) for call in reply.message.tool_calls] or _written(reply, is_known)
    if reply.cut_off and calls:
        calls[-1] = replace(calls[-1], arguments=None, problem=f"This call was not run. {CUT_OFF}")
    return calls


def fit_to_send(reply: Reply, calls: list[Call]) -> Message:
    """The reply as later prompts have it. Servers refuse broken arguments, odd names and an empty reply."""
    sent = [
        native if call.arguments and _NAME.fullmatch(call.name) else native | {"function": _mended(call)}
        for native, call in zip(reply.message.tool_calls, calls, strict=False)
    ]
    content = reply.text if sent or answer_of(reply) else _end_of_reasoning(reply)
    return reply.message.model_copy(update={"content": content, "tool_calls": sent})


def _mended(call: Call) -> dict[str, str]:
    name = "_".join(_NAME.findall(call.name))[:64] or "unnamed"
    return {"name": name, "arguments": orjson.dumps(call.arguments or {}).decode()}


def answer_of(reply: Reply) -> str:
    """Its text without its reasoning."""
    with suppress(Refusal):
        return without_thinking(reply.text).strip()
    return ""


def _native(call: dict[str, Any]) -> Call:
    function = call.get("function") or {}
    name, arguments, why = str(function.get("name") or ""), function.get("arguments") or "{}", ""
    try:
        arguments = orjson.loads(arguments) if isinstance(arguments, str) else arguments
    except orjson.JSONDecodeError as error:
        why = f" ({error})"
    if isinstance(arguments, dict):
        return Call(name, arguments, id=call["id"])
    return Call(name, None, f"The arguments are not a JSON object{why}. Call it again.", call["id"])


def _written(reply: Reply, is_known: Callable[[Call], bool]) -> list[Call]:
    text = (answer_of(reply) or _end_of_reasoning(reply)).replace("\r\n", "\n")
    # A model that goes on to invent the results has based its later calls on them.
    text = text.partition("</tool_call>\n<tool_response>")[0]
    if (start := _FIRST_CALL.search(text)) and start[0] == _TAG:
        text = text[start.start() :]
    try:
        is_xml = _XML_CALL.match(text) or (start and start[0] == "<function=")
        calls = (
            _as_xml(text) if is_xml else [Call(name, arguments) for name, arguments in tool_calls(_CODE.sub("", text))]
        )
    except Refusal as refusal:
        return [Call("", None, f"The call could not be read: {refusal}.")]
    if text.startswith(_TAG):
        return calls or [Call("", None, 'The call could not be read. Write it as {"name": ..., "arguments": {...}}.')]
    return calls if any(map(is_known, calls)) else []


def _end_of_reasoning(reply: Reply) -> str:
    """Some models make their calls without ending their reasoning."""
    fields = reply.message.provider_fields
    thoughts = reply.text.strip() or str(fields.get("reasoning_content") or fields.get("reasoning") or "").strip()
    thoughts = thoughts.removesuffix("</think>").rstrip()
    if reply.cut_off or not thoughts.endswith("</tool_call>"):
        return ""
    starts = [tag.start() for tag in re.finditer(rf"(</tool_call>\s*)?{_TAG}", thoughts) if not tag[1]]
    return thoughts[starts[-1] :] if starts else ""


def _as_xml(text: str) -> list[Call]:
    """Read in order, so that a value may itself hold what looks like a call."""
    calls, at = list[Call](), 0
    while start := _XML_CALL.search(text, at):
        name, arguments, at = start[1] or start[2], dict[str, Any](), start.end()
        while (key := _XML_KEY.search(text, at)) and not text[at : key.start()].strip():
            if not (end := _XML_END.search(text, key.end())):
                return [*calls, Call(name, None, f"The argument {key[1] or key[2]} has no end tag.")]
            arguments[key[1] or key[2]], at = text[key.end() : end.start()], end.end()
        calls.append(Call(name, arguments))
    return calls
