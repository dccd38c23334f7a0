"""An MCP tool's input schema: summarizes it for a prompt, and validates a call's arguments against it."""

import json
from typing import Any

from anthill.base.errors import Refusal

_MAX_ARGUMENTS, _MAX_CHOICES = 12, 6


def one_line(text: str, limit: int) -> str:
    """Flattens and truncates a server's text, so that it cannot pose as another line of a prompt."""
    words = " ".join("".join(char if char.isprintable() else " " for char in text[: 4 * limit]).split())
    return words if len(words) <= limit else f"{words[: limit - 3]}..."


def signature(schema: dict[str, Any]) -> str:
    """Such as `{"query": string, "limit"?: integer}`, with those that are required first."""
    required, properties = _part(schema, "required", list), _part(schema, "properties", dict)
    names = sorted(properties, key=lambda name: name not in required)[:_MAX_ARGUMENTS]
    listed = ", ".join(f'"{name}"{"?" * (name not in required)}: {_kind(properties[name], schema)}' for name in names)
    return f"{{{one_line(listed, 400)}}}"


def require_fit(arguments: dict[str, Any], schema: dict[str, Any]) -> None:
    import jsonschema  # slow to import
    import referencing

    try:
        jsonschema.validate(arguments, schema, registry=referencing.Registry())  # an empty registry fetches no $ref
    except jsonschema.ValidationError as error:
        place = ".".join(map(str, error.absolute_path))
        cause = one_line(f"{place}{': ' * bool(place)}{error.message}", 200)
        raise Refusal(f"the arguments do not fit ({cause}); it takes {signature(schema)}") from None
    except Exception:  # a faulty schema can fail in any way
        raise Refusal("its server's schema for it is not valid, so no arguments can be checked") from None


def _kind(schema: Any, root: dict[str, Any], depth: int = 3) -> str:
    if not (isinstance(schema, dict) and depth):
        return "any"
    if reference := _part(schema, "$ref", str):
        return _kind(_part(root, "$defs", dict).get(reference.removeprefix("#/$defs/")), root, depth - 1)
    if 0 < len(choices := _part(schema, "enum", list)) <= _MAX_CHOICES:
        return "|".join(json.dumps(choice, ensure_ascii=False) for choice in choices)
    if schema.get("type") == "array":
        return f"[{_kind(schema.get('items'), root, depth - 1)}]"
    options = [option for option in _part(schema, "anyOf", list)[:_MAX_CHOICES] if option != {"type": "null"}]
    kinds = (
        [_kind(option, root, depth - 1) for option in options] or _part(schema, "type", list) or [schema.get("type")]
    )
    return "|".join(dict.fromkeys(str(kind) for kind in kinds if kind not in (None, "null"))) or "any"


def _part(schema: dict[str, Any], key: str, kind: type) -> Any:
    return part if isinstance(part := schema.get(key), kind) else kind()
