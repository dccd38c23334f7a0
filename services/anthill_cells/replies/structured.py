"""Parses JSON in a reply: an answer under a schema, or a tool call that the model wrote out as text."""

import json
import re
from collections.abc import Iterator
from typing import Any

import json_repair
import jsonschema

from anthill.base.errors import Refusal

_MAX_CHARACTERS = 300_000
_KEYS = (
    ("path", "file_path", "filename", "file"),
    ("content", "contents", "code", "text", "file_text"),
    ("old_string", "old_str", "old_text", "old", "search"),
    ("new_string", "new_str", "new_text", "new", "replace"),
)
_CALL_START = re.compile(
    r"""^[^\S\n]*+(?:<\w+>\s*|\[TOOL_CALLS\]\s*)?((?:\[\s*)?\{\s*["'](?:name|tool|type|function|path)["'])""", re.M
)
_NEXT_CALL = re.compile(r"""\}(?=\s*(?:</?\w+>\s*)*\{\s*["'](?:name|tool|type|function|path)["'])""")


def read_json(answer: str, schema: dict[str, Any]) -> Any:
    """Always validated here: a server may ignore the schema that it was sent."""
    data = _repaired_json(answer)
    try:
        jsonschema.validate(data, schema)
    except jsonschema.ValidationError as error:
        raise Refusal(f"it does not fit the schema: {error.message[:200]}") from None
    return data


def tool_calls(answer: str) -> list[tuple[str, dict[str, Any]]]:
    """The name and arguments of each call."""
    calls = []
    for call in _written_values(answer):
        if isinstance(call, dict):
            call = call["function"] if isinstance(call.get("function"), dict) else call
            arguments = next((call[key] for key in ("arguments", "parameters", "args", "input") if key in call), call)
            arguments = _repaired_json(arguments) if isinstance(arguments, str) else arguments
            if isinstance(arguments, dict) and (arguments is not call or "content" in call):
                calls.append((str(call.get("name") or call.get("tool") or "write"), arguments))
    return calls


def written_edits(answer: str) -> list[tuple[str | None, str]]:
    """The path and code of each call that writes a file. A call that replaces text becomes a SEARCH/REPLACE block."""
    edits = []
    for name, arguments in tool_calls(answer):
        path, code, old, new = (next((arguments[key] for key in keys if key in arguments), None) for keys in _KEYS)
        if isinstance(old, str) and isinstance(new, str):
            old, new = (f"{text.removesuffix(chr(10))}\n" if text else "" for text in (old, new))
            code = f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE"
        if isinstance(code, str) and "append" not in name and (path or re.search("write|edit|create|save", name)):
            edits.append((path if isinstance(path, str) else None, code.replace("\r\n", "\n").strip("\n")))
        elif path and re.search("write|edit|create|save|append|insert|replace|delete|remove|rename|move", name):
            raise Refusal(f"there is no tool `{name[:40]}`; give the file's path, then the code in a fenced block")
    return edits


def _written_values(rest: str) -> Iterator[Any]:
    """One at a time: given several objects of one shape, json_repair keeps only the last."""
    while start := _CALL_START.search(rest):
        if re.search(r"```(?!json\b|tool)\w", rest[: start.start(1)]):  # it is part of some code
            return
        rest = rest[start.start(1) :]
        try:
            end = json.JSONDecoder(strict=False).raw_decode(rest)[1]
        except (ValueError, RecursionError):
            following = _NEXT_CALL.search(rest)
            end = following.end() if following else len(rest)
        data = _repaired_json(rest[:end])
        yield from data if isinstance(data, list) else [data]
        rest = re.sub(r"\A(\s*</\w+>|[,;])", "", rest[end:])


def _repaired_json(text: str) -> Any:
    if len(text) > _MAX_CHARACTERS:
        raise Refusal(f"its JSON is longer than {_MAX_CHARACTERS:,} characters")
    try:
        repaired = json.dumps(json_repair.loads(text), ensure_ascii=False)
        # An escape can name half a surrogate pair, which could not be stored.
        return json.loads(repaired.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    except (RecursionError, ValueError):
        raise Refusal("its JSON is nested too deeply") from None
