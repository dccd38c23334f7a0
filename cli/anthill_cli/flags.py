"""Parses the flags that several commands share, and holds their help."""

from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.society import SWITCHES, Switch

W = TypeVar("W", bound=Wire)

MODE_HELP = "agent works with tools in one conversation, quick samples short replies, and auto chooses by the model."
TOKENS_HELP = (
    "Prompt and reply tokens to spend. By default 100,000, or in agent mode 100 of the model's windows for each ant."
)


def only_given(**fields: Any) -> dict[str, Any]:
    """Without those that are None. The kernel fills in what a request leaves out, to suit the mode."""
    return {name: value for name, value in fields.items() if value is not None}


def listed(values: Iterable[str]) -> list[str]:
    """What a flag was given, whether it was repeated or held several names with commas between."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def switches_from(on: Iterable[str], off: Iterable[str]) -> dict[Switch, bool]:
    wanted, unwanted = (dict.fromkeys(map(_switch, names), is_on) for names, is_on in ((on, True), (off, False)))
    if both := sorted(wanted.keys() & unwanted.keys()):
        raise AnthillError(f"{both[0]} is switched both on and off. Choose one.")
    return wanted | unwanted


def _switch(name: str) -> Switch:
    if name not in SWITCHES:
        raise AnthillError(f"There is no mechanism called {name[:40]!r}. There are: {', '.join(SWITCHES)}.")
    return name


def controls(kind: type[W], pairs: Iterable[str], **flags: object) -> W:
    """Only the named controls count as set, so the rest keep the preset's values. An empty value is null."""
    given = only_given(**flags)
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
