"""`anthill chronicle`: prints a colony's log as a newspaper."""

import json
import sys
import textwrap
from itertools import groupby
from shutil import get_terminal_size
from typing import Annotated

import typer

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.chronicle import Chronicle
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable

app = typer.Typer()

_WIDEST = 88


@app.command()
def chronicle(
    colony_id: str,
    seq: Annotated[int | None, typer.Option(min=1, help="As it would have read just after this event.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print it as Markdown.")] = False,
    as_json: Json = False,
) -> None:
    """Print any colony's log as a newspaper. Each article cites its events, and no model is called."""
    with reported(as_json):
        if markdown and as_json:
            raise AnthillError("Choose one of --markdown and --json.")
        route, query = "chronicle.md" if markdown else "chronicle", {"seq": seq} if seq else {}
        with open_kernel(command_settings()) as kernel:
            answer = kernel.api("GET", "colonies", colony_id, route, params=query)
    if markdown:
        sys.stdout.buffer.write(answer.content)
    elif as_json:
        print(json.dumps(answer.json()))
    else:
        _show(Chronicle.model_validate_json(answer.content))


def _show(paper: Chronicle) -> None:
    width = max(40, min(_WIDEST, get_terminal_size().columns))

    def put(text: str, indent: str = "", *, bold: bool = False, dim: bool = False, centred: bool = False) -> None:
        for line in textwrap.wrap(printable(text), width, initial_indent=indent, subsequent_indent=indent):
            typer.secho(line.center(width).rstrip() if centred else line, bold=bold, dim=dim)

    def section(name: str) -> None:
        print(f"\n{f'── {printable(name).upper()} ':─<{width}}")

    print("═" * width)
    put(paper.masthead.upper(), bold=True, centred=True)
    put(paper.dateline, dim=True, centred=True)
    print("═" * width, end="\n\n")
    put(paper.headline, bold=True)
    print()
    put(paper.lead)
    put(_cited(paper.sources), dim=True)
    for name, stories in groupby(paper.stories, lambda story: story.section):
        section(name)
        for story in stories:
            print()
            put(story.headline, bold=True)
            put(story.text, "  ")
            put(f"{story.when} · {_cited(story.sources)}", "  ", dim=True)
    if paper.quotes:
        section("In their words")
    for quote in paper.quotes:
        print()
        put(f"“{quote.text}”", "  ")
        put(f"— {quote.speaker}, {quote.context} · {_cited([quote.seq])}", "    ", dim=True)
    section("In figures")
    print()
    for figure in paper.figures:
        put(f"{figure.label + ' ':.<24} {figure.value}", "  ")


def _cited(sources: list[int]) -> str:
    return " ".join(f"#{seq}" for seq in sources)
