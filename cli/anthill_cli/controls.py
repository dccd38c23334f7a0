"""A scenario's controls, as people set them on the command line."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import ValidationError

from anthill.errors import AnthillError
from anthill.wire import Wire

W = TypeVar("W", bound=Wire)


def controls(kind: type[W], pairs: Iterable[str], **flags: object) -> W:
    """Only those that are named count as set, so the rest stay as a preset has them. An empty value is null."""
    given = {name: value for name, value in flags.items() if value is not None}
    for pair in pairs:
        written, equals, value = pair.partition("=")
        name = written.strip().replace("-", "_")
        if name not in kind.model_fields:
            raise AnthillError(f"--set has no control {written[:40]!r}. There are: {', '.join(kind.model_fields)}.")
        if not equals:
            raise AnthillError(f"--set {name} needs a value, as in --set {name}=VALUE.")
        if name in given:
            raise AnthillError(f"{name} is given twice. Choose one.")
        given[name] = value.strip() or None
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(next(iter(first["loc"]), ""))
        flag = f"--{name}" if flags.get(name) is not None else f"--set {name}".strip()
        raise AnthillError(f"{flag} is not valid: {first['msg']}.") from None
