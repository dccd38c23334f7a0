"""Renders the Jinja prompt templates in config/. A missing variable is an error."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from anthill.contracts.kernel.castes import load_castes
from anthill.contracts.turn.models import Message
from anthill.source.languages import language_of


def render(template: str, **variables: Any) -> str:
    return _templates().get_template(template).render(variables)


def conversation(prompt: str, **variables: Any) -> list[Message]:
    return [
        Message(role="system", content=default_system_prompt()),
        Message(role="user", content=render(f"prompts/{prompt}.j2", **variables).strip()),
    ]


def default_system_prompt() -> str:
    """A turn's default system message, until its caste's prompt replaces it."""
    return load_castes(None).castes["coder"].prompt or ""


def describe_tools(tools: Sequence[str], hosts: list[str]) -> str:
    return render("prompts/tools.j2", tools=tools, hosts=hosts).strip()


def fence_for(path: str) -> str:
    return f"```{language_of(path) or PurePosixPath(path).suffix[1:]}\n"


def _fenced(code: str, path: str = "") -> str:
    """In a fence that is longer than any inside it."""
    extra = "`" * (max(map(len, re.findall("`{3,}", code)), default=2) - 2)
    return f"{extra}{fence_for(path)}{code}\n```{extra}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("anthill_config", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["fenced"] = _fenced
    return templates
