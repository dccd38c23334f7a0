"""Translates an OpenAI chat request for one provider, by that provider's quirks in providers.yaml."""

from typing import Any, Literal

import jmespath

from anthill_proxy.failures import ServerFault
from anthill_proxy.providers.schema import Quirks

Thinking = bool | Literal["low", "medium", "high"]
"""False: off. True: as the request and the server have it. A string: on, with that effort."""

_REASONING_TEXTS = ("reasoning_content", "reasoning")
_REASONING = (*_REASONING_TEXTS, "reasoning_details")


def translate(body: dict[str, Any], quirks: Quirks, label: str, *, thinking: Thinking) -> dict[str, Any]:
    """Gives a new request, so that `body` can still go to another provider."""
    _check(body, quirks, label)
    with_tools = {name: value for name, value in quirks.with_tools.items() if body.get("tools") and name not in body}
    if isinstance(thinking, str):
        body = _with_fields(body, _with_effort(quirks.thinking_on, thinking))
    lifted = {name: value for name, query in quirks.lift.items() if (value := jmespath.search(query, body)) is not None}
    request = quirks.defaults | lifted | body
    for name in quirks.drop:
        request.pop(name, None)
    for name, (least, most) in quirks.clamp.items():
        if isinstance(value := request.get(name), int | float):
            request[name] = min(max(value, least), most)
    if not thinking:
        request = _with_fields(request, quirks.thinking_off)
    request = _with_fields(request, with_tools)
    if "messages" in request:
        request["messages"] = [_as_read(one, quirks) if one["role"] == "assistant" else one for one in body["messages"]]
    if (limit := request.pop("max_tokens", None)) is not None:
        if quirks.thinking_limit and isinstance(wanted := request.get(quirks.thinking_limit), int):
            request[quirks.thinking_limit] = min(wanted, limit // 2) if wanted > 0 else limit // 2
            limit -= request[quirks.thinking_limit]
        request[quirks.reply_limit] = limit
    return request


def _as_read(reply: dict[str, Any], quirks: Quirks) -> dict[str, Any]:
    """A server's own reply goes back unchanged. One from before a failover or an escalation may be another's."""
    if (known := quirks.reasoning_in) is not None:
        thought = next(filter(None, map(reply.get, _REASONING_TEXTS)), None)
        reply = {key: value for key, value in reply.items() if key in known or key not in _REASONING}
        if thought and known and not any(map(reply.get, known)):
            reply[known[0]] = thought
    match reply.get("tool_calls"):
        case [dict(first), *rest] if quirks.first_call_defaults:
            return reply | {"tool_calls": [quirks.first_call_defaults | first, *rest]}
    return reply


def _with_fields(body: dict[str, Any], switches: dict[str, Any]) -> dict[str, Any]:
    return body | {
        name: given | value if isinstance(given := body.get(name), dict) and isinstance(value, dict) else value
        for name, value in switches.items()
    }


def _with_effort(fields: Any, effort: str) -> Any:
    if isinstance(fields, dict):
        return {name: _with_effort(value, effort) for name, value in fields.items()}
    return effort if fields == "{effort}" else fields


def _check(body: dict[str, Any], quirks: Quirks, label: str) -> None:
    choices, most = body.get("n"), quirks.most_choices
    if most and isinstance(choices, int) and choices > most:
        cause = f"{label} cannot give {choices} choices in one call."
        raise ServerFault(cause, f"Lower n to {most}.", "MODEL_REFUSED", 400)
    for name, fix in quirks.refuse.items():
        if body.get(name) is not None:
            raise ServerFault(f"The field {name} would get round the proxy's limits.", fix, "MODEL_REFUSED", 400)
