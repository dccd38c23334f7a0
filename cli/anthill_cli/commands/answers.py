"""Sends one request to the kernel, and prints the answer as JSON, fields or a table."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

import typer

from anthill_cli.client.connect import open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable, say

Limit = Annotated[int, typer.Option(min=1, max=200, help="The most to list.")]
Offset = Annotated[int, typer.Option(min=0, help="How many to skip.")]
Show = Callable[[Any], None]

_WIDEST_VALUE = 70
_STEERING = ("start", "resume", "step", "extend", "baseline")


def facts(answer: Mapping[str, Any]) -> None:
    """Prints a line for each field that has a value, and for each item of a list. A summary keeps its lines."""
    width = max(map(len, answer))
    for name, value in answer.items():
        if name == "evidence":  # the summary tells it in words
            continue
        items = value.split("\n") if name == "summary" else value if isinstance(value, list) else [value]
        for number, item in enumerate(items):
            if text := _text(name, item):
                print(f"{'' if number else name:<{width}}  {text}")


def table(*columns: str, rows: Callable[[Any], Sequence[Mapping[str, Any]]] = lambda page: page["items"]) -> Show:
    def show(answer: Any) -> None:
        items = rows(answer)
        lines = [columns, *([_clipped(name, item.get(name)) for name in columns] for item in items)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines if items else []:
            print("  ".join(map(str.ljust, line, widths)).rstrip())
        if not items:
            say("There are none.", "dim")
        elif "offset" in answer and (end := answer["offset"] + len(items)) < answer["total"]:
            say(f"{answer['total'] - end} more. Continue with --offset {end}.", "dim")

    return show


def ask(method: str, *route: str, as_json: bool, show: Show = facts, body: Any = None, **query: Any) -> None:
    """What is None in `body` or `query` is left out."""
    steers = route[-1] in _STEERING
    for_work = method == "POST" and (steers or route[-1] == "reuse")
    with reported(as_json), open_kernel(command_settings(), for_work=for_work, steers=steers) as kernel:
        answer = kernel.api(method, *route, params=_given(query), json=None if body is None else _given(body)).json()
        if as_json:
            print(json.dumps(answer))
        else:
            show(answer)


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _clipped(name: str, value: Any) -> str:
    text = _text(name, value)
    return text if len(text) <= _WIDEST_VALUE else f"{text[: _WIDEST_VALUE - 3]}..."


def _text(name: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and (name == "ts" or name.endswith(("_at", "_ts"))):
        return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(value))
    if isinstance(value, dict):
        return ", ".join(f"{key} {text}" for key, inner in value.items() if (text := _text(key, inner)))
    return " ".join(_text(name, item) for item in value) if isinstance(value, list) else printable(str(value))
